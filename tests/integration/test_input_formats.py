from contextlib import closing

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mtscore.corpus.choices import BadLines
from mtscore.corpus.files import CorpusFiles
from mtscore.jobs.attaching.judgments import JudgmentRequest, attach_judgments
from mtscore.jobs.attaching.scores import ImportRequest, import_scores
from mtscore.store.corpus import line_numbers
from mtscore.store.judgments import human_scores
from mtscore.store.labels import read_labels
from mtscore.store.segment_scores import read_segment_scores
from tests.oracles import read_lines
from tests.rated import open_store, score_files
from tests.saved_corpora import json_lines, parquet, raw_tsv, read_corpus, saver, workbook

PUBLISHED = {"LT22": (28.348353, 54.416287), "Online-B": (58.377831, 74.623366), "Online-W": (43.562844, 65.489109)}


def test_wmt_xml_alone_gives_the_published_scores(site, data):
    result = site.json("score", data / "formats/wmttest2022.de-fr.all.xml", "-m", "bleu,chrf", "--normalize", "none")
    scores = {system["name"]: tuple(system["scores"].values()) for system in result["systems"]}
    assert len(scores) == 6
    for name, published in PUBLISHED.items():
        assert scores[name] == pytest.approx(published, abs=1e-6)
    with closing(open_store(site)) as store:
        assert len(read_labels(store, result["job"]).names) == 271
        assert set(read_labels(store, result["job"], "domain").names) == {"conversation", "ecommerce", "news", "social"}


def test_the_raw_mqm_file_is_a_long_table_of_its_corpus(data):
    read, ted = read_corpus(data / "formats/mqm_ted_ende.tsv"), data / "ted-en-de"
    assert read["systems"] == {path.stem: read_lines(path) for path in ted.glob("systems/*.txt")}
    assert read["references"] == [read_lines(ted / "reference.txt")]


def test_the_command_takes_columns_and_labels_and_lists_what_it_skips(site):
    site.write("domains.txt", ["law", "law", "chat"])
    table = b"gold text;new;kind\na b;a b;x\nc d;" + b"y" * 200_001 + b";x\ne f;e g;z\n"
    options = "--input-format csv --reference-column goldtext --label-column kind --labels domain=domains.txt"
    done = site.run("score", "-", *options.split(), "--bad-lines", "skip", "-m", "wer", stdin=table.decode())
    assert "25.0" in done.stdout
    assert "longer than 200,000 characters in standard input, at its line 3: line 2" in done.stderr
    labels = site.sql("SELECT key, first_segment, value FROM segment_label ORDER BY key, first_segment")
    assert labels == [("domain", 1, "law"), ("domain", 2, "chat"), ("kind", 1, "x"), ("kind", 2, "z")]


@pytest.fixture
def with_gaps(site):
    """A job of five lines, of which the second and the last were skipped."""
    save = saver(site.folder)
    output, reference = save("out", "a\n\udcff\nc\nd\n\udcff\n"), save("ref", "a\nb\nc\nd\ne\n")
    with closing(open_store(site)) as store:
        files = CorpusFiles([str(reference)], [str(output)], bad_lines=BadLines.SKIP)
        yield store, score_files(store, files, ["wer"]), lambda name, content: str(save(name, content))


RATINGS = [["Segment", "System", "Score"], [4, "out", 0.5], [2, "out", 9.0], [1, "out", 7.0]]
TABLES = {
    "t.tsv": raw_tsv([[*map(str, row)] for row in RATINGS]),
    "t.jsonl": json_lines(RATINGS),
    "t.parquet": parquet(RATINGS),
    "t.xlsx": workbook(Ratings=[["Title"], [], *RATINGS[:2], [], *RATINGS[2:]]),
}


def test_ratings_and_scores_of_any_format_go_by_the_original_lines(with_gaps):
    store, job, save = with_gaps
    assert line_numbers(store, job).tolist() == [1, 3, 4]
    for name, content in TABLES.items():
        attach_judgments(store, job, JudgmentRequest(save(name, content), replace=True))
        assert_array_equal(human_scores(store, job)[:, 0], [7, np.nan, 0.5])
        import_scores(store, job, ImportRequest(save(name, content), metric := name[2:]))
        assert_array_equal(read_segment_scores(store, job, [metric])[metric][:, 0], [7, np.nan, 0.5])
    for metric, numbers in {"every": "1\n2\n3\n4\n5\n".encode("utf-16"), "kept": "1\n3\n4\n"}.items():
        import_scores(store, job, ImportRequest(save("numbers", numbers), metric, "out"))
        assert_array_equal(read_segment_scores(store, job, [metric])[metric][:, 0], [1, 3, 4])


def test_mqm_ratings_of_skipped_lines_are_left_out(with_gaps):
    store, job, save = with_gaps
    severities = ["Major", "Major", "Minor", "Neutral", "Major"]
    rows = [["out", str(at), text, "Style", severities[at]] for at, text in enumerate("abcde")]
    table = raw_tsv([["system", "seg_id", "target", "category", "severity"], *rows])
    attach_judgments(store, job, JudgmentRequest(save("mqm.tsv", table)))
    assert_array_equal(human_scores(store, job)[:, 0], [-5, -1, 0])

import csv
import json
import re
import resource
import subprocess
from contextlib import closing

import numpy as np
import openpyxl
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from python_calamine import CalamineWorkbook

import mtscore
from mtscore import workbook
from mtscore.corpus.choices import BadLines
from mtscore.corpus.files import CorpusFiles
from mtscore.drafts import replacing
from mtscore.errors import InputError
from mtscore.jobs.scoring.export import export_lines, export_table, segment_frames
from mtscore.jobs.scoring.pages import Contents
from mtscore.metrics.registry import METRICS
from mtscore.store import segment_scores
from mtscore.store.segment_scores import read_segment_scores, save_outside_metric
from mtscore.tabular import FORMATS, check_destination, write_frames
from tests.corpora import ALL_METRICS, Corpus
from tests.rated import open_store, score_files
from tests.servers import MTSCORE
from tests.site import Site

AWKWARD = [
    *("=1+1", "+49 30", "- Ja.", "@home", "'=quoted", "'tis", "\t=tab", "NA", "null", "007", "", " padded "),
    *('"Quoted," he said', "a\tb", "a\rb", "a\u2028b", "bell\a", "_x0041_", "<r>a&b</r>", "http://a.example", "😀"),
]
REFERENCE = [f"{line} und so" if number % 2 else line for number, line in enumerate(AWKWARD)]
SOURCE = [f"source {number}" for number in range(len(AWKWARD))]
DOMAINS = ["news", "=chat", "chat"] * 7
SYSTEMS = {"=first": AWKWARD, "../second": REFERENCE[:10] + AWKWARD[:11]}
EXPECTED = mtscore.score_systems(SYSTEMS, REFERENCE, ["chrf", "wer", "chrf++"])


def write(site, name, lines):
    return str(site.folder / site.write(name, lines))


def lines_of(path):
    return path.read_bytes().decode().split("\n")[:-1]


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("export"))
    files = CorpusFiles(
        [write(site, "ref.txt", REFERENCE)],
        {name: write(site, f"{number}.txt", lines) for number, (name, lines) in enumerate(SYSTEMS.items())},
        write(site, "source.txt", SOURCE),
        {"domain": write(site, "domains.txt", DOMAINS)},
    )
    with closing(open_store(site)) as store:
        yield site, store, score_files(store, files, ["chrf", "wer", "chrf++"], batch_size=4)


def expected_rows():
    return [
        {"system": name, "segment": at + 1, "source": SOURCE[at], "reference": REFERENCE[at], "hypothesis": lines[at]}
        | {"domain": DOMAINS[at], **{metric: scores[at] for metric, scores in EXPECTED[name].segments.items()}}
        for at in range(len(SOURCE))
        for name, lines in SYSTEMS.items()
    ]


def read_back(path):
    if path.suffix == ".parquet":
        return pl.read_parquet(path).to_dicts()
    if path.suffix == ".jsonl":
        return [*map(json.loads, lines_of(path))]
    if path.suffix == ".xlsx":
        heading, *rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
        return [dict(zip(heading, row, strict=True)) for row in rows]
    with path.open(encoding="utf-8", newline="") as file:
        rows = [*csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ",")]
    return [row | {key: float(row[key]) for key in ("segment", "chrf", "wer", "chrf++")} for row in rows]


@pytest.mark.parametrize("extension", FORMATS)
def test_every_format_gives_back_the_texts_and_scores(scored, tmp_path, extension):
    path = tmp_path / f"rows.{extension}"
    assert export_table(*scored[1:], path, Contents(texts=True), verbatim=True) == (42, 42, 0)
    expected = expected_rows()
    if extension == "xlsx":  # It holds 16 digits.
        expected = [row | {key: float(f"{row[key]:.16g}") for key in ("chrf", "wer", "chrf++")} for row in expected]
    assert [*read_back(path)[0]] == [*expected[0]]
    assert read_back(path) == expected


@pytest.mark.parametrize("extension", ["tsv", "csv"])
def test_no_cell_of_a_text_table_is_a_formula_and_a_program_can_undo_that(scored, tmp_path, extension):
    done = export_table(*scored[1:], path := tmp_path / f"rows.{extension}", Contents(texts=True))
    cells = [cell for row in read_back(path) for cell in row.values() if isinstance(cell, str)]
    original = [cell for row in expected_rows() for cell in row.values() if isinstance(cell, str)]
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@\t\r"))]
    assert [re.sub(r"^'(?='*[=+\-@\t\r])", "", cell) for cell in cells] == original
    assert done.escaped == sum(map(str.__ne__, cells, original)) > 0


def test_headings_stay_text_and_negative_numbers_stay_numbers(tmp_path):
    with replacing(tmp_path / "table.csv") as file:
        write_frames([pl.DataFrame({"=name": [-1.5]})], file, "csv")
    assert lines_of(tmp_path / "table.csv") == ["'=name", "-1.5"]


def test_a_workbook_holds_no_formula_or_link(scored, tmp_path):
    export_table(*scored[1:], tmp_path / "rows.xlsx", Contents(texts=True))
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "rows.xlsx").active for cell in row]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None), ("n", None)}
    assert {cell.quotePrefix for cell in cells if cell.value == "=1+1"} == {True}


def test_what_a_sheet_cannot_hold_is_refused(scored, tmp_path, monkeypatch):
    def write_cell(text):
        with replacing(tmp_path / "cell.xlsx") as file:
            write_frames([pl.DataFrame({"segment": [7], "source": [text]})], file, "xlsx")

    write_cell("a" * 32_767)
    with pytest.raises(InputError, match="source of segment 7 is longer than the 32,767"):
        write_cell("😀" * 16_384)
    assert read_back(tmp_path / "cell.xlsx")[0]["source"] == "a" * 32_767
    monkeypatch.setattr(workbook, "MOST_ROWS", 41)
    for where in ([], ["chrf>=0"]):
        with pytest.raises(InputError, match="more than the 41 rows"):
            export_table(*scored[1:], tmp_path / "rows.xlsx", Contents(where=where))
    assert export_table(*scored[1:], tmp_path / "rows.xlsx", Contents(where=["chrf>50"])).kept < 42


@pytest.mark.parametrize("extension", FORMATS)
def test_a_failure_half_way_leaves_the_earlier_file(tmp_path, extension):
    def frames():
        yield from [pl.DataFrame({"a": [1]})] * 2
        raise InputError("half way")

    (path := tmp_path / f"rows.{extension}").write_text("earlier")
    with pytest.raises(InputError, match="half way"), replacing(path) as file:
        write_frames(frames(), file, extension)
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "earlier")]


def test_a_full_disk_gets_a_message_and_leaves_nothing(scored, tmp_path):
    """The limit on a file's size is above that of the store's shared memory, and below that of the export."""
    site, store, _ = scored
    noise = [write(site, "noise.txt", [np.random.default_rng(seed).bytes(5_000).hex() for seed in range(20)])]
    job = score_files(store, CorpusFiles(noise, noise), ["wer"], batch_size=2)
    done = subprocess.run(
        [MTSCORE, "export", str(job.id), tmp_path / "rows.parquet", "--texts"],
        env=site.environment(),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert (done.returncode, [*tmp_path.iterdir()]) == (2, [])
    assert re.fullmatch("Error: Cannot write .*rows.parquet: File too large.*\n", done.stderr)


def test_a_bad_destination_is_refused_before_any_work(tmp_path):
    (tmp_path / "folder.tsv").mkdir()
    refusals = {"a.doc": "End its name", "no/a.tsv": "No such file", "folder.tsv": "plain file", "in.tsv": "an input"}
    for name, message in refusals.items():
        with pytest.raises(InputError, match=message):
            check_destination(tmp_path / name, [str(tmp_path / "in.tsv")])
    assert check_destination(tmp_path / "A.TSV") == "tsv"
    assert [each.name for each in tmp_path.iterdir()] == ["folder.tsv"]


def test_a_table_keeps_the_rows_that_meet_the_conditions(scored):
    contents = Contents(metrics=["WER"], where=["chrf>=40", "chrf++ < 100"], edits=True)
    table = pl.concat(segment_frames(*scored[1:], contents))
    assert table.columns == ["system", "segment", "wer", "wer_insertions", "wer_deletions", "wer_substitutions"]
    kept = [(row["system"], row["segment"]) for row in expected_rows() if row["chrf"] >= 40 and row["chrf++"] < 100]
    assert table.select("system", "segment").rows() == kept
    assert table.row(0)[:2] + table.row(0)[3:] == ("=first", 2, 0, 2, 0)


@pytest.mark.parametrize("extension", FORMATS)
def test_a_condition_that_nothing_meets_gives_an_empty_table(scored, tmp_path, extension):
    path = tmp_path / f"rows.{extension}"
    assert export_table(*scored[1:], path, Contents(where=["chrf>100"], texts=True)).kept == 0
    assert read_back(path) == []


def test_line_files_keep_the_segments_in_which_every_chosen_system_meets_the_condition(scored):
    site = scored[0]
    good = {name: np.flatnonzero(result.segments["chrf"] >= 40) for name, result in EXPECTED.items()}
    both = np.intersect1d(*good.values())
    assert 0 < len(both) < len(good["=first"])
    said = site.run("export", 1, "kept", "--where", "chrf>=40").stderr
    assert f"Wrote {len(both)} of 21 segments" in said
    assert "all 2 systems" in said
    files = {"lines.txt": [*map(str, range(1, 22))], "source.txt": SOURCE, "reference.txt": REFERENCE}
    files |= {"labels/domain.txt": DOMAINS, "systems/=first.txt": AWKWARD}
    files |= {"systems/%2E.%2Fsecond.txt": SYSTEMS["../second"]}
    folder = site.folder / "kept"
    assert {str(path.relative_to(folder)): lines_of(path) for path in folder.rglob("*.txt")} == {
        name: [lines[at] for at in both] for name, lines in files.items()
    }
    with pytest.raises(InputError, match="exists already"):
        export_lines(*scored[1:], folder, Contents())
    export_lines(*scored[1:], site.folder / "one", Contents(systems=["=first"], where=["chrf>=40"]))
    assert lines_of(site.folder / "one/systems/=first.txt") == [AWKWARD[at] for at in good["=first"]]
    export_lines(*scored[1:], site.folder / "all", Contents())
    assert lines_of(site.folder / "all/reference.txt") == REFERENCE


def test_segments_are_the_lines_of_the_users_files_and_names_never_clash(scored, tmp_path):
    site, store, _ = scored
    reference, labels = write(site, "abc.txt", "abc"), {"wer": write(site, "xyz.txt", "xyz")}
    system = write(site, "bad.txt", b"a\n\xff\nd\n")
    job = score_files(store, CorpusFiles([reference] * 2, [system], labels=labels, bad_lines=BadLines.SKIP), ["wer"])
    described = {"name": "hypothesis", "signature": "", "higher_is_better": True, "bounded": False}
    save_outside_metric(store, job, described, np.array([[np.nan], [-0.5]]), merge=False)
    expected = {"system": ["bad"] * 2, "segment": [1, 3], "reference1": ["a", "c"], "reference2": ["a", "c"]}
    expected |= {"hypothesis_": ["a", "d"], "wer_": ["x", "z"], "wer": [0.0, 100.0], "hypothesis": [None, -0.5]}
    assert_frame_equal(pl.concat(segment_frames(store, job, Contents(texts=True))), pl.DataFrame(expected))
    export_lines(store, job, tmp_path / "kept", Contents(where=["not hypothesis > 0"]))
    assert lines_of(tmp_path / "kept/lines.txt") == ["3"]


def test_a_large_jobs_scores_come_from_its_statistics_and_equal_its_rows(site, monkeypatch):
    monkeypatch.chdir(site.folder)
    corpus, names = Corpus(30), ALL_METRICS.split(",")
    corpus.write(site)
    files = CorpusFiles(["ref0.txt", "ref1.txt"], [f"{name}.txt" for name in corpus.systems])
    with closing(open_store(site)) as store:
        job = score_files(store, files, names, batch_size=7, options={"smooth": "floor", "single_order": True})
        rows = read_segment_scores(store, job, names)
        site.sql("UPDATE segment_score SET bleu = -1, chrf = -1")
        monkeypatch.setattr(segment_scores, "_CELLS_AS_SLOW_AS_LOADING_METRICS", 0)
        np.testing.assert_equal(read_segment_scores(store, job, names), rows)
        # Another version's statistics may mean something else.
        job.spec["signatures"]["bleu"] = f"bleu|v:{METRICS['bleu'].version + 1}"
        np.testing.assert_equal(read_segment_scores(store, job, names), rows | {"bleu": np.full((30, 3), -1)})

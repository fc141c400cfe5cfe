import csv
from contextlib import closing

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mtscore.corpus.files import CorpusFiles
from mtscore.errors import InputError
from mtscore.jobs.attaching.judgments import JudgmentRequest, attach_judgments
from mtscore.jobs.attaching.scores import ImportRequest, import_scores
from mtscore.store.judgments import human_scores, read_judgments
from mtscore.store.removal import delete_job
from mtscore.store.segment_scores import read_segment_scores
from mtscore.store.summary import read_summary
from tests.rated import RatedCorpus, open_store, score_files
from tests.site import Site

CORPUS = RatedCorpus(12)
CLEAN = "".join(f"{line}\n" for line in CORPUS.table())
MQM_HEADER = "system\tdoc\tseg_id\trater\ttarget\tcategory\tseverity"


class Scored:
    def __init__(self, site, store):
        self.site, self.store, self.job = site, store, CORPUS.score(site, store)

    def path(self, text, name="table.txt", encoding="utf-8"):
        return str(self.site.folder / self.site.write(name, text.encode(encoding)))

    def judge(self, text, name="table.txt", encoding="utf-8", **options):
        attach_judgments(self.store, self.job, JudgmentRequest(self.path(text, name, encoding), encoding, **options))
        return read_judgments(self.store, self.job).scores

    def add(self, text, metric="comet", encoding="utf-8", **options):
        request = ImportRequest(self.path(text, encoding=encoding), metric, encoding=encoding, **options)
        import_scores(self.store, self.job, request)
        return read_segment_scores(self.store, self.job, [metric])[metric]


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def installation(request, tmp_path_factory):
    postgres = {"db": request.getfixturevalue("postgres_server").new_database()} if request.param != "sqlite" else {}
    site = Site(tmp_path_factory.mktemp("attaching"), **postgres)
    with closing(open_store(site)) as store:
        yield site, store


@pytest.fixture
def scored(installation):
    return Scored(*installation)


def each_line(change):
    return "".join(f"{change(line)}\n" for line in CLEAN.splitlines())


SAVED_AS = {
    "clean": (CLEAN, "utf-8"),
    "Excel CSV": (CLEAN.replace("\t", ",").replace("\n", "\r\n"), "utf-8-sig"),
    "Excel Unicode text": (CLEAN.replace("\n", "\r\n"), "utf-16"),
    "old Mac": (CLEAN.replace("\n", "\r"), "utf-8"),
    "German Excel": ("sep=;\n" + CLEAN.replace("\t", ";").replace(".", ","), "cp1252"),
    "all quoted": (each_line(lambda line: '"' + line.replace("\t", '","').replace(".", ",") + '"'), "utf-8"),
    "headings": (CLEAN.replace("segment\tsystem\tscore", " Segment ID\tSYSTEM \tScore"), "utf-8"),
    "title and empty rows": ('Ratings by "system", May\n\n' + CLEAN.replace("\n", "\n\t\t\n\n"), "utf-8"),
    "empty columns": (each_line(lambda line: f"\t{line}\t\t"), "utf-8"),
    "padded": (CLEAN.replace("\t", " , "), "utf-8"),
    "stray quotation marks": (each_line(lambda line: f'{line}\t"note'), "utf-8"),
    "notes on two lines": (each_line(lambda line: f'{line}\t"a ""b""\nc"').replace('"a ""b""\nc"', "note", 1), "utf-8"),
    "joined to itself": (CLEAN + CLEAN, "utf-8"),
    "decomposed": (CLEAN.replace("ü", "u\u0308").replace("-", "−"), "utf-8"),
}


@pytest.mark.parametrize(("text", "encoding"), SAVED_AS.values(), ids=SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(scored, text, encoding):
    assert_array_equal(scored.judge(text, encoding=encoding), CORPUS.human)
    assert_array_equal(scored.add(text, encoding=encoding), CORPUS.human)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1\talpa\t3", "Unknown system 'alpa'. Did you mean 'alpha'?"),
        ("1\t7\t3", "Unknown system '7'"),
        ("1\t\t3", "the system is missing"),
        ("0\talpha\t3", "there is no segment 0"),
        ("13\talpha\t3", "segments 1 to 12"),
        ("1.000\talpha\t3", "'1.000' is not a plain whole number"),
        ("1\talpha\tgood", "'good' is not a number"),
        ("1\talpha\tnan", "'nan' is not a number"),
        ("1\talpha\t1e300", "'1e300' is not a number"),
        ("1\talpha\t1,234", "decimals or thousands"),
        ("1\talpha\t3\t5", "'5' is under no heading"),
    ],
)
def test_a_bad_row_is_named_and_changes_nothing(scored, row, message):
    text = f"Title\nsegment\tsystem\tscore\n\n2\talpha\t99\n{row}\n"
    for attach in (scored.judge, scored.add):
        attach(CLEAN)
        with pytest.raises(InputError) as refusal:
            attach(text)
        assert "table.txt, row 5: " in str(refusal.value)
        assert message in str(refusal.value)
    assert_array_equal(human_scores(scored.store, scored.job), CORPUS.human)
    assert_array_equal(read_segment_scores(scored.store, scored.job, ["comet"])["comet"], CORPUS.human)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header row"),
        ("1,alpha,3\n", "no header row"),
        ("segment,system,score\n", "no scores"),
        ("segment,system,a,b\n1,alpha,1,2\n", "--column, out of: a, b"),
        ("segment,system,score,Score\n1,alpha,1,2\n", "two columns are named 'score'"),
        ('segment,system,score\n1,"alpha,1\n2,alpha,1\n', "row 2"),
        ("document,system,score\ndoc11,alpha,1\n", "Did you mean 'doc1'"),
    ],
)
def test_an_unusable_table_is_refused(scored, text, message):
    with pytest.raises(InputError, match=message):
        scored.judge(text)
    assert read_judgments(scored.store, scored.job) is None


def test_repeats_and_aspects_are_averaged_and_blanks_skipped(scored):
    text = "segment,system,fluency,adequacy,seconds\n1,alpha,1,2,60\n1,alpha,4,,70\n1,NA,,,5\n2,NA,3,5,9\n"
    scores = scored.judge(text)
    assert (scores[0, 0], scores[1, 1], np.isfinite(scores).sum()) == (2.75, 4, 2)
    assert scored.judge(text, columns=["Adequacy"])[0, 0] == 2


def test_rank_one_is_best_and_documents_can_be_rated(scored):
    scores = scored.judge("document,system,rank\ndoc1,alpha,2\ndoc1,NA,1\n")
    assert scores[4, :2].tolist() == [-2, -1]
    assert np.isnan(human_scores(scored.store, scored.job)).all()


def test_files_add_up_unless_they_are_the_same_one(scored):
    header = "segment,system,score\n"
    assert scored.judge(f"{header}1,alpha,1\n", "a.csv")[0, 0] == 1
    assert scored.judge(f"{header}1,alpha,4\n", "b.csv")[0, 0] == 2.5
    assert scored.judge(f"{header}1,alpha,4\n", "copy of b.csv")[0, 0] == 2.5
    assert scored.judge(f"{header}1,alpha,2\n", "a.csv")[0, 0] == 3
    with pytest.raises(InputError, match="cannot be averaged with ranks"):
        scored.judge("segment,system,rank\n1,alpha,1\n", "c.csv")
    assert scored.judge("segment,system,rank\n1,alpha,1\n", "c.csv", replace=True)[0, 0] == -1


def test_z_scores_are_per_rater_across_files(scored):
    header = "segment,system,score,rater\n"
    scored.judge(f"{header}1,alpha,90,mild\n2,alpha,10,harsh\n2,NA,30,harsh\n3,NA,5,flat\n", "a.csv", z_scores=True)
    scores = scored.judge(f"{header}1,NA,80,mild\n", "b.csv", z_scores=True)
    assert_array_equal(scores[:3, :2], [[1, -1], [-1, 1], [np.nan, 0]])
    query = "SELECT rater, score FROM judgments_by_segment WHERE job = :job AND segment = 1 ORDER BY score"
    assert scored.site.sql(query, job=scored.job.id) == [("mild", 80), ("mild", 90)]
    with pytest.raises(InputError, match="no column 'rater'"):
        scored.judge(CLEAN, z_scores=True)
    delete_job(scored.store, scored.job.id)
    assert not scored.site.sql("SELECT * FROM judgment WHERE job_id = :job", job=scored.job.id)


def test_mqm_errors_are_weighed_and_checked_against_the_text(scored, caplog):
    lines = CORPUS.systems["alpha"]
    rows = [
        f"alpha\td\t40\tr1\t{lines[5]}\tNon-translation!\tMajor",
        f"alpha\td\t7\tr1\t<v>{lines[0]}</v>\tAccuracy/Omission\tMajor",
        f"alpha\td\t7\tr1\t{lines[0]}\tFluency/Punctuation\tMinor",
        f"alpha\td\t7\tr2\t{lines[0]}\tStyle/Awkward\tminor",
        f"alpha\td\t9\tr2\t{lines[1]}\tNo-error\tNo-error",
        'refA\td\t7\tr1\t"anything\tOther\tMajor',
    ]
    assert_array_equal(scored.judge("\n".join([MQM_HEADER, *rows]))[:6, 0], [-3.05, 0, np.nan, np.nan, np.nan, -25])
    assert "rate the reference (refA)" in caplog.text
    with pytest.raises(InputError, match=r"row 8: the text of seg_id 9, 'other', is not line 2 of NA"):
        scored.judge("\n".join([MQM_HEADER, *rows, "NA\td\t9\tr1\tother\tOther\tMinor"]))
    with pytest.raises(InputError, match="row 2: Unknown severity 'Majr'"):
        scored.judge(f"{MQM_HEADER}\nalpha\td\t1\tr1\t{lines[0]}\tOther\tMajr")


def test_the_raw_mqm_file_gives_the_published_means(site, data):
    ted = data / "ted-en-de"
    systems = {path.stem: str(path) for path in sorted(ted.glob("systems/*.txt"))}
    with closing(open_store(site)) as store:
        job = score_files(store, CorpusFiles([str(ted / "reference.txt")], systems), ["wer"])
        attach_judgments(store, job, JudgmentRequest(str(data / "formats/mqm_ted_ende.tsv")))
        raw = human_scores(store, job)
        attach_judgments(store, job, JudgmentRequest(str(ted / "judgments.tsv"), replace=True))
        assert_array_equal(raw, human_scores(store, job))
    means = dict(zip(systems, -raw.mean(axis=0), strict=True))
    published = {
        "Facebook-AI": 1.06,
        "Online-W": 1.12,
        "VolcTrans-AT": 1.24,
        "HuaweiTSC": 1.5,
        "UEdin": 1.77,
        "Nemo": 2.14,
    }
    assert {name: round(means[name], 2) for name in published} == published


def test_a_metric_can_be_imported_a_system_at_a_time(scored):
    numbers = "".join(f"{number / 8}\n" for number in range(12))
    scored.add(numbers, system="007", higher_is_better=False)
    scores = scored.add(f"score\n{numbers.replace('.', ',')}\n", system="NA")
    assert_array_equal(scores[:, 1:3].T, [np.arange(12) / 8] * 2)
    summary = read_summary(scored.store, scored.job.id)
    assert not summary.metrics["comet"].higher_is_better
    assert [each.get("comet") for each in summary.scores.values()] == [None, 0.6875, 0.6875, None]
    with pytest.raises(InputError, match="has 13 numbers but job"):
        scored.add(f"{numbers}1\n", system="NA")
    with pytest.raises(InputError, match="uses the name 'bleu' itself"):
        scored.add(CLEAN, "BLEU")
    with pytest.raises(InputError, match="row 2: a later row"):
        scored.add("segment,system,comet\n1,NA,1\n1,NA,2\n")


def test_the_commands(site):
    with closing(open_store(site)) as store:
        CORPUS.score(site, store)
    assert "Attached 46 ratings" in site.run("judge", "last", "-", stdin=CLEAN).stderr
    assert "row 2" in site.run("judge", "last", "-", stdin="segment,system,score\n1,x,1", status=2).stderr
    site.run("import-scores", "last", site.write("comet.tsv", CORPUS.table()), "--metric", "COMET")
    means = [system["scores"]["comet"] for system in site.json("results", "last")["systems"]]
    assert_allclose(means, np.nanmean(CORPUS.human, axis=0))
    site.run("export", "last", "rows.csv")
    with (site.folder / "rows.csv").open(encoding="utf-8") as file:
        assert_array_equal([float(row["comet"] or "nan") for row in csv.DictReader(file)], CORPUS.human.ravel())

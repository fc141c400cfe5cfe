"""`score --extend` gives the job that scoring all systems together would."""

from contextlib import closing
from datetime import timedelta

import numpy as np
import pytest

from mtscore.corpus.files import CorpusFiles
from mtscore.errors import InputError, JobError
from mtscore.jobs.scoring.choices import ScoringChoices
from mtscore.jobs.scoring.extend import ExtensionRequest, submit_extension
from mtscore.jobs.scoring.submit import submit_scoring
from mtscore.settings import Settings
from mtscore.store.batches import read_statistics
from mtscore.store.corpus import read_text
from mtscore.store.pruning import plan_pruning, prune_jobs
from mtscore.store.removal import delete_job
from mtscore.store.schema import Store
from mtscore.store.segment_scores import read_segment_scores
from mtscore.store.sizes import job_sizes
from mtscore.store.summary import read_summary
from tests.in_process import run_job
from tests.site import Site

NAMES = ["Facebook-AI", "Nemo", "UEdin", "Online-W"]


@pytest.fixture(params=["sqlite", "postgresql"])
def anywhere(request, tmp_path):
    settings = {"db": request.getfixturevalue("postgres_server").new_database()} if request.param != "sqlite" else {}
    with closing(Site(tmp_path, **settings)) as site, closing(Store(Settings.load(**site.settings))) as store:
        yield site, store


def extend(store, parent, *systems):
    return submit_extension(store, ExtensionRequest(parent, CorpusFiles(inputs=systems)), lambda _: None)


@pytest.mark.parametrize("metrics", [[], ["chrf,nist,consensus"]])
def test_extending_twice_equals_scoring_together_even_without_the_parent(anywhere, data, metrics):
    site, store = anywhere
    folder = data / "ted-en-de"
    paths = [str(folder / "systems" / f"{name}.txt") for name in NAMES]

    def score(systems):
        given = {"references": [str(folder / "reference.txt")], "documents": str(folder / "documents.txt")}
        choices = ScoringChoices(systems=systems, metrics=metrics, batch_size=200, lowercase=True, **given)
        return run_job(store, submit_scoring(store, choices.scoring()).id)

    whole, job = score(paths), score(paths[:2])
    for path in paths[2:]:
        child = extend(store, job, path)
        delete_job(store, job.id)
        job = run_job(store, child.id)

    assert read_summary(store, job.id).scores == read_summary(store, whole.id).scores
    assert job.reference_fingerprint == whole.reference_fingerprint
    sizes = job_sizes(store, [job, whole])
    assert sizes[job.id] == pytest.approx(sizes[whole.id], rel=0.2)
    ours, theirs = (
        site.sql(f"SELECT * FROM scores_by_segment WHERE job = {each.id} ORDER BY 3, 4") for each in (job, whole)
    )
    assert [row[1:] for row in ours] == [row[1:] for row in theirs] != []
    assert np.array_equal(*(read_segment_scores(store, each, ["nist"])["nist"] for each in (job, whole)))
    for table in ("segment_label", "batch"):
        ours, theirs = (
            site.sql(f"SELECT * FROM {table} WHERE job_id = {each.id} ORDER BY 2, 3") for each in (job, whole)
        )
        assert [row[1:] for row in ours] == [row[1:] for row in theirs] != []
    assert read_text(store, job, "systems", 2) == read_text(store, whole, "systems", 2)
    assert (
        read_statistics(store, job, 1, ["nist"])["nist"] == read_statistics(store, whole, 1, ["nist"])["nist"]
    ).all()
    kept = site.sql(f"SELECT DISTINCT name FROM artifact WHERE job_id = {job.id} ORDER BY 1")
    assert kept == [("references",), ("statistics",), ("systems",)]
    prune_jobs(store, plan_pruning(store, timedelta(0), keep_summary=True))
    assert site.sql("SELECT count(*) FROM segment_score") == [(0,)]


def test_what_cannot_be_added_is_refused(anywhere):
    site, store = anywhere
    lines = {"ref": ["a b", "c d"], "old": ["a", "c"], "new": ["b", "d"], "long": ["a", "b", "c"]}
    ref, old, new, long = (str(site.folder / site.write(f"{name}.txt", text)) for name, text in lines.items())
    turned = str(site.folder / site.write("turned.tsv", ["source\tmt", "c d\td", "a b\tb"]))
    broken = str(site.folder / site.write("broken.txt", b"a\n\xff\n"))
    choices = ScoringChoices(systems=[old], references=[ref], source=ref)
    parent = run_job(store, submit_scoring(store, choices.scoring()).id)
    for systems, message in [
        ([old], "already has a system 'old'"),
        ([long], "3 lines but job 1 has 2"),
        ([], "no system"),
        ([turned], "another source than that of job 1"),
        ([broken], "line 2, .*score all systems anew with --bad-lines skip"),
    ]:
        with pytest.raises(InputError, match=message):
            extend(store, parent, *systems)
    with pytest.raises(InputError, match="takes the metrics setting from job 1"):
        ScoringChoices(systems=[new], metrics=["bleu"]).extension(parent)
    delete_job(store, run_job(store, extend(store, parent, new).id).id)
    assert site.sql("SELECT job_id, count(*) FROM segment_score GROUP BY 1") == [(parent.id, 2)]
    with pytest.raises(JobError, match="deleted or pruned"):
        submit_extension(store, ExtensionRequest(parent, CorpusFiles(inputs=[new])), lambda _: delete_job(store, 1))
    assert site.sql("SELECT id FROM job") == []


def test_the_command_passes_on_judgments_imports_tags_and_skipped_lines(site):
    site.write("ref.txt", b"the cat sat\n\xff\non the mat\n" + b"all day long\n" * 20)
    for name, first in [("old", "the cat"), ("other", "a cat sat"), ("new", "the cat sat")]:
        site.write(f"{name}.txt", [first, "dropped", "on a mat", *["all the day"] * 20])
    site.run("score", "-r", "ref.txt", "old.txt", "other.txt", "-m", "wer", "--bad-lines", "skip", "--tag", "team=a")
    site.write("ratings.tsv", ["system\tsegment\tscore", "old\t1\t10", "other\t1\t20", "old\t3\t7"])
    site.run("judge", 1, "ratings.tsv")
    site.run("import-scores", 1, "ratings.tsv", "--metric", "comet")
    done = site.run("score", "--extend", "last", "new.txt", "--tag", "step=2", "--segments", "out.tsv")
    assert "New systems have no comet yet" in done.stderr
    result = site.json("results", 2)
    assert result["tags"] == {"team": "a", "step": "2"}
    assert [each["scores"].get("comet") for each in result["systems"]] == [8.5, 20, None]
    assert site.sql("SELECT count(*) FROM judgments_by_segment WHERE job = 2") == [(3,)]
    rows = [line.split("\t")[:3] for line in (site.folder / "out.tsv").read_text().splitlines()]
    assert [(segment, round(float(wer))) for name, segment, wer in rows if name == "new"][:2] == [("1", 0), ("3", 33)]
    site.run("score", "-r", "other.txt", "new.txt", "-m", "wer")
    assert "Only job 1 left out line 2" in site.run("compare", 3, "--baseline", "1:old", status=2).stderr
    site.write("clean-ref.txt", ["the cat sat", "on the mat", *["all day long"] * 20])
    site.write("clean.txt", ["a cat", "on a mat", *["all the day"] * 20])
    site.run("score", "-r", "clean-ref.txt", "clean.txt", "-m", "wer")
    assert "1:old" in site.run("compare", "last", "--baseline", "1:old").stdout

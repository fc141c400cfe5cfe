import pytest
from polars.testing import assert_frame_equal

import mtscore
from tests.corpora import Corpus


@pytest.mark.parametrize("on_postgres", [False, True])
def test_a_stored_job_reads_back_as_scoring_in_memory_gives_it(site, request, monkeypatch, on_postgres):
    if on_postgres:
        site.settings["db"] = request.getfixturevalue("postgres_server").new_database()
    corpus, db = Corpus(30), site.settings["db"]
    number = site.json("score", *corpus.write(site), "-m", "bleu,ter", "--name", "weekly", "--tag", "step=7")["job"]
    expected = mtscore.score_systems(corpus.systems, corpus.references, "bleu,ter")

    job = mtscore.read_job("weekly", db)
    assert (job.id, job.name, job.tags) == (number, "weekly", {"step": "7"})
    assert job.signatures == expected["system0"].signatures
    assert job.corpus == {name: scores.corpus for name, scores in expected.items()}
    assert_frame_equal(job.corpus_frame(), expected.corpus_frame(), check_exact=True)
    assert_frame_equal(job.segment_frame(), expected.segment_frame(), check_exact=True)
    assert db not in repr(job)

    monkeypatch.setenv("MTSCORE_DB", db)
    assert [mtscore.read_job()] == [mtscore.read_job(number)] == mtscore.list_jobs() == [job]
    with pytest.raises(mtscore.InputError, match="There is no job 'daily'"):
        mtscore.read_job("daily")
    site.sql("UPDATE job SET state = 'cancelled'")
    assert mtscore.list_jobs() == []
    with pytest.raises(mtscore.MtscoreError, match="has no results: its state is cancelled"):
        mtscore.read_job("weekly")


def test_a_mistyped_store_is_refused_and_not_created(tmp_path):
    with pytest.raises(mtscore.InputError, match="There is no store"):
        mtscore.list_jobs(tmp_path / "typo.sqlite")
    assert not list(tmp_path.iterdir())

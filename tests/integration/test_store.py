from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlmodel import SQLModel

from mtscore.corpus.files import CorpusFiles
from mtscore.jobs.scoring.submit import ScoringRequest, submit_scoring
from mtscore.jobs.upload import uploading
from mtscore.metrics import ngram_counts
from mtscore.settings import Settings
from mtscore.store import artifacts, removal, shards
from mtscore.store.artifacts import Packed
from mtscore.store.jobs import PlannedShard, Stage, get_job
from mtscore.store.packing import pack, unpack
from mtscore.store.schema import MIGRATIONS, REVISION, VERSION_TABLE, Store
from mtscore.store.shards import Outcome
from tests.corpora import Corpus
from tests.in_process import run_job


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, site):
    if request.param == "postgresql":
        site.settings["db"] = request.getfixturevalue("postgres_server").new_database()
    with closing(Store(Settings(db=site.settings["db"]))) as opened:
        yield opened


def new_job(store, *sizes):
    with uploading(store, "test") as upload:
        stages = [Stage("step", [PlannedShard("part", 1)] * size) for size in sizes]
        return upload.seal(stages, fingerprint="").id


def test_the_migrations_make_the_schema_of_the_models(store):
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == REVISION
    with store.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, SQLModel.metadata) == []


def test_each_shard_goes_to_one_claimant_and_a_stage_waits_for_the_one_before(store):
    job = new_job(store, 20, 1)
    with ThreadPoolExecutor(8) as pool:
        claimed = [*filter(None, pool.map(lambda _: shards.claim_shard(store, job), range(40)))]
    assert sorted((shard.stage, shard.part) for shard in claimed) == [(0, part) for part in range(20)]
    for shard in claimed:
        assert shards.claim_shard(store, job, which=(1, 0)) is None
        assert shards.commit_shard(store, shard, Outcome())
    assert shards.commit_shard(store, shards.claim_shard(store, job), Outcome(result={"answer": 1}))
    assert (get_job(store, job).state, get_job(store, job).result) == ("done", {"answer": 1})


def test_only_the_holder_of_the_latest_lease_commits(store, site):
    job = new_job(store, 1, 1)
    late = shards.claim_shard(store, job)
    site.sql("UPDATE shard SET lease_until = 0")
    prompt = shards.claim_shard(store, job)
    assert (late.attempts, prompt.attempts) == (1, 2)
    for shard, data, accepted in ((late, b"late", False), (prompt, b"prompt", True), (prompt, b"again", False)):
        assert shards.commit_shard(store, shard, Outcome([artifacts.put(job, [Packed("a", 0, data)])])) is accepted
    assert artifacts.fetch(store, job, "a") == [b"prompt"]


def test_a_commit_that_fails_half_way_stores_nothing(store):
    job = new_job(store, 1)
    shard = shards.claim_shard(store, job)
    with pytest.raises(ZeroDivisionError):
        shards.commit_shard(store, shard, Outcome([artifacts.put(job, [Packed("a", 0, b"")]), lambda _: 1 / 0]))
    assert artifacts.fetch(store, job, "a") == []
    assert shards.is_held(store, shard)


def test_each_job_has_a_few_messages_out_and_a_claim_makes_room_for_the_next(store):
    large, small = new_job(store, 50, 1), new_job(store, 1, 1)

    def due(*job_ids, **options):
        return [(shard.job_id, shard.part) for shard in shards.take_due_shards(store, *job_ids, **options)]

    assert due() == [(large, 0), (large, 1), (large, 2), (small, 0)]
    assert due() == due(lost_after=60) == []
    shards.claim_shard(store, large, which=(0, 1))
    assert due(large) == [(large, 3)]
    assert due(lost_after=-1) == [(large, 0), (large, 2), (large, 3), (small, 0)]


def test_nist_is_the_same_in_many_partitions_and_deletion_in_small_steps_spares_other_jobs(store, site, monkeypatch):
    monkeypatch.setattr(ngram_counts, "_POSITIONS_PER_PARTITION", 100)
    monkeypatch.setattr(removal, "_ROWS_AT_ONCE", 7)
    monkeypatch.chdir(site.folder)
    corpus = Corpus(40)
    corpus.write(site)
    files = CorpusFiles(["ref0.txt", "ref1.txt"], {name: f"{name}.txt" for name in corpus.systems})
    first, second = (run_job(store, submit_scoring(store, ScoringRequest(files, batch_size=n)).id) for n in (1, 9))
    assert first.spec["partitions"] > 10
    assert {name for (name,) in site.sql("SELECT name FROM artifact")} == {"references", "systems", "statistics"}
    corpus.assert_scored(site, site.json("results", first.id))
    removal.delete_job(store, first.id)
    assert site.sql("SELECT DISTINCT job_id FROM segment_score") == [(second.id,)]
    corpus.assert_scored(site, site.json("results", second.id))


def test_packed_arrays_come_back_whole():
    arrays = {
        "wide": np.array([[0, 1 << 62]]).T,
        "negative": np.array([-1, 300]),
        "strided": np.arange(24, dtype=np.uint32).reshape(2, 3, 4).T,
        "real": np.array([0.1, np.nan]),
        "empty": np.empty((0, 5), np.uint32),
    }
    notes, found = unpack(pack({"text": "a\nb"}, arrays))
    assert notes == {"text": "a\nb"}
    for name, array in arrays.items():
        np.testing.assert_array_equal(found[name], array, strict=True)

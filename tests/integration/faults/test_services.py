"""A broker or store that restarts, repeats itself, stalls or fills up."""

import json
import shutil
from contextlib import ExitStack, closing, suppress

import psycopg
import pytest

from tests.integration.faults.workloads import Scoring, finish, held_tokens, inject, submit
from tests.servers import PASSWORD, Postgres, wait_for


def under_way(site, work):
    inject(site)
    workers = site.start_workers()
    job = submit(site, work)
    wait_for(lambda: held_tokens(site), what="the job to start")
    return workers[0], job


def assert_unfinished(site, job):
    assert site.sql("SELECT state FROM job WHERE id = :job", job=job) == [("running",)]


def test_redis_restarts_empty(cluster, work, redis_server):
    worker, job = under_way(cluster, work)
    redis_server.stop()
    wait_for(lambda: "is not available" in worker.output, what="the outage to be noticed")
    assert_unfinished(cluster, job)
    redis_server.start()
    finish(cluster, work, job)
    assert PASSWORD not in worker.output


def test_postgresql_restarts_and_the_outage_is_no_attempt(cluster, work, postgres_server):
    worker, job = under_way(cluster, work)
    follower = cluster.start("status", job, "--wait", "--format", "json")
    wait_for(lambda: len(follower.family()[0].net_connections()) > 1 or follower.popen.poll() is not None)
    postgres_server.stop()
    try:
        wait_for(lambda: "is not available" in worker.output, what="the outage to be noticed")
    finally:
        postgres_server.start()
    finish(cluster, work, job)
    assert follower.popen.wait(60) == 0
    assert PASSWORD not in worker.output + follower.output


def test_every_message_is_delivered_twice(cluster, work):
    inject(cluster, "double")
    workers = cluster.start_workers(2)
    finish(cluster, work, submit(cluster, work))

    def count(result):
        return sum(worker.output.count(f": '{result}") for worker in workers)

    wait_for(lambda: count("skipped") >= count("committed") > 20, what="the second copies")


def test_a_transaction_that_stalls_inside_a_copy_is_ended(cluster):
    work = Scoring()
    inject(cluster)
    job = submit(cluster, work)
    connection = psycopg.connect(cluster.settings["db"], application_name="mtscore")
    with suppress(psycopg.OperationalError), connection, ExitStack() as stalled:
        connection.execute("DELETE FROM shard WHERE stage = 2 AND part = 0")
        stalled.enter_context(connection.cursor().copy("COPY segment_score FROM STDIN"))
        cluster.start_workers()
        finish(cluster, work, job)
    assert cluster.json("status", job)["state"] == "done"


def fill(disk):
    with suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
        while filler.write(bytes(1 << 16)):
            pass


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_workers_wait_for_a_full_store(site, work, redis_server, small_disk, database):
    site.settings |= {"broker": redis_server.url, "db": str(small_disk / "store.sqlite")}
    with ExitStack() as stack:
        if database == "postgresql":
            server = Postgres()
            stack.callback(server.remove)
            (small_disk / "space").mkdir()
            shutil.chown(small_disk / "space", **server.as_owner)
            server.execute(f"CREATE TABLESPACE small LOCATION '{small_disk / 'space'}'")
            site.settings["db"] = server.new_database("TABLESPACE small")
        stack.enter_context(closing(site))
        worker, job = under_way(site, work)
        fill(small_disk)
        # A full SQLite file takes no write at all. PostgreSQL goes on leasing shards, whose commits then fail.
        messages = 13 if database == "postgresql" else 1
        wait_for(lambda: worker.output.count("is not available") >= messages, what="the failures")
        assert_unfinished(site, job)
        (small_disk / "filler").unlink()
        finish(site, work, job)


def test_an_embedded_job_on_a_full_store_says_so_and_resumes(site, work, small_disk):
    inject(site)
    site.settings["db"] = str(small_disk / "store.sqlite")
    command = work.command(site)
    site.run("jobs")
    running = site.start(*command, "--threads", 1)
    wait_for(lambda: held_tokens(site), what="the job to start")
    fill(small_disk)
    assert running.popen.wait(60) == 1
    assert "disk is full" in running.output
    assert "Traceback" not in running.output
    (small_disk / "filler").unlink()
    [(job,)] = site.sql("SELECT max(id) FROM job")
    assert f"mtscore resume {job}" in running.output
    work.check(site, site.json("resume", job))


def test_several_submitters_at_once_on_a_new_sqlite_store(site, work):
    command = work.command(site)
    names = ["one", "two", "same", "same"]
    submitters = [site.start(*command, "--name", name, "--format", "json") for name in names]
    assert [submitter.popen.wait(120) for submitter in submitters] == [0] * 4, [each.output for each in submitters]
    documents = [json.loads(submitter.output[submitter.output.index("{") :]) for submitter in submitters]
    assert len({document["job"] for document in documents}) == 3
    for document in documents[:3]:
        work.check(site, document)

"""Workers and submitters that die, freeze or are interrupted."""

import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from tests.corpora import MARKER, Corpus
from tests.integration.faults.workloads import Scoring, finish, freeze_mid_shard, held_tokens, inject, submit
from tests.servers import wait_for


def children(worker, reconciler):
    return [child for child in worker.family()[1:] if ("mtscore_worker.reconciler" in child.cmdline()) == reconciler]


def test_kill_of_a_pool_child_and_of_the_reconciler(cluster, work):
    inject(cluster)
    job = submit(cluster, work)
    [worker] = cluster.start_workers()
    freeze_mid_shard(cluster, [worker])
    for child in children(worker, reconciler=False) + children(worker, reconciler=True):
        child.kill()
    worker.signal_all(signal.SIGCONT)
    finish(cluster, work, job)
    assert "WorkerLostError" in worker.output


def test_kill_of_one_worker_of_two(cluster, work):
    inject(cluster)
    workers = cluster.start_workers(2)
    job = submit(cluster, work)
    freeze_mid_shard(cluster, workers, shards=2)
    family = workers[0].family()
    workers[0].popen.kill()
    for worker in workers:
        worker.signal_all(signal.SIGCONT)
    finish(cluster, work, job)
    assert all(not member.is_running() or member.status() == psutil.STATUS_ZOMBIE for member in family)


def test_kill_of_all_workers_with_a_new_one_later(cluster, work):
    inject(cluster)
    job = submit(cluster, work)
    workers = cluster.start_workers(processes=2)
    freeze_mid_shard(cluster, workers, shards=2)
    workers[0].kill()
    wait_for(lambda: "No worker is listening" in cluster.run("status", job).stderr, what="the worker to be missed")
    cluster.start_workers()
    finish(cluster, work, job)


def test_a_worker_frozen_past_its_lease_commits_nothing_when_it_continues(cluster, work):
    inject(cluster)
    job = submit(cluster, work)
    [frozen] = cluster.start_workers()
    tokens = freeze_mid_shard(cluster, [frozen])
    cluster.start_workers()
    wait_for(lambda: not tokens & held_tokens(cluster), what="the shard to be taken over")
    frozen.signal_all(signal.SIGCONT)
    finish(cluster, work, job)
    wait_for(lambda: "'not " in frozen.output, what="the frozen worker's refusal")


def test_kill_of_the_submitter_after_its_upload(cluster, work, redis_server):
    inject(cluster)
    submitter = cluster.start(*work.command(cluster))
    wait_for(lambda: "No worker is listening" in submitter.output, what="the upload")
    submitter.kill()
    redis_server.client.flushall()  # As if it had died before sending anything.
    cluster.start_workers()
    finish(cluster, work, cluster.sql("SELECT max(id) FROM job")[0][0])


def test_kill_of_the_submitter_during_its_upload(cluster):
    inject(cluster)
    work = Scoring()
    command = [*work.command(cluster), "--name", "weekly"]
    cluster.start_workers()
    piped = [argument if argument != "system2.txt" else "system2=-" for argument in command]
    submitter = cluster.start(*piped, stdin=subprocess.PIPE)
    submitter.popen.stdin.write((cluster.folder / "system2.txt").read_bytes().replace(b"\n", b" " * 2000 + b"\n"))
    submitter.popen.stdin.flush()
    wait_for(lambda: cluster.sql("SELECT count(*) FROM artifact") > [(4,)], what="some batches")
    [(first_lease,)] = cluster.sql("SELECT lease_until FROM job")
    wait_for(
        lambda: cluster.sql("SELECT lease_until FROM job") > [(first_lease + 3,)], what="a stalled pipe's renewals"
    )
    assert cluster.json("jobs") == {"jobs": []}
    submitter.kill()
    submitter.popen.stdin.close()
    wait_for(lambda: not cluster.sql("SELECT id FROM job"), what="the upload to be cleared")
    assert cluster.sql("SELECT job_id FROM artifact UNION SELECT job_id FROM batch") == []
    work.check(cluster, cluster.json(*command))


def test_kill_of_the_submitter_just_before_it_seals(site, work):
    inject(site, "never seal")
    command = work.command(site)
    site.run("jobs")
    submitter = site.start(*command)
    [(job, _)] = wait_for(lambda: site.sql("SELECT id, state FROM job WHERE state = 'uploading'"), what="the upload")
    submitter.kill()
    [(lease,)] = site.sql("SELECT lease_until FROM job WHERE id = :job", job=job)
    wait_for(lambda: time.time() > lease, what="its lease to end")
    inject(site)
    work.check(site, site.json(*command))
    assert (
        site.sql("SELECT id FROM job WHERE id = :job UNION SELECT 1 FROM artifact WHERE job_id = :job", job=job) == []
    )


@pytest.mark.parametrize(("fault", "cause"), [("die", "process died or froze 5 times"), ("raise", "KeyError in step")])
def test_a_shard_that_keeps_failing_ends_its_job_alone(cluster, work, fault, cause):
    inject(cluster, fault)
    cluster.settings["lease_seconds"] = 1
    job = submit(cluster, work)
    cluster.variables["FAULTY_JOB"] = str(job)
    [worker] = cluster.start_workers()
    other = Corpus(5, seed=1)
    other.assert_scored(cluster, cluster.json("score", *other.write(cluster)))
    message = cluster.run("status", job, "--wait", status=1).stderr
    assert cause in message
    assert work.failing_part in message
    assert MARKER not in message + worker.output
    worker.kill()
    inject(cluster)
    cluster.start_workers()
    work.check(cluster, cluster.json("resume", job))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_embedded_job_goes_on_from_its_finished_shards(site, work, number):
    inject(site)
    command = work.command(site)
    site.run("jobs")
    running = site.start(*command, "--threads", 1)
    wait_for(lambda: site.sql("SELECT min(part) FROM shard GROUP BY stage HAVING min(part) > 2"), what="some commits")
    running.stop(number)
    [(job,)] = site.sql("SELECT max(id) FROM job")
    if number != signal.SIGKILL:
        assert running.popen.returncode == 130
        assert f"mtscore resume {job}" in running.output
        assert site.json("status", job)["state"] == "interrupted"
    else:
        wait_for(lambda: f"mtscore resume {job}" in site.run("status", job).stderr, what="advice")
    assert 0 < site.json("status", job)["progress"] < 1
    work.check(site, site.json("resume", job))


def test_cancel_and_delete_of_a_running_job(cluster, work):
    inject(cluster)
    job = submit(cluster, work)
    [worker] = cluster.start_workers()
    follower = cluster.start("status", job, "--wait")

    def stop_mid_shard(command):
        freeze_mid_shard(cluster, [worker])
        stopping = cluster.start(command, job)
        with suppress(subprocess.TimeoutExpired):  # If the worker froze inside a transaction, the command waits.
            stopping.popen.wait(5)
        worker.signal_all(signal.SIGCONT)
        assert stopping.popen.wait(60) == 0

    stop_mid_shard("cancel")
    assert follower.popen.wait(60) == 1
    assert "was cancelled" in follower.output
    assert not held_tokens(cluster)
    work.check(cluster, cluster.json("resume", job))

    job = submit(cluster, work)
    stop_mid_shard("delete")
    assert worker.stop() == 0
    for table in ("shard", "artifact", "batch", "segment_score", "corpus_score", "job_system", "job_metric"):
        assert cluster.sql(f"SELECT count(*) FROM {table} WHERE job_id = :job", job=job) == [(0,)]
    assert "Traceback" not in worker.output

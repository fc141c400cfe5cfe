import shlex
import signal
import socket

import psutil
import pytest

from tests.corpora import Corpus
from tests.servers import PASSWORD, free_port, wait_for


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.usefixtures("redis_server")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_up_runs_a_cluster_and_leaves_nothing_running(site, number):
    up = site.start("up", "--port", 0, "-c", 1)
    wait_for(lambda: "mtscore score" in up.output and "Flower is at" in up.output, 180, "the cluster")
    [export] = [shlex.split(line)[1:] for line in up.output.splitlines() if line.startswith("export ")]
    site.variables |= dict(assignment.split("=", 1) for assignment in export)
    corpus = Corpus(20)
    corpus.assert_scored(site, site.json("score", *corpus.write(site)))
    site.run("doctor", "--worker-here")
    family = up.family()
    assert len(family) == 6  # with Redis, Flower, the worker, its reconciler and its pool process
    assert up.stop(number) == (-number if number == signal.SIGKILL else 0)
    wait_for(lambda: all(map(is_gone, family)), what="every process to end")
    assert "Traceback" not in up.output


@pytest.mark.usefixtures("redis_server")
def test_up_stops_if_a_part_cannot_start(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        message = site.run("up", "--port", taken.getsockname()[1], "-c", 1, status=1).stderr
    assert "Choose another port" in message


def test_doctor_says_what_to_fix(cluster, redis_server):
    def trouble(status=1, **settings):
        findings = cluster.json("doctor", status=status, **settings)["findings"]
        assert PASSWORD not in str(findings)
        return " ".join(f"{found['check']}: {found['detail']}" for found in findings if found["verdict"] != "ok")

    assert trouble(0, broker="") == ""
    assert "Start one with: mtscore worker" in trouble()
    assert "MTSCORE_BROKER" in trouble(broker=redis_server.url.replace(PASSWORD, "wrong"))
    assert "MTSCORE_DB" in trouble(db=f"postgresql://u:{PASSWORD}@127.0.0.1:{free_port()}/x")
    [worker] = cluster.start_workers()
    wait_for(lambda: redis_server.client.zcard("mtscore:workers"), what="the worker to announce itself")
    assert trouble(0) == ""
    assert "uses another store" in trouble(db=cluster.folder / "other.sqlite")
    redis_server.client.config_set("maxmemory", "100mb", "maxmemory-policy", "allkeys-lru")
    assert "noeviction" in trouble(0)
    worker.stop()
    assert "No worker" in trouble()
    cluster.sql("UPDATE mtscore_version SET version_num = '9999'")
    assert "Upgrade mtscore" in trouble()

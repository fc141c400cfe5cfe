import base64
import re
import signal
import urllib.error
import urllib.request

import psutil
import pytest

from tests.browser import chromium, tab  # noqa: F401
from tests.corpora import ALL_METRICS, MARKER, Corpus
from tests.servers import PASSWORD, wait_for

CORPUS = Corpus(120)


def start_flower(site, **settings):
    flower = site.start("flower", "--port", 0, **settings)
    return flower, wait_for(lambda: flower.output.partition("Flower is at ")[2].split(), what="Flower")[0]


def fetch(url, credentials=None):
    headers = {"Authorization": f"Basic {base64.b64encode(credentials.encode()).decode()}"} if credentials else {}
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
        urllib.request.Request(url, None, headers)
    ) as page:
        return page.read().decode()


def test_two_workers_on_postgresql_give_the_scores_of_the_library(cluster):
    workers = cluster.start_workers(2)
    for size in (3, 1000):
        document = cluster.json("score", *CORPUS.write(cluster), "-m", ALL_METRICS, "--batch-size", size)
        CORPUS.assert_scored(cluster, document)
    assert all("committed; job 1" in worker.output for worker in workers)


def test_workers_share_a_sqlite_store_on_one_host(site, redis_server):
    site.settings["broker"] = redis_server.url
    site.start_workers(1, processes=2)
    CORPUS.assert_scored(site, site.json("score", *CORPUS.write(site), "--batch-size", 5))


def test_a_detached_job_waits_for_a_worker_and_status_says_so(cluster):
    job = cluster.run("score", *CORPUS.write(cluster), "--detach").stdout.strip()
    assert "No worker is listening" in cluster.run("status", job).stderr
    assert "still running" in cluster.run("results", job, status=1).stderr
    cluster.start("worker", "-c", 1)
    CORPUS.assert_scored(cluster, cluster.json("status", job, "--wait"))


def test_flower_shows_tasks_by_job_and_batch_and_no_secret_or_text(cluster, redis_server, tab):  # noqa: F811
    flower, url = start_flower(cluster)
    listening = [found.laddr.ip for found in psutil.Process(flower.pid).net_connections() if found.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
    with redis_server.client.monitor() as traffic:
        cluster.run("score", *CORPUS.write(cluster), "--batch-size", 50, "--detach")
        assert "mtscore_unfinished_shards 8.0" in fetch(f"{url}/metrics")
        assert "mtscore_queued_messages 3.0" in fetch(f"{url}/metrics")
        messages = [
            message
            for key in redis_server.client.keys("mtscore.*")
            for message in redis_server.client.lrange(key, 0, -1)
        ]
        [worker] = cluster.start_workers()
        cluster.run("status", 1, "--wait")
        redis_server.client.echo("the end")
        commands = list(iter(lambda: traffic.next_command()["command"], "ECHO the end"))

    tab.page.goto(f"{url}/tasks")
    tab.page.get_by_text("job 1 is done").wait_for()
    row = tab.page.get_by_role("row").filter(has_text="'segments 51-100', 'step': 'score'").inner_text()
    assert re.search(r"SUCCESS.*'job': 1,.*'batch': 1,.*job 1 is \d+% done", row, re.DOTALL)
    assert 'type="task-succeeded"' in fetch(f"{url}/metrics")

    assert len(messages) == 3
    assert all(b'"content-type": "application/json"' in message for message in messages)
    bodies = [base64.b64decode(body) for command in commands for body in re.findall(r'"body": "([^"]+)"', command)]
    assert len(bodies) > 8
    node = re.search(r"(\S+) ready\.", worker.output)[1]
    pages = [fetch(page) for page in (f"{url}/tasks", f"{url}/workers?json=1", f"{url}/worker/{node}", f"{url}/broker")]
    assert "task_acks_late" in pages[2]
    for shown in (*pages, tab.page.content(), worker.output, flower.output, repr(bodies)):
        assert PASSWORD not in shown
        assert MARKER not in shown
    assert MARKER not in "".join(commands)
    assert flower.stop() == 0


def test_flower_off_loopback_needs_a_password(cluster):
    for host in ("0.0.0.0", "", "::"):
        assert "MTSCORE_FLOWER_AUTH" in cluster.run("flower", "--host", host, status=2).stderr
    _, url = start_flower(cluster, flower_auth="ops:open,sesame")
    with pytest.raises(urllib.error.HTTPError, match="401"):
        fetch(f"{url}/tasks")
    assert "Flower" in fetch(f"{url}/tasks", "ops:open,sesame")


def test_a_worker_on_another_store_is_an_error_and_no_hang(cluster):
    cluster.start_workers(db=cluster.folder / "other.sqlite")
    message = cluster.run("score", *CORPUS.write(cluster), status=1).stderr
    assert "use another store" in message
    assert "other.sqlite" in message
    cluster.start("worker", "-c", 1)
    CORPUS.assert_scored(cluster, cluster.json("status", "last", "--wait"))


def test_a_worker_with_another_version_of_a_metric_fails_the_job_and_stores_no_score(cluster):
    cluster.run("score", *CORPUS.write(cluster), "-m", "bleu,chrf", "--detach")
    cluster.sql("UPDATE job SET spec = CAST(replace(CAST(spec AS text), 'exp|v', 'exp|later') AS json)")
    cluster.start("worker", "-c", 1)
    message = cluster.run("status", 1, "--wait", status=1).stderr
    assert "The job needs bleu|" in message
    assert "Run the same version" in message
    assert cluster.sql("SELECT count(*) FROM segment_score") == [(0,)]


def test_a_small_job_overtakes_a_huge_one_and_sigterm_drains(cluster):
    huge = Corpus(3000, systems=1, references=1)
    cluster.run("score", *huge.write(cluster), "--batch-size", 2, "-m", "bleu", "--detach", lease_seconds=600)
    cluster.run("score", *CORPUS.write(cluster), "--detach")
    [worker] = cluster.start_workers(lease_seconds=600)
    wait_for(lambda: "job 2 is done" in worker.output, what="the small job")
    assert worker.output.partition("job 2 is done")[0].count("committed; job 1") < 20

    family = worker.family()
    assert worker.stop(signal.SIGTERM) == 0
    assert not psutil.wait_procs(family, timeout=5)[1]
    assert cluster.sql("SELECT max(attempts), count(token) FROM shard") == [(0, 0)]
    cluster.run("cancel", 1)
    assert cluster.json("status", 1)["state"] == "cancelled"
    CORPUS.assert_scored(cluster, cluster.json("results", 2))

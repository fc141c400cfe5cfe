"""Random faults over many jobs, each of which must end with exactly the results of an undisturbed run.

The seed fixes the faults and their order. Where each one lands in a job depends on timing.
"""

import argparse
import random
import signal
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil

from benchmarks import report
from tests.integration.faults.workloads import LEASE, Fitting, Scoring, finish, freeze_mid_shard, inject, submit
from tests.servers import Postgres, Redis, wait_for
from tests.site import Site


class Cluster:
    def __init__(self, site, redis, postgres, chance):
        self.site, self.redis, self.postgres, self.chance = site, redis, postgres, chance
        self.workers = site.start_workers(2)

    def _kill_child(self, worker, reconciler):
        for child in worker.family()[1:]:
            with suppress(psutil.NoSuchProcess):
                if ("mtscore_worker.reconciler" in child.cmdline()) == reconciler:
                    child.kill()

    def _replace(self, worker):
        worker.kill()
        self.workers[self.workers.index(worker)] = self.site.start_workers()[0]

    def kill_pool_process(self, worker):
        self._kill_child(worker, reconciler=False)

    def kill_reconciler(self, worker):
        self._kill_child(worker, reconciler=True)

    def kill_worker(self, worker):
        self._replace(worker)

    def kill_all_workers(self, _worker):
        for worker in self.workers:
            worker.kill()
        self.workers = self.site.start_workers(2)

    def drain_worker(self, worker):
        worker.signal_all(signal.SIGCONT)
        worker.stop()
        self._replace(worker)

    def freeze_worker(self, worker):
        worker.signal_all(signal.SIGSTOP)
        time.sleep(LEASE * 1.5)
        worker.signal_all(signal.SIGCONT)

    def restart_redis(self, _worker):
        self.redis.stop()
        self.redis.start()

    def restart_postgresql(self, _worker):
        self.postgres.stop()
        self.postgres.start()

    def drop_messages(self, _worker):
        for queue in self.redis.client.keys("mtscore.*"):
            self.redis.client.delete(queue)

    def double_messages(self, _worker):
        for queue in self.redis.client.keys("mtscore.*"):
            for message in self.redis.client.lrange(queue, 0, -1):
                self.redis.client.lpush(queue, message)


FAULTS = [function for name, function in vars(Cluster).items() if not name.startswith("_")]


def _running(site):
    return site.sql("SELECT count(*) FROM job WHERE state = 'running'")[0][0]


def _chaos(cluster, faults):
    site, chance, jobs, injected = cluster.site, cluster.chance, {}, Counter()
    commands = {work: work.command(site) for work in (Scoring(), Fitting())}
    for _ in range(faults):
        fault, victim, pause = chance.choice(FAULTS), chance.randrange(2), chance.uniform(0.05, 0.6)
        while _running(site) < 3:
            work = list(commands)[len(jobs) % 2]
            jobs[int(site.run(*commands[work], "--detach").stdout)] = work
        time.sleep(pause)
        fault(cluster, cluster.workers[victim])
        injected[fault.__name__] += 1
    for job, work in jobs.items():
        finish(site, work, job)
    report.line(f"{faults} faults over {len(jobs)} jobs", "every result and row is as undisturbed")
    print("  " + ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in injected.most_common()))


def _recovery(cluster):
    """Each fault hits while both workers hold a shard. The time runs to the end of the whole job, so it errs high."""
    work = Scoring()
    for fault in FAULTS:
        job = submit(cluster.site, work)
        freeze_mid_shard(cluster.site, cluster.workers, shards=2)
        continuing = [threading.Timer(0.05, worker.signal_all, [signal.SIGCONT]) for worker in cluster.workers]
        for timer in continuing[fault is Cluster.freeze_worker :]:
            timer.start()
        start = time.monotonic()
        fault(cluster, cluster.workers[0])
        wait_for(lambda: not _running(cluster.site), 120, "the job")
        what, seconds = fault.__name__.replace("_", " "), time.monotonic() - start
        report.line(f"Recovery: {what}", f"lease {LEASE} s", seconds, must=LEASE + 15, unit=" s", at_most=True)
        finish(cluster.site, work, job)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200, help="0 times the recovery from each kind instead")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    report.heading(f"Chaos, seed {options.seed}")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.callback((redis := Redis(folder)).stop)
        stack.callback((postgres := Postgres()).remove)
        site = stack.enter_context(closing(Site(folder, db=postgres.new_database(), broker=redis.url)))
        inject(site)
        cluster = Cluster(site, redis, postgres, random.Random(options.seed))
        if options.faults:
            _chaos(cluster, options.faults)
        else:
            _recovery(cluster)


if __name__ == "__main__":
    main()

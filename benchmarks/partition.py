"""Workers as separate hosts: each in its own network, with none of the submitter's files, and one cut off for a while.

Needs root and iproute2. The whole network is private to this process, and goes when it ends.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks import report
from tests.integration.faults.workloads import Fitting, Scoring, finish, freeze_mid_shard, inject, submit
from tests.servers import Postgres, Process, Redis, wait_for
from tests.site import Site

HUB, CUT_SECONDS = "10.77.0.1", 30


def _ip(commands, inside=()):
    subprocess.run([*inside, "ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)


def _add_host(number, folder, stack):
    """A new network and mount namespace on the bridge. Returns the prefix that runs a command there."""
    hide_files = f"mount -t tmpfs tmpfs {folder} && echo ready && exec sleep infinity"
    holder = Process(["unshare", "--net", "--mount", "sh", "-c", hide_files], folder / f"host{number}.log")
    stack.callback(holder.kill)
    wait_for(lambda: "ready" in holder.output, what="the namespace")
    inside = ["nsenter", f"--target={holder.pid}", "--net", "--mount"]
    _ip([f"link add host{number} type veth peer name eth0 netns {holder.pid}", f"link set host{number} master hub up"])
    _ip(["link set lo up", f"addr add 10.77.0.{10 + number}/24 dev eth0", "link set eth0 up"], inside)
    assert subprocess.run([*inside, "ls", "-A", folder], capture_output=True, check=True).stdout == b""
    return inside


def _run(stack):
    _ip(["link set lo up", "link add hub type bridge", f"addr add {HUB}/24 dev hub", "link set hub up"])
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    hosts = [_add_host(number, folder, stack) for number in range(2)]
    stack.callback((redis := Redis(folder, [HUB])).stop)
    stack.callback((postgres := Postgres([HUB])).remove)
    site = stack.enter_context(closing(Site(folder, db=postgres.new_database(), broker=redis.url)))
    inject(site)
    workers = [site.start_workers(prefix=inside)[0] for inside in hosts]
    for work in (Scoring(), Fitting()):
        job = submit(site, work)
        freeze_mid_shard(site, workers, shards=2)
        _ip(["link set host0 nomaster"])  # Packets vanish, and neither end is told.
        cut = time.monotonic()
        for worker in workers:
            worker.signal_all(signal.SIGCONT)
        finish(site, work, job)
        finished = time.monotonic() - cut
        time.sleep(max(CUT_SECONDS - finished, 0))
        _ip(["link set host0 master hub"])
        healed = time.monotonic()

        def has_rejoined(work=work):
            finish(site, work, later := submit(site, work))
            return f"; job {later} is" in workers[0].output

        wait_for(has_rejoined, 180)
        rejoined = f"back at work within {time.monotonic() - healed:.0f} s of the repair"
        report.line(
            f"{type(work).__name__}, one host cut off {CUT_SECONDS} s", rejoined, finished, unit=" s to the end"
        )
        finish(site, work, job)


def main():
    if sys.argv[1:] != ["--inside"]:
        os.execvp("unshare", ["unshare", "--net", sys.executable, "-m", __spec__.name, "--inside"])
    report.heading("Workers on separate hosts")
    with ExitStack() as stack:
        _run(stack)


if __name__ == "__main__":
    main()

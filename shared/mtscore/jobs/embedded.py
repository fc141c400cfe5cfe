"""Running a job's shards on this process's own threads."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

from mtscore.jobs.runner import run_shard
from mtscore.store.jobs import any_running, get_job, stop_job
from mtscore.store.schema import Store
from mtscore.store.shards import claim_shard, end_stalled_transactions
from mtscore.store.tables import Job, JobState

_TICK_SECONDS = 0.25


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_embedded(
    store: Store, job_ids: Sequence[int], threads: int | None = None, on_tick: Callable[[], None] = lambda: None
) -> list[Job]:
    """Work on jobs until none is running. Ctrl-C lets the shards in hand commit, and marks the jobs interrupted."""
    changed, stopping = threading.Condition(), threading.Event()
    commits = 0

    def work() -> None:
        nonlocal commits
        while not stopping.is_set():
            seen = commits
            if shard := claim_shard(store, *job_ids):
                run_shard(store, shard, patience=0)
                with changed:
                    commits += 1
                    changed.notify_all()
            elif not any_running(store, job_ids):
                return
            else:  # The rest of this stage is in other hands, here or in another process.
                with changed:
                    if commits == seen and not changed.wait(_TICK_SECONDS):
                        end_stalled_transactions(store)

    threads = threads or usable_cores()
    try:
        with ThreadPoolExecutor(threads, "shard") as pool:
            try:
                workers = [pool.submit(work) for _ in range(threads)]
                while (state := wait(workers, _TICK_SECONDS, FIRST_EXCEPTION)).not_done:
                    for worker in state.done:
                        worker.result()
                    on_tick()
            finally:
                stopping.set()
    except KeyboardInterrupt:
        for job_id in job_ids:
            stop_job(store, job_id, JobState.INTERRUPTED)
        raise
    for worker in workers:
        worker.result()
    return [get_job(store, job_id) for job_id in job_ids]

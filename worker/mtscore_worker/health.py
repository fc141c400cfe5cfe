"""Checking the store, the broker and the workers, and saying what to fix."""

import socket
from collections.abc import Iterator
from contextlib import closing
from enum import StrEnum
from typing import NamedTuple

import mtscore
from mtscore.errors import InputError, MtscoreError
from mtscore.queues import DEFAULT_QUEUE
from mtscore.settings import Settings
from mtscore.store.schema import REVISION, Store
from mtscore.store.shards import awaited_queues, backlog
from mtscore_worker.broker import Broker, Presence, no_worker_for, unserved_queue


class Verdict(StrEnum):
    OK = "ok"
    WARNING = "warning"  # jobs still finish
    PROBLEM = "problem"


class Finding(NamedTuple):
    check: str
    verdict: Verdict
    detail: str


def examine(settings: Settings, *, worker_here: bool) -> Iterator[Finding]:
    """With `worker_here`, a worker on another host is not enough."""
    store_uuid, awaited = None, []
    try:
        with closing(Store(settings)) as store:
            store_uuid = store.uuid
            yield Finding("store", Verdict.OK, f"{store.name} ({store.uuid[:8]})")
            yield Finding("schema", Verdict.OK, f"version {REVISION}")
            waiting, awaited = backlog(store), awaited_queues(store)
            yield Finding("jobs", Verdict.OK, f"{waiting.jobs} running, with {waiting.unfinished} shards to go")
    except MtscoreError as error:
        yield _unreachable("store", error, "MTSCORE_DB")
    if not settings.broker and not worker_here:
        yield Finding("broker", Verdict.OK, "none is set, so jobs run in the command that submits them")
        return
    try:
        broker = Broker(settings)
        server, workers = broker.server_settings(), broker.workers()
    except MtscoreError as error:
        yield _unreachable("broker", error, "MTSCORE_BROKER")
        return
    yield Finding("broker", Verdict.OK, broker.name)
    if server.get("maxmemory") and server.get("maxmemory_policy") != "noeviction":
        yield Finding("broker", Verdict.WARNING, "Redis may evict the queue. Set maxmemory-policy to noeviction.")
    if workers and (queue := unserved_queue(workers, awaited)):
        yield Finding("workers", Verdict.WARNING, no_worker_for(queue))
    if worker_here:
        workers = [worker for worker in workers if worker.name.rpartition("@")[2] == socket.gethostname()]
    yield from _examine_workers(workers, store_uuid)


def _unreachable(check: str, error: MtscoreError, variable: str) -> Finding:
    advice = "" if isinstance(error, InputError) else f" Check the server and {variable}."
    return Finding(check, Verdict.PROBLEM, f"{error}{advice}")


def _examine_workers(workers: list[Presence], store_uuid: str | None) -> Iterator[Finding]:
    if not workers:
        yield Finding("workers", Verdict.PROBLEM, "No worker is listening. Start one with: mtscore worker")
    has_ours = any(worker.store_uuid == store_uuid for worker in workers)
    for worker in workers:
        if store_uuid and worker.store_uuid != store_uuid:
            detail = f"uses another store, {worker.store_name} ({worker.store_uuid[:8]}). Give it this MTSCORE_DB."
            verdict = Verdict.WARNING if has_ours else Verdict.PROBLEM
        elif worker.version != mtscore.__version__:
            detail = f"runs mtscore {worker.version}, and this is {mtscore.__version__}. Install the same on both."
            verdict = Verdict.PROBLEM
        else:
            detail, verdict = f"has {worker.processes} process{'es' * (worker.processes > 1)}", Verdict.OK
            detail += f", for {', '.join(worker.queues)}" * (worker.queues != [DEFAULT_QUEUE])
        yield Finding("worker", verdict, f"{worker.name} {detail}")

"""Starting a Celery worker."""

import os
import socket
from contextlib import closing, suppress
from typing import Any

from celery.signals import heartbeat_sent

import mtscore
from mtscore.jobs.embedded import usable_cores
from mtscore.jobs.kinds import warm_up
from mtscore.settings import Settings
from mtscore.store.schema import Store
from mtscore_worker.app import queue_of
from mtscore_worker.broker import Broker, BrokerUnavailableError, Presence
from mtscore_worker.reconciler import Reconciler
from mtscore_worker.tasks import register_task


def run_worker(settings: Settings, processes: int | None, queues: list[str], name: str | None, log_level: str) -> int:
    """Run shards until SIGTERM or Ctrl-C, finish those in hand, and return the exit status."""
    broker = Broker(settings)
    broker.check()
    with closing(Store(settings)) as store:
        node = f"{name or f'mtscore-{os.getpid()}'}@{socket.gethostname()}"
        presence = Presence(node, processes or usable_cores(), mtscore.__version__, store.uuid, store.name, queues)
    reconciler = Reconciler(settings, presence)

    def supervise(**_signal: Any) -> None:
        reconciler.keep_running()

    try:
        reconciler.keep_running()
        heartbeat_sent.connect(supervise)
        warm_up()  # Before the fork, so that the pool's processes start at once and share the code.
        register_task(broker.app, settings)
        worker = broker.app.Worker(
            hostname=node,
            concurrency=presence.processes,
            queues=[queue_of(store.uuid, queue) for queue in queues],
            pool_cls="prefork",
            loglevel=log_level.upper(),
            without_gossip=True,
            without_mingle=True,
            quiet=True,
        )
        worker.start()
        return int(worker.exitcode or 0)
    finally:
        reconciler.stop()
        with suppress(BrokerUnavailableError):
            broker.withdraw(presence)

"""The process beside each worker that sends what is due or lost, so that a job finishes without its submitter.

It is a process and not a thread, since the worker forks, and a fork must not copy a connection or a held lock.
"""

import json
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from mtscore.errors import MtscoreError
from mtscore.settings import Settings
from mtscore.store.removal import clear_abandoned
from mtscore.store.schema import Store
from mtscore.store.shards import backlog, end_stalled_transactions
from mtscore_worker.broker import Broker, Presence

_ROUND_SECONDS = 1.0
_LOST_AFTER_SECONDS = 3.0
_SURELY_LOST_AFTER_SECONDS = 300.0

_log = logging.getLogger("mtscore")


def reconcile(store: Store, broker: Broker) -> None:
    end_stalled_transactions(store)
    if (waiting := backlog(store)).unfinished:
        # A message that is merely waiting its turn in a long queue must not be sent again and again.
        some_missing = broker.queue_length(store) < waiting.published
        broker.publish_due(store, lost_after=_LOST_AFTER_SECONDS if some_missing else _SURELY_LOST_AFTER_SECONDS)


class Reconciler:
    """The worker's handle on its reconciler."""

    def __init__(self, settings: Settings, worker: Presence) -> None:
        self._command = [sys.executable, "-P", "-m", __name__, str(os.getpid()), json.dumps(worker)]
        self._environment = os.environ | settings.as_environment()
        self._process: subprocess.Popen[bytes] | None = None

    def keep_running(self) -> None:
        if not self._process or self._process.poll() is not None:
            self._process = subprocess.Popen(self._command, env=self._environment, stdin=subprocess.DEVNULL)

    def stop(self) -> None:
        if self._process:
            self._process.kill()  # Safe at any moment, as for every process here.
            self._process.wait()


def _repeat(action: Callable[[], None]) -> None:
    problem = None
    while True:
        try:
            action()
            problem = None
        except MtscoreError as error:
            if problem != str(error):
                _log.warning("%s Trying again.", problem := str(error))
        time.sleep(_ROUND_SECONDS)


def _main(parent: int, worker: Presence) -> None:
    logging.basicConfig(format="[%(asctime)s: %(levelname)s/Reconciler] %(message)s")
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the worker too, which ends this process.
    settings = Settings.load()
    broker, store = Broker(settings), cache(lambda: Store(settings))
    # Each has a thread, so that a slow store does not make the worker look dead, nor a long deletion delay recovery.
    duties = [lambda: broker.announce(worker), lambda: reconcile(store(), broker), lambda: clear_abandoned(store())]
    threads = [threading.Thread(target=_repeat, args=[duty], daemon=True) for duty in duties]
    for thread in threads:
        thread.start()
    while os.getppid() == parent and all(thread.is_alive() for thread in threads):
        time.sleep(_ROUND_SECONDS / 4)
    with suppress(MtscoreError):
        broker.withdraw(worker)


if __name__ == "__main__":
    _main(int(sys.argv[1]), Presence(*json.loads(sys.argv[2])))

"""Redis, a worker and Flower as children of one process."""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import SecretStr

from mtscore.errors import ServiceError
from mtscore.jobs.kinds import warm_up
from mtscore.settings import Settings
from mtscore.store.schema import Store
from mtscore_worker.broker import SOCKET_SCHEME, Broker, BrokerUnavailableError

_PR_SET_PDEATHSIG = 1
_DRAIN_SECONDS = 60
_POLL_SECONDS = 0.1

Child = subprocess.Popen[bytes]


def _die_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


@contextmanager
def _running(command: list[str], settings: Settings) -> Iterator[Child]:
    """In a session of its own, so that Ctrl-C reaches only us, and the worker can drain before Redis goes."""
    child = subprocess.Popen(
        command,
        env=os.environ | settings.as_environment(),
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
        start_new_session=True,
        preexec_fn=_die_with_parent,
    )
    try:
        yield child
    finally:
        child.terminate()
        with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
            child.wait(_DRAIN_SECONDS)
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


def _watch(children: dict[str, Child], until: Callable[[], object]) -> None:
    while True:
        for name, child in children.items():
            if child.poll() is not None:
                raise ServiceError(f"{name} ended with status {child.returncode}, so the rest were stopped.")
        with suppress(BrokerUnavailableError):
            if until():
                return
        time.sleep(_POLL_SECONDS)


def run_local_cluster(
    settings: Settings, mtscore: list[str], worker: list[str], flower: list[str], on_ready: Callable[[str, Store], None]
) -> None:
    """Run `mtscore` with the arguments for a worker and for Flower, until a signal or the end of one of them."""
    if not shutil.which("redis-server"):
        raise ServiceError("redis-server is not installed. On Debian or Ubuntu: sudo apt-get install redis-server")
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        store = stack.enter_context(closing(Store(settings)))
        warm_up()
        # A socket in a private folder keeps other users out, and needs no password that we would have to print.
        socket = Path(stack.enter_context(TemporaryDirectory(prefix="mtscore-")), "redis.sock")
        url = f"{SOCKET_SCHEME}://{socket}"
        settings = settings.model_copy(update={"broker": SecretStr(url)})
        broker = Broker(settings)
        redis = ["redis-server", "--port", "0", "--unixsocket", str(socket), "--save", "", "--logfile", os.devnull]
        children = {"Redis": stack.enter_context(_running(redis, settings))}
        _watch(children, broker.server_settings)
        children["Flower"] = stack.enter_context(_running([*mtscore, *flower], settings))
        children["The worker"] = stack.enter_context(_running([*mtscore, *worker], settings))
        _watch(children, lambda: broker.app.control.ping(timeout=0.5, limit=1))
        on_ready(url, store)
        _watch(children, lambda: False)

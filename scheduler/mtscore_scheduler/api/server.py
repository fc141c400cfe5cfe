"""Listening for requests."""

import gc
import re
import signal
import socket
from collections.abc import Callable, Sequence
from contextlib import closing, suppress

import uvicorn
from starlette.types import ASGIApp

from mtscore.addresses import is_loopback, web_address
from mtscore.corpus.files import name_systems
from mtscore.errors import InputError, ServiceError
from mtscore.jobs.scoring.steps import warm_up
from mtscore.jobs.translating.gathering import Gatherer
from mtscore.selection import Selector, load_selector
from mtscore.selection.services.channel import Channels
from mtscore.selection.services.judges import judge_names
from mtscore.settings import Settings
from mtscore.store.schema import Store
from mtscore_scheduler.api.app import create_app

_SHORTEST_TOKEN = 16
_DRAIN_SECONDS = 10


def run_server(
    settings: Settings,
    host: str,
    port: int,
    selector_files: Sequence[str],
    seconds: float,
    on_listening: Callable[[str], None],
) -> None:
    """Serve until SIGTERM or Ctrl-C. A request waits `seconds` for the services."""
    token = settings.serve_token.get_secret_value().strip() if settings.serve_token else None
    if token is None and not is_loopback(host):
        raise InputError(
            f"Requests can spend your services' quota, so on {host!r} they need a token. Set MTSCORE_SERVE_TOKEN."
        )
    if token is not None and not re.fullmatch(f"[!-~]{{{_SHORTEST_TOKEN},}}", token):
        raise InputError(
            f"MTSCORE_SERVE_TOKEN needs {_SHORTEST_TOKEN} or more ASCII characters, without spaces. "
            "`openssl rand -hex 24` makes one."
        )
    selectors = _load_selectors(selector_files)
    with closing(Store(settings)) as store, closing(Channels()) as channels, listen(host, port) as listener:
        app = create_app(Gatherer(store, channels, seconds=seconds), selectors, token)
        warm_up()
        on_listening(web_address(host, listener.getsockname()[1]))
        serve_on(listener, app)


def _load_selectors(files: Sequence[str]) -> dict[str, Selector]:
    """All that a request may name. None is read from a file later."""
    judges = judge_names()
    selectors = {name: load_selector(name, judges) for name in ("paper", *judges)}
    for name, path in name_systems(files).items():
        if name in selectors:
            raise InputError(f"mtscore uses the name {name!r} itself. Choose another, as --selector mine={path}.")
        selectors[name] = load_selector(path, judges)
        selectors[name].check_metrics(judges)
    return selectors


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise ServiceError(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port.") from None
    # Connections inherit this. Without it, each reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve_on(listener: socket.socket, app: ASGIApp) -> None:
    config = uvicorn.Config(
        app, log_level="warning", ws="none", proxy_headers=False, timeout_graceful_shutdown=_DRAIN_SECONDS
    )
    gc.freeze()  # A collection that visited every module would be some request's slowest moment.
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Uvicorn drains, and then raises the signal again.
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])

"""Starting Flower, with the store's backlog among its Prometheus metrics."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from flower.app import Flower
from flower.command import apply_env_options, extract_settings, setup_logging
from flower.urls import settings as web_settings
from prometheus_client.core import REGISTRY, GaugeMetricFamily
from prometheus_client.registry import Collector
from tornado.options import options

from mtscore.addresses import is_loopback, web_address
from mtscore.errors import InputError, ServiceError
from mtscore.settings import Settings
from mtscore.store.schema import Store
from mtscore.store.shards import backlog
from mtscore_worker.broker import Broker


class _Backlog(Collector):
    def __init__(self, store: Store, broker: Broker) -> None:
        self._store, self._broker = store, broker

    def collect(self) -> Iterator[GaugeMetricFamily]:
        with suppress(ServiceError):  # The gauges are absent while their source is.
            waiting = backlog(self._store)
            yield GaugeMetricFamily("mtscore_running_jobs", "Jobs that are running", waiting.jobs)
            yield GaugeMetricFamily("mtscore_unfinished_shards", "Shards of running jobs", waiting.unfinished)
            yield GaugeMetricFamily("mtscore_leased_shards", "Shards being computed", waiting.leased)
        with suppress(ServiceError):
            length = self._broker.queue_length(self._store)
            yield GaugeMetricFamily("mtscore_queued_messages", "Wake-ups waiting in Redis", length)


def run_flower(settings: Settings, host: str, port: int, on_listening: Callable[[str], None]) -> None:
    """Serve until SIGTERM or Ctrl-C."""
    credentials = settings.flower_auth.get_secret_value() if settings.flower_auth else None
    if credentials is not None and not all(credentials.partition(":")):
        raise InputError("MTSCORE_FLOWER_AUTH must be USER:PASSWORD.")
    if not credentials and not is_loopback(host):
        raise InputError(
            f"Flower can stop workers, so on {host!r} it needs a password. Set MTSCORE_FLOWER_AUTH to USER:PASSWORD."
        )
    broker = Broker(settings)
    broker.check()
    REGISTRY.register(_Backlog(Store(settings), broker))

    options.tasks_columns = "state,kwargs,result,received,runtime,worker,uuid"
    options.purge_offline_workers = 300
    apply_env_options()
    options.address, options.port, options.unix_socket = host, port, ""
    options.basic_auth = [credentials] if credentials else []
    extract_settings()
    setup_logging()
    flower = Flower(capp=broker.app, options=options, **web_settings)
    try:
        port = flower.start_http_server()
    except OSError as error:
        raise ServiceError(f"Flower cannot listen on {host}:{port}: {error.strerror}. Choose another port.") from None
    on_listening(web_address(host, port, secure=bool(options.certfile)))
    with suppress(KeyboardInterrupt):
        flower.start()
    flower.stop()

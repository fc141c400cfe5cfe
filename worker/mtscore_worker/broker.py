"""Redis as mtscore uses it: a queue of wake-ups, and a list of the workers that are alive."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import redis
from kombu.exceptions import KombuError
from redis.backoff import NoBackoff
from redis.retry import Retry

from mtscore.errors import InputError, ServiceError
from mtscore.settings import Settings
from mtscore.store.schema import Store
from mtscore.store.shards import awaited_queues, take_due_shards
from mtscore_worker.app import SOCKET_SECONDS, TASK, create_app, queue_of

SOCKET_SCHEME = "redis+socket"
_WORKERS = "mtscore:workers"
_PRESENCE_SECONDS = 6


class BrokerUnavailableError(ServiceError):
    """Redis is down, or refuses us."""


class Presence(NamedTuple):
    """What a worker says of itself."""

    name: str
    processes: int
    version: str
    store_uuid: str
    store_name: str
    queues: list[str]


def unserved_queue(workers: list[Presence], queues: list[str]) -> str | None:
    return next((queue for queue in queues if not any(queue in worker.queues for worker in workers)), None)


def no_worker_for(queue: str) -> str:
    return f"No worker is listening to the queue {queue}. Start one with: mtscore worker --queue {queue}"


def _without_credentials(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme == SOCKET_SCHEME and parts.path:
            return f"{SOCKET_SCHEME}://{parts.path}"
        # An unescaped / ? or # in the password would leave the rest of it where messages would show it.
        well_formed = parts.hostname and "@" not in parts.path + parts.query + parts.fragment
        if parts.scheme in ("redis", "rediss") and well_formed:
            return f"{parts.scheme}://{parts.hostname}:{parts.port or 6379}/{int(parts.path.strip('/') or 0)}"
    raise InputError(
        "The broker (--broker or MTSCORE_BROKER) must be redis://:PASSWORD@HOST:PORT/NUMBER, or rediss:// for TLS, "
        "with any / ? or # in the password percent-encoded."
    )


class Broker:
    def __init__(self, settings: Settings) -> None:
        if not settings.broker:
            raise InputError("This needs a broker. Set MTSCORE_BROKER to a Redis URL, or run `mtscore up`.")
        url = settings.broker.get_secret_value()
        self.name = _without_credentials(url)
        self.app = create_app(url)
        timeouts = {"socket_timeout": SOCKET_SECONDS, "socket_connect_timeout": SOCKET_SECONDS}
        self._redis: Any = redis.Redis.from_url(
            url.replace(f"{SOCKET_SCHEME}:", "unix:"), retry=Retry(NoBackoff(), 0), **timeouts
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (redis.RedisError, KombuError, OSError) as error:
            raise BrokerUnavailableError(
                f"The broker {self.name} is not available: {str(error).rstrip('.')}."
            ) from None

    def check(self) -> None:
        with self._explained():
            self._redis.ping()

    def publish_due(self, store: Store, *job_ids: int, lost_after: float | None = None) -> None:
        """Wake workers for the shards that are next, with nothing in a message but ids and segment numbers."""
        for shard in take_due_shards(store, *job_ids, lost_after=lost_after):
            message = {"job": shard.job_id, "covers": shard.label, "step": shard.step, "stage": shard.stage}
            message |= {"batch": shard.part, "store": store.uuid}
            with self._explained(), self.app.producer_or_acquire() as producer:
                producer.connection.ensure_connection(max_retries=0)
                self.app.send_task(TASK, kwargs=message, queue=queue_of(store.uuid, shard.queue), producer=producer)

    def queue_length(self, store: Store) -> int:
        """The messages that wait for a worker, in all queues that have work."""
        queues = awaited_queues(store)
        with self._explained():
            return sum(self._redis.llen(queue_of(store.uuid, queue)) for queue in queues)

    def announce(self, worker: Presence) -> None:
        with self._explained():
            now, _ = self._redis.time()
            self._redis.zremrangebyscore(_WORKERS, 0, now)
            self._redis.zadd(_WORKERS, {json.dumps(worker._asdict()): now + _PRESENCE_SECONDS})

    def withdraw(self, worker: Presence) -> None:
        with self._explained():
            self._redis.zrem(_WORKERS, json.dumps(worker._asdict()))

    def workers(self) -> list[Presence]:
        """Every worker on this broker, whatever its store."""
        with self._explained():
            now, _ = self._redis.time()
            announced = map(json.loads, self._redis.zrangebyscore(_WORKERS, now, "+inf"))
        return sorted(Presence(*(fields[name] for name in Presence._fields)) for fields in announced)

    def server_settings(self) -> dict[str, Any]:
        """Redis's INFO, which hosted services answer where they refuse CONFIG."""
        with self._explained():
            return dict(self._redis.info())

"""Connecting to SQLite or PostgreSQL, and running transactions."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, ColumnElement, Connection, Double, Engine, create_engine, event, literal_column, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, InterfaceError, InternalError, OperationalError

from mtscore.errors import InputError, ServiceError, StoreUnavailableError

APPLICATION = "mtscore"
_LOCK_WAIT_SECONDS = 60
_POSTGRES_DEFAULTS = {
    "application_name": APPLICATION,
    "client_encoding": "utf8",
    "connect_timeout": "5",
    # Without these, a call to a host that has been cut off waits for a quarter of an hour or more.
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "tcp_user_timeout": "10000",
}


def _parse(location: str) -> URL:
    if "://" not in location:
        return URL.create("sqlite", database=str(Path(location).expanduser().absolute()))
    with suppress(ArgumentError, ValueError):
        url = make_url(location)
        if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
            return _parse(str(url.database))
        # An unescaped @ in the password would leave the rest of it in the host, where messages would show it.
        if url.get_backend_name() in ("postgresql", "postgres") and "@" not in f"{url.host}{url.database}":
            return url.set(drivername="postgresql+psycopg", query={**_POSTGRES_DEFAULTS, **url.query})
    raise InputError(
        "The store (--db or MTSCORE_DB) must be a SQLite file or postgresql://USER:PASSWORD@HOST/DATABASE, "
        "with any @ or / in the password percent-encoded."
    )


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # Transactions begin where we say, not where the driver guesses.
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    while True:
        try:
            if connection.execute("PRAGMA journal_mode").fetchone() != ("wal",):
                connection.executescript(
                    "PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL"
                )
            break
        except sqlite3.OperationalError as error:
            # SQLite does not wait for its lock when two processes switch a new file to WAL at once.
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
    connection.execute("PRAGMA journal_size_limit = 67108864")


class Database:
    """Belongs to the process that made it: make another after a fork."""

    def __init__(self, location: str) -> None:
        url = _parse(location)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.name = str(url.database)
        """Where it is, without credentials."""
        # Errors must not quote a statement's parameters, which can be users' text.
        options: dict[str, Any] = {"hide_parameters": True, "max_overflow": -1}
        self._one_writer: AbstractContextManager[Any] = nullcontext()
        if self.is_sqlite:
            with suppress(OSError):  # Connecting reports it.
                Path(self.name).parent.mkdir(parents=True, exist_ok=True)
            self.engine: Engine = create_engine(url, connect_args={"timeout": _LOCK_WAIT_SECONDS}, **options)
            event.listen(self.engine, "connect", _prepare_sqlite)
            self._one_writer = threading.Lock()  # SQLite's own waiting is by sleeps, which idle the cores.
            clock = "(julianday('now') - 2440587.5) * 86400"
        else:
            self.name = URL.create("postgresql", host=url.host, port=url.port, database=url.database).render_as_string()
            self.engine = create_engine(url, pool_pre_ping=True, **options)
            clock = "extract(epoch FROM statement_timestamp())::float8"
        self.now: ColumnElement[float] = literal_column(f"({clock})", Double)
        """Leases go by this one clock, whatever the hosts' own clocks say."""

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._explained(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self, *, durable: bool = True) -> Iterator[Connection]:
        """A transaction. Keep it short: on SQLite it holds the one write lock.

        Unless it is `durable`, SQLite does not wait for the disk, and a power cut may undo it with all that follow it
        up to a durable one. That suits a shard, which is then simply run again, and an upload before its seal.
        """
        with self._explained(), self._one_writer, self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        driver = self.engine.dialect.loaded_dbapi
        try:
            try:
                yield
            except driver.Error as error:  # Bulk inserts go straight to the driver.
                raise DBAPIError.instance(None, None, error, driver.Error) from None
        except IntegrityError:
            raise
        except DBAPIError as error:
            reason = str(error.orig).partition("\n")[0].rstrip(".")
            if isinstance(error, OperationalError | InterfaceError | InternalError):
                raise StoreUnavailableError(f"The store {self.name} is not available: {reason}.") from None
            raise ServiceError(f"The store {self.name} cannot be used: {reason}.") from None

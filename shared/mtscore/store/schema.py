"""Opening a store: creating its tables, or bringing them up to date."""

from pathlib import Path

from sqlalchemy import Connection, inspect, select, text

from mtscore.errors import ServiceError
from mtscore.settings import Settings
from mtscore.store import service_tables  # noqa: F401 (whoever opens a store has every table in the metadata)
from mtscore.store.database import Database
from mtscore.store.tables import Identity, table_of

REVISION = "0001"
"""The latest migration. Knowing it here spares a current store the import of Alembic."""
VERSION_TABLE = "mtscore_version"
MIGRATIONS = Path(__file__).with_name("migrations")


class Store(Database):
    """A database that holds the current schema."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.db.get_secret_value())
        self.lease_seconds = settings.lease_seconds
        with self.reading() as connection:
            is_current = _revision(connection) == REVISION
        if not is_current:
            self._migrate()
        with self.reading() as connection:
            self.uuid: str = connection.execute(select(table_of(Identity))).scalar_one()

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config

        with self.writing() as connection:
            if not self.is_sqlite:  # Two processes may find the same new store at once.
                connection.execute(text("SELECT pg_advisory_xact_lock(hashtext(:name))"), {"name": VERSION_TABLE})
            if (found := _revision(connection)) > REVISION:
                raise ServiceError(
                    f"The store {self.name} has schema {found}, but this mtscore knows {REVISION}. Upgrade mtscore."
                )
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, REVISION)


def _revision(connection: Connection) -> str:
    if not inspect(connection).has_table(VERSION_TABLE):
        return ""
    return connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}")) or ""

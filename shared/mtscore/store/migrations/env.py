"""Alembic's entry point. `Store` runs it inside a transaction of its own."""

from alembic import context

from mtscore.store.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()

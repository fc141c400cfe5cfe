"""Translation services, and what they returned."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "service",
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("name", sa.String, nullable=False, unique=True, index=True),
        sa.Column("settings", sa.JSON, nullable=False),
    )
    op.create_table(
        "translation",
        sa.Column("translator", sa.String, primary_key=True),
        sa.Column("direction", sa.String, primary_key=True),
        sa.Column("source_digest", sa.LargeBinary, primary_key=True),
        sa.Column("text", sa.String, nullable=False),
        sa.Column("seconds", sa.Double, nullable=False),
    )

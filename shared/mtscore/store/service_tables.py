"""The tables of live translation. A change here needs a migration beside it."""

from typing import Any

from sqlalchemy import JSON, Double
from sqlmodel import Field

from mtscore.store.tables import Row


class RegisteredService(Row, table=True):
    __tablename__ = "service"

    position: int = Field(primary_key=True)
    """Of two outputs that are as good, that of the earlier service wins."""
    name: str = Field(unique=True, index=True)
    settings: dict[str, Any] = Field(sa_type=JSON)
    """They name the variable that holds a key, and never hold the key."""


class Translation(Row, table=True):
    """What a service returned for a line. It belongs to no job, so that any later run may use it."""

    __tablename__ = "translation"

    translator: str = Field(primary_key=True)
    """The service's identity."""
    direction: str = Field(primary_key=True)
    source_digest: bytes = Field(primary_key=True)
    text: str
    seconds: float = Field(sa_type=Double)
    """How long the request that brought it took."""

"""What is rated and ranked. A module of its own, since every command's options load it."""

from enum import StrEnum


class Level(StrEnum):
    SEGMENT = "segment"
    DOCUMENT = "document"

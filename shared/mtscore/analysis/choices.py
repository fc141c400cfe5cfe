"""What a user can choose in a comparison. The command line imports this, so it stays light."""

from enum import StrEnum


class Method(StrEnum):
    RANDOMIZATION = "randomization"
    BOOTSTRAP = "bootstrap"


class Unit(StrEnum):
    SEGMENT = "segment"
    DOCUMENT = "document"


class Correction(StrEnum):
    HOLM = "holm"
    NONE = "none"

"""What a user can choose in a comparison. The command line imports this, so it stays light."""

from collections.abc import Collection, Sequence
from enum import StrEnum

from mtscore.errors import InputError, unknown_name


class Method(StrEnum):
    RANDOMIZATION = "randomization"
    BOOTSTRAP = "bootstrap"


class Correction(StrEnum):
    HOLM = "holm"
    NONE = "none"


def split_names(given: Sequence[str] | None) -> list[str]:
    """The metrics of a repeatable option with commas. An option that names none gives "", which no metric is."""
    return list(dict.fromkeys(",".join(given).lower().replace(",", " ").split() or [""])) if given else []


def choose_names(given: Sequence[str] | None, known: Collection[str]) -> list[str]:
    """The metrics asked for, or else all."""
    for name in (names := split_names(given)):
        if name not in known:
            raise InputError(unknown_name("metric", name, known))
    return names or list(known)

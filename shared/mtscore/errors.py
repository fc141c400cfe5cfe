"""The errors that mtscore raises on purpose. Each message says what is wrong, where, and what to do."""

from collections.abc import Iterable
from difflib import get_close_matches


class MtscoreError(Exception):
    """The base of all errors below."""

    exit_status = 1


class InputError(MtscoreError, ValueError):
    """A file, option or argument cannot be used as given."""

    exit_status = 2


class ServiceError(MtscoreError):
    """The store or the broker cannot do what was asked."""


class StoreUnavailableError(ServiceError):
    """The store is down, full or busy. The same call may succeed later."""


class JobError(MtscoreError):
    """A job failed, or is in no state to do what was asked."""


class GateError(MtscoreError):
    """A system fell short of the quality that was required of it."""

    exit_status = 3


def unknown_name(kind: str, name: str, known: Iterable[str]) -> str:
    """Word the refusal of a name, with the nearest known one."""
    by_folded = {option.casefold(): option for option in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    hint = f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
    return f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(by_folded.values())}."

"""Importing what only an optional extra installs."""

from collections.abc import Iterator
from contextlib import contextmanager

from mtscore.errors import InputError


@contextmanager
def needing_extra(extra: str, purpose: str) -> Iterator[None]:
    """Put this around the import, so that a missing package is refused with the way to install it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{purpose} needs the package {error.name}. In mtscore's checkout, run: pip install '.[{extra}]'"
        ) from None

"""Importing what only an optional extra installs."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from mtscore.errors import InputError


@contextmanager
def needing_extra(extra: str, purpose: str) -> Iterator[None]:
    """Put this around the import, so that a missing package is refused with the way to install it."""
    try:
        yield
    except ModuleNotFoundError as error:
        command = shlex.join([sys.executable, "-m", "pip", "install", *_requirements(extra)])
        raise InputError(
            f"{purpose} needs the package {error.name}, from mtscore's extra '{extra}'. Run: {command} "
            f"(or, in mtscore's checkout: pip install '.[{extra}]')"
        ) from None


def _requirements(extra: str) -> list[str]:
    """The extra's own packages. No registry has mtscore, so `mtscore[extra]` would not be safe to ask one for."""
    from importlib.metadata import requires

    declared = (line.replace('"', "'").partition(";") for line in requires("mtscore") or [])
    return [requirement.strip() for requirement, _, marker in declared if f"extra == '{extra}'" in marker]

"""Picking the best translation of each sentence."""

from collections.abc import Callable

COMMANDS: list[Callable[..., None]] = []

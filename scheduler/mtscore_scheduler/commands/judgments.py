"""Attaching judgments and outside scores, and fitting metrics to them."""

from collections.abc import Callable

COMMANDS: list[Callable[..., None]] = []

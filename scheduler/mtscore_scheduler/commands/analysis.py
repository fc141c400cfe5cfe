"""Significance, the analysis of metrics, and the report."""

from collections.abc import Callable

COMMANDS: list[Callable[..., None]] = []

"""Messages and progress, on stderr. Stdout is for results alone."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

Report = Callable[[float], None]
"""Takes the amount done so far."""

_LOG_INTERVAL_SECONDS = 10


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


class Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(self.format(record))


class _Pace:
    def __init__(self, unit: str, total: float | None, done: float) -> None:
        self._unit, self._total, self._start = unit, total, (time.monotonic(), done)

    def describe(self, done: float) -> str:
        rate = (done - self._start[1]) / max(time.monotonic() - self._start[0], 1e-3)
        amount = f"{done / self._total:.0%} of {self._total:,.0f}" if self._total else f"{done:,.0f}"
        left = f", {timedelta(seconds=round((self._total - done) / rate))} left" if self._total and rate >= 1 else ""
        return f"{amount} {self._unit}, {rate:,.0f}/s{left}"


@contextmanager
def progress(title: str, unit: str, total: float | None = None, done: float = 0) -> Iterator[Report]:
    """A bar with rate and time left on a terminal, and an occasional line anywhere else."""
    pace = _Pace(unit, total, done)
    if not sys.stderr.isatty():
        last_line = time.monotonic()

        def log(done: float) -> None:
            nonlocal last_line
            if time.monotonic() - last_line >= _LOG_INTERVAL_SECONDS:
                last_line = time.monotonic()
                say(f"{title}: {pace.describe(done)}")

        yield log
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = TextColumn(title, markup=False), BarColumn(20), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("", total=total, completed=int(done))
        yield lambda done: bar.update(task, completed=done, description=pace.describe(done))

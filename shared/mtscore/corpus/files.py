"""The files of a corpus, by role."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

from mtscore.corpus.batches import read_batches
from mtscore.corpus.lines import STANDARD_INPUT, LineFile
from mtscore.errors import InputError

_LONGEST_NAME = 200


class TextBatch(NamedTuple):
    """A run of segments: for each role, the lines of each of its files."""

    references: list[list[str]]
    systems: list[list[str]]
    source: list[list[str]]
    documents: list[list[str]]


def check_name(kind: str, name: str) -> str:
    """Names go into tables, terminals and logs, so they are one short line of text."""
    if not name.strip() or len(name) > _LONGEST_NAME or not "".join(name.split(" ")).isprintable():
        raise InputError(
            f"{name[:_LONGEST_NAME]!r} cannot name a {kind}. Use 1 to {_LONGEST_NAME} printable characters."
        )
    return name


def name_systems(arguments: Sequence[str]) -> dict[str, str]:
    """Each system's path by name, from `PATH` or `NAME=PATH`. A path that exists is taken whole, as `lr=3/out.txt`."""
    paths: dict[str, str] = {}
    for argument in arguments:
        name, named, path = argument.partition("=")
        if not named or os.path.exists(argument):  # noqa: PTH110 (unlike Path.exists, it never raises)
            name, path = "stdin" if argument == STANDARD_INPUT else PurePath(argument).stem or argument, argument
        if name in paths:
            raise InputError(
                f"{paths[name]} and {path} are both named {name!r}. Give each system a name of its own, as NAME={path}."
            )
        paths[check_name("system", name)] = path
    return paths


@dataclass(frozen=True)
class CorpusFiles:
    references: Sequence[str]
    systems: dict[str, str]
    source: str | None = None
    documents: str | None = None
    encoding: str = "utf-8"

    @contextmanager
    def batches(self, characters: int, segments: int) -> Iterator[Iterator[TextBatch]]:
        """Open every file, so that a missing one is refused at once, and give the batches to come."""
        optional = ([path] if path else [] for path in (self.source, self.documents))
        roles = [list(self.references), list(self.systems.values()), *optional]
        paths = [path for role in roles for path in role]
        if paths.count(STANDARD_INPUT) > 1:
            raise InputError("Only one file can be read from standard input. For more, use <(command).")
        with ExitStack() as stack:
            files = [stack.enter_context(closing(LineFile(path, self.encoding))) for path in paths]
            columns = map(iter, read_batches(files, characters, segments))
            yield (TextBatch(*([next(lines) for _ in role] for role in roles)) for lines in columns)

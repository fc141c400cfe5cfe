"""The files of a corpus, as the user named them."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field

from mtscore.corpus.aligned import Corpus
from mtscore.corpus.bad_lines import BadLineLog
from mtscore.corpus.choices import BadLines, Columns, InputFormat
from mtscore.corpus.feed import Column, Feed, Role
from mtscore.corpus.lines import read_lines
from mtscore.corpus.streams import STANDARD_INPUT, InputFile, without_compression
from mtscore.errors import InputError

_LONGEST_NAME = 200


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
            name, path = (
                "stdin" if argument == STANDARD_INPUT else without_compression(argument).stem or argument,
                argument,
            )
        if name in paths:
            raise InputError(
                f"{paths[name]} and {path} are both named {name!r}. Give each system a name of its own, as NAME={path}."
            )
        paths[check_name("system", name)] = path
    return paths


@dataclass(frozen=True)
class CorpusFiles:
    references: Sequence[str] = ()
    inputs: Sequence[str] | Mapping[str, str] = ()
    """Systems' files, folders of them, or files that hold more: each as `PATH` or `NAME=PATH`, or paths by name."""
    source: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    """Files of one label a line, by key."""
    encoding: str = "utf-8"
    columns: Columns = field(default_factory=Columns)
    input_format: InputFormat | None = None
    """That of the inputs, if their extensions do not tell."""
    bad_lines: BadLines = BadLines.REFUSE

    @contextmanager
    def open(self, language: str | None = None, left_out: Collection[int] | None = None) -> Iterator[Corpus]:
        """Open every file, so that a missing one is refused at once. `language` picks from a file that has several.

        To go with an earlier job, give the lines that it skipped as `left_out`, and read with `Corpus.batches_of`.
        Those lines are then dropped, and any other bad line is refused, whatever `bad_lines` says.
        """
        systems = self.inputs if isinstance(self.inputs, Mapping) else name_systems(self.inputs)
        named = [(path, Column(Role.REFERENCE)) for path in self.references]
        named += [(path, Column(Role.SYSTEM, name)) for name, path in systems.items()]
        named += [(self.source, Column(Role.SOURCE))] if self.source else []
        named += [(path, Column(Role.LABEL, check_name("label", key))) for key, path in self.labels.items()]
        if [path for path, _ in named].count(STANDARD_INPUT) > 1:
            raise InputError("Only one file can be read from standard input. For more, use <(command).")
        bad = BadLineLog(self.bad_lines, can_skip=True) if left_out is None else BadLineLog(left_out=left_out)
        with ExitStack() as stack:
            feeds = []
            for path, column in named:
                file = stack.enter_context(closing(InputFile(path, self.encoding)))
                feeds.append(Feed(file.name, [column], ([lines] for lines in read_lines(file, bad))))
            yield Corpus(feeds, bad)

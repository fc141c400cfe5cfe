"""The files of a corpus, as the user named them."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from mtscore.corpus.aligned import Corpus
from mtscore.corpus.bad_lines import BadLineLog
from mtscore.corpus.choices import BadLines, Columns, InputFormat
from mtscore.corpus.feed import Column, Feed, Role
from mtscore.corpus.formats import format_of
from mtscore.corpus.lines import read_lines
from mtscore.corpus.roles import Named, Opening
from mtscore.corpus.streams import STANDARD_INPUT, InputFile, without_compression
from mtscore.errors import InputError

_LONGEST_NAME = 200
_HIDDEN = re.compile(r"(?i)\..*|~\$.*|.*~|thumbs\.db|desktop\.ini|readme(\.\w+)?")


def check_name(kind: str, name: str) -> str:
    """Names go into tables, terminals and logs, so they are one short line of text."""
    if not name.strip() or len(name) > _LONGEST_NAME or not "".join(name.split(" ")).isprintable():
        raise InputError(
            f"{name[:_LONGEST_NAME]!r} cannot name a {kind}. Use 1 to {_LONGEST_NAME} printable characters."
        )
    return name


def _split_name(argument: str) -> tuple[str | None, str]:
    """`PATH` or `NAME=PATH`. A path that exists is taken whole, as `lr=3/out.txt`."""
    name, named, path = argument.partition("=")
    is_whole = not named or os.path.exists(argument)  # noqa: PTH110 (unlike Path.exists, it never raises)
    return (None, argument) if is_whole else (check_name("system", name), path)


def _own_name(path: str) -> str:
    return "stdin" if path == STANDARD_INPUT else without_compression(path).stem or path


def _by_name(named: Iterable[tuple[str, str]]) -> dict[str, str]:
    paths: dict[str, str] = {}
    for name, path in named:
        if name in paths:
            raise InputError(
                f"{paths[name]} and {path} are both named {name!r}. Give each system a name of its own, as NAME={path}."
            )
        paths[check_name("system", name)] = path
    return paths


def name_systems(arguments: Sequence[str]) -> dict[str, str]:
    """Each system's path by name, from `PATH` or `NAME=PATH`."""
    return _by_name((name or _own_name(path), path) for name, path in map(_split_name, arguments))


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
    """That of the inputs, if their extensions do not tell. `LINES` holds for the other files too."""
    bad_lines: BadLines = BadLines.REFUSE

    @contextmanager
    def open(self, language: str | None = None, left_out: Collection[int] | None = None) -> Iterator[Corpus]:
        """Open every file, so that a missing one is refused at once. `language` picks from a file that has several.

        To go with an earlier job, give the lines that it skipped as `left_out`, and read with `Corpus.batches_of`.
        Those lines are then dropped, and any other bad line is refused, whatever `bad_lines` says.
        """
        given = [(path, Role.REFERENCE, "", False) for path in self.references]
        given += [(path, Role.SYSTEM, name, is_renamed) for path, name, is_renamed in self._inputs()]
        given += [(self.source, Role.SOURCE, "", False)] if self.source else []
        given += [(path, Role.LABEL, key, False) for key, path in self.labels.items()]
        if [path for path, *_ in given].count(STANDARD_INPUT) > 1:
            raise InputError("Only one file can be read from standard input. For more, use <(command).")
        if left_out is None:
            bad = BadLineLog(self.bad_lines, advice="Or leave such lines out, with --bad-lines skip.")
        else:
            bad = BadLineLog(left_out=left_out, advice="To leave it out, score all systems anew with --bad-lines skip.")
        with ExitStack() as stack:
            files = [
                Named(
                    stack.enter_context(closing(InputFile(path, self.encoding))),
                    self._format(path, role),
                    role,
                    name,
                    is_renamed,
                )
                for path, role, name, is_renamed in given
            ]
            opening = Opening(files, self.columns, language, bad, stack)
            feeds = [feed for named in files for feed in _feeds(named, opening)]
            opening.check_all_found()
            if opening.keyed_sets:
                opening.keyed_sets.align()
            _by_name((name, feed.name) for feed in feeds for role, name in feed.columns if role is Role.SYSTEM)
            corpus = Corpus(feeds, bad)
            for key in corpus.label_keys:
                check_name("label", key)
            yield corpus

    def _format(self, path: str, role: Role) -> InputFormat:
        if role is Role.LABEL or self.input_format is InputFormat.LINES:
            return InputFormat.LINES
        own = format_of(path)
        says_quoting = own is InputFormat.TSV and self.input_format in (InputFormat.RAW_TSV, InputFormat.QUOTED_TSV)
        return self.input_format if self.input_format and (role is Role.SYSTEM or says_quoting) else own

    def _inputs(self) -> Iterator[tuple[str, str, bool]]:
        """Each file's path and name, and whether the user gave that name."""
        for name, path in self.inputs.items() if isinstance(self.inputs, Mapping) else map(_split_name, self.inputs):
            if not os.path.isdir(path):  # noqa: PTH112
                yield path, name or _own_name(path), name is not None
                continue
            paths = _files_in(path, [*self.references, *filter(None, [self.source]), *self.labels.values()])
            names = [*map(_own_name, paths)]
            if len(set(names)) < len(names):  # As out.1 and out.2.
                names = [Path(each).name for each in paths]
            for each, own in zip(paths, names, strict=True):
                yield each, f"{name}/{own}" if name else own, name is not None


def _files_in(folder: str, others: Sequence[str]) -> list[str]:
    """By name, without hidden files and those that the corpus uses otherwise."""
    used = set(map(os.path.realpath, others))
    try:
        paths = sorted(path for path in Path(folder).iterdir() if not path.is_dir())
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from None
    found = [str(path) for path in paths if not _HIDDEN.fullmatch(path.name) and os.path.realpath(path) not in used]
    if not found:
        raise InputError(f"The folder {folder} has no systems. Put a file for each directly in it.")
    return found


def _feeds(named: Named, opening: Opening) -> list[Feed]:
    """The libraries for tables and XML are loaded only for such a file."""
    if named.format is InputFormat.LINES:
        runs = ([lines] for lines in read_lines(named.file, opening.bad))
        return [Feed(named.file.name, [Column(named.role, named.name)], runs)]
    if named.format in (InputFormat.XML, InputFormat.SGML):
        from mtscore.corpus.markup.opening import markup_feeds

        return markup_feeds(named, opening)
    from mtscore.corpus.tables.corpus_table import table_feeds

    return table_feeds(named, opening)

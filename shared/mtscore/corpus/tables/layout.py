"""What each column of a corpus's table holds: as the options say, or else as its heading does."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from mtscore.corpus.feed import DOCUMENT, Column, Role
from mtscore.corpus.headings import (
    DOCUMENTS,
    LANGUAGE,
    NO_TEXT,
    OUTPUT,
    REFERENCE,
    SEGMENT,
    SOURCE,
    SYSTEM,
    TARGET,
    fold,
)
from mtscore.corpus.languages import primary, split_pair
from mtscore.corpus.roles import Opening
from mtscore.corpus.tables.rows import Recognizer, Rows, cell, quoted
from mtscore.errors import InputError

log = logging.getLogger("mtscore")

_SYSTEM = (*SYSTEM, "model", "engine")
_SEGMENT = ("global seg id", *SEGMENT, "id", "sentence id", "sent id", "line number", "line id", "index", "idx")
_LABELS = {DOCUMENT: DOCUMENTS, "domain": ("domain",)}
_NUMBER = r"(?i)^\s*([-+−]?([\d.,]+(e[-+]?\d+)?%?|inf)|true|false|nan?|#?n/a|null|\d{4}-\d\d-\d\d.*)\s*$"
_NESTED = r"""(?s)^(\[+(\]|[{'"].*['"}]|[-\d][^\p{L}]*(e[^\p{L}]*)*|…)\]*\]|\[\]|\{(['"].*)?\})$"""
"""A list or an object, as JSON or Python writes it."""


@dataclass(frozen=True)
class Layout:
    columns: dict[int, Column]
    """By position. In a long table, one of them holds all outputs."""
    system: int | None
    """A long table's column of system names."""
    segment: int | None
    languages: list[int]
    """Those that name each row's language, unless one of them is a label."""


def recognizer(opening: Opening) -> Recognizer:
    asked = [part for argument in opening.columns.named for part in (argument, argument.partition("=")[2])]
    codes = filter(None, split_pair(opening.language))
    known = set(map(fold, (*_SYSTEM, *_SEGMENT, *DOCUMENTS, *asked, *codes))) - {""}

    def is_known(heading: str) -> bool:
        return heading in known or any(usual.fullmatch(heading) for usual in (SOURCE, REFERENCE, OUTPUT, TARGET))

    return lambda cells: sum(map(is_known, set(map(fold, cells))))


class _Headings:
    """Hands each column out once."""

    def __init__(self, headings: Sequence[str]) -> None:
        self.free = {at: fold(heading) for at, heading in enumerate(headings) if heading}

    def claim(self, places: Sequence[int]) -> list[int]:
        for at in places:
            self.free.pop(at, None)
        return list(places)

    def named(self, names: Sequence[str | None], fits: Callable[[int], bool] = lambda _: True) -> list[int]:
        """The first of these that the table has."""
        places = [at for name in names if name for at, own in self.free.items() if own == fold(name) and fits(at)]
        return self.claim(places[:1])

    def like(self, usual: re.Pattern[str]) -> list[int]:
        return self.claim([at for at, own in self.free.items() if usual.fullmatch(own)])


def find_layout(rows: Rows, sample: pl.DataFrame, opening: Opening) -> Layout:
    asked, headings, free = opening.columns, rows.headings, _Headings(rows.headings)
    rows.refuse_repeated(headings)
    outputs, labels = opening.find(asked.outputs, headings), opening.find(asked.labels, headings)
    references, source, system, segment = (
        free.claim([*opening.find(names, headings)])
        for names in (asked.references, [asked.source], [asked.system], [asked.segment])
    )
    by_option = {*free.claim([*outputs, *labels]), *references}
    source_code, target_code = split_pair(opening.language)
    source = source or free.like(SOURCE) or free.named([source_code, primary(source_code)])
    if len(source) > 1:
        names = " and ".join(repr(headings[at]) for at in source)
        raise InputError(f"{rows.file.name} has {names}. Name the source with --source-column.")
    # The other references are no systems, even where only some were asked for.
    usual_references = free.like(REFERENCE)
    references = references or usual_references
    targets = free.like(TARGET) or free.named([target_code, primary(target_code)])
    segment = segment or free.named(_SEGMENT)
    shared = [*references, *source]
    system = system or free.named(_SYSTEM, lambda at: _is_filled(sample, at) and not _holds_outputs(sample, at, shared))
    labels = {at: key or fold(headings[at]) for at, key in labels.items()}
    for key, usual in _LABELS.items():
        labels |= dict.fromkeys(free.named(usual) if key not in labels.values() else [], key)
    is_labelled = any(LANGUAGE.fullmatch(fold(headings[at])) for at in labels)
    languages = [] if is_labelled else free.like(LANGUAGE)
    free.like(NO_TEXT)

    if not outputs:
        outputs = _usual_outputs(rows, sample, free, has_target=bool(targets and system))
    else:
        outputs = {at: name or headings[at] for at, name in outputs.items()}
    if system and not outputs:
        outputs, targets = dict.fromkeys(targets, ""), []
    if system and len(outputs) > 1 and not asked.system and not asked.outputs:
        raise InputError(
            f"{rows.file.name} names a system in each row, but has several columns of text: "
            f"{', '.join(headings[at] for at in outputs)}. Name the outputs with --output-column."
        )
    if asked.system and system and len(outputs) != 1:
        raise InputError(
            f"{rows.file.name} needs one column of outputs, for all systems. Name it with --output-column."
        )

    for at in sorted({*references, *targets, *outputs} - by_option):
        if _all_match(cells := sample[cell(at)], _NESTED):
            raise InputError(
                f"{rows.file.name} has lists or objects under {headings[at]!r}, as {quoted(max(cells.drop_nulls()))}. "
                "Give each text a column, or to score them as written, add --reference-column or --output-column."
            )

    columns = {at: Column(Role.SOURCE) for at in source}
    columns |= {at: Column(Role.TARGET, headings[at] * (len(targets) > 1)) for at in targets}
    columns |= {at: Column(Role.REFERENCE, headings[at]) for at in references}
    columns |= {at: Column(Role.SYSTEM, name) for at, name in outputs.items()}
    columns |= {at: Column(Role.LABEL, key) for at, key in labels.items()}
    is_long = system and len(outputs) == 1
    return Layout(columns, system[0] if is_long else None, segment[0] if segment else None, languages)


def _usual_outputs(rows: Rows, sample: pl.DataFrame, free: _Headings, *, has_target: bool) -> dict[int, str]:
    """The columns with a usual name for outputs, or else all that hold text. One `hypothesis` gets its file's name."""
    usual = free.like(OUTPUT)
    others = [at for at in free.free if not _all_match(sample[cell(at)], f"({_NUMBER})|({_NESTED})")]
    if usual or has_target:
        outputs = {at: rows.headings[at] * (len(usual) > 1) for at in usual}
    else:
        outputs = {at: rows.headings[at] for at in others if _is_filled(sample, at)}
    if names := ", ".join(rows.headings[at] for at in others if at not in outputs):
        log.warning("Ignoring these columns of %s: %s. --output-column chooses the systems.", rows.file.name, names)
    return outputs


def _is_filled(sample: pl.DataFrame, place: int) -> bool:
    return (sample[cell(place)].str.strip_chars() != "").any()


def _all_match(cells: pl.Series, pattern: str) -> bool:
    filled = cells.filter(cells != "")
    return len(filled) > 0 and bool(filled.str.contains(pattern).all())


def _holds_outputs(sample: pl.DataFrame, place: int, shared: Sequence[int]) -> bool:
    """A column headed `system` or `model` may hold outputs. Names would repeat, or else the `shared` texts would."""

    def varies(at: int) -> bool:
        return sample[cell(at)].n_unique() * 2 > len(sample)

    sentences = sample[cell(place)].str.contains(r"\S\s+\S+\s+\S|[.?!。]$").sum()
    return varies(place) and (sentences * 2 > len(sample) or (len(sample) > 1 and any(map(varies, shared[:1]))))

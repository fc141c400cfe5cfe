"""What each column of a corpus's table holds: as the options say, or else as its heading does."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from mtscore.corpus.feed import DOCUMENT, Column, Role
from mtscore.corpus.languages import primary, split_pair
from mtscore.corpus.roles import Opening, fold, log
from mtscore.corpus.tables.rows import Recognizer, Rows, cell
from mtscore.errors import InputError

SYSTEM = ("system", "system name", "system id", "sys")
SEGMENT = ("segment", "segment id", "segment number", "seg id", "seg", "line", "global seg id")
DOCUMENTS = ("document", "document id", "doc", "doc id")
REFERENCE_NAME = r"(?i)^(ref|reference|human)([-_. ].*|[a-z0-9])?$"
"""Of a system that is really a reference."""

_SYSTEM = (*SYSTEM, "model", "engine")
_SEGMENT = ("global seg id", *SEGMENT, "id", "sentence id", "sent id", "line number", "line id", "index", "idx")
_LABELS = {DOCUMENT: DOCUMENTS, "domain": ("domain",)}
_TEXT = "(text|sentence|segment|translation|output)?s?"
_CODE = "(?!id|no|nr)[a-z]{2}"
_SOURCE = re.compile(f"(source|src){_TEXT}({_CODE})?|(original|input){_TEXT}")
_REFERENCE = re.compile(rf"(ref|reference|gold|human(?=trans)){_TEXT}(\d+|[a-h])?|reference{_CODE}")
_OUTPUT = re.compile(rf"(hyp|hypothes[ie]s|mt|machine|(system)?output|pred|prediction|candidate|translation){_TEXT}\d*")
_TARGET = re.compile(f"(target|tgt|trg){_TEXT}({_CODE})?")
_NO_TEXT = re.compile(
    r"(note|comment|remark|rater|annotator|judge|date|time|timestamp|url|status|split|category|severity|genre|lp"
    r"|(source|src|target|tgt|trg|orig)?lang(uage)?(pair)?|dataset|testset|key|uuid|unnamed\d+)s?"
)
_NUMBER = r"(?i)^\s*([-+−]?[\d.,]+(e[-+]?\d+)?%?|true|false|\d{4}-\d\d-\d\d.*)\s*$"


@dataclass(frozen=True)
class Layout:
    columns: dict[int, Column]
    """By position. In a long table, one of them holds all outputs."""
    system: int | None
    """A long table's column of system names."""
    segment: int | None


def recognizer(opening: Opening) -> Recognizer:
    asked = [part for argument in opening.columns.named for part in (argument, argument.partition("=")[2])]
    codes = filter(None, split_pair(opening.language))
    known = set(map(fold, (*_SYSTEM, *_SEGMENT, *DOCUMENTS, *asked, *codes))) - {""}

    def is_known(heading: str) -> bool:
        return heading in known or any(usual.fullmatch(heading) for usual in (_SOURCE, _REFERENCE, _OUTPUT, _TARGET))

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
    if repeated := [heading for at, heading in enumerate(headings) if heading and heading in headings[:at]]:
        raise rows.error(rows.header_row, f"two columns are named {repeated[0]!r}. Rename one.")
    outputs, labels = opening.find(asked.outputs, headings), opening.find(asked.labels, headings)
    references, source, system, segment = (
        free.claim([*opening.find(names, headings)])
        for names in (asked.references, [asked.source], [asked.system], [asked.segment])
    )
    free.claim([*outputs, *labels])
    source_code, target_code = split_pair(opening.language)
    source = source or free.like(_SOURCE) or free.named([source_code, primary(source_code)])
    if len(source) > 1:
        names = " and ".join(repr(headings[at]) for at in source)
        raise InputError(f"{rows.file.name} has {names}. Name the source with --source-column.")
    # The other references are no systems, even where only some were asked for.
    usual_references = free.like(_REFERENCE)
    references = references or usual_references
    targets = free.like(_TARGET) or free.named([target_code, primary(target_code)])
    segment = segment or free.named(_SEGMENT)
    system = system or free.named(_SYSTEM, lambda at: not _holds_sentences(sample[cell(at)]))
    labels = {at: key or fold(headings[at]) for at, key in labels.items()}
    for key, usual in _LABELS.items():
        labels |= dict.fromkeys(free.named(usual) if key not in labels.values() else [], key)
    free.like(_NO_TEXT)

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

    columns = {at: Column(Role.SOURCE) for at in source}
    columns |= {at: Column(Role.TARGET, headings[at] * (len(targets) > 1)) for at in targets}
    columns |= {at: Column(Role.REFERENCE, headings[at]) for at in references}
    columns |= {at: Column(Role.SYSTEM, name) for at, name in outputs.items()}
    columns |= {at: Column(Role.LABEL, key) for at, key in labels.items()}
    return Layout(columns, system[0] if system and len(outputs) == 1 else None, segment[0] if segment else None)


def _usual_outputs(rows: Rows, sample: pl.DataFrame, free: _Headings, *, has_target: bool) -> dict[int, str]:
    """The columns with a usual name for outputs, or else all that hold text. One `hypothesis` gets its file's name."""
    usual = free.like(_OUTPUT)
    others = [at for at in free.free if not _holds_numbers(sample[cell(at)])]
    if not usual and not has_target:
        return {at: rows.headings[at] for at in others}
    if others:
        names = ", ".join(rows.headings[at] for at in others)
        log.warning("Ignoring these columns of %s: %s. --output-column chooses the systems.", rows.file.name, names)
    return {at: rows.headings[at] * (len(usual) > 1) for at in usual}


def _holds_numbers(cells: pl.Series) -> bool:
    filled = cells.filter(cells != "")
    return len(filled) > 0 and bool(filled.str.contains(_NUMBER).all())


def _holds_sentences(cells: pl.Series) -> bool:
    """A column headed `system` or `model` may hold outputs and not names, which would repeat."""
    return cells.n_unique() * 2 > len(cells) and cells.str.contains(r"\S\s+\S+\s+\S|[.?!。]$").sum() * 2 > len(cells)

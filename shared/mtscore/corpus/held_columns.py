"""Text that a Python caller holds, in lists, arrays or dataframes, as lists of equal length."""

from collections.abc import Iterable, Mapping, Set
from statistics import fmean
from typing import Any, NamedTuple

from mtscore.corpus.limits import LONGEST_SEGMENT, too_long
from mtscore.errors import InputError

Lines = Iterable[str]
"""A string per segment: a list, a NumPy array, or a pandas, Polars or Arrow column."""
References = Lines | Iterable[Lines] | Mapping[str, Lines]
"""One reference, or several: a list of them, a dictionary of them by name, or a dataframe with a column each."""

_TRANSPOSE = (
    "Give one list per reference file, not one per segment: list(itertools.zip_longest(*references, fillvalue=''))."
)
_SQUARE_SAMPLE = 8


class Column(NamedTuple):
    name: str
    lines: list[str]
    labels: Any = None
    """The index of a pandas column."""


def name_columns(given: Any) -> dict[Any, Any] | None:
    """The contents of a dictionary or a dataframe."""
    if isinstance(given, Mapping):
        return dict(given)
    return {name: given[name] for name in given.columns} if hasattr(type(given), "columns") else None


def as_column(name: str, given: Any) -> Column:
    column = Column(name, _as_list(name, given), given.index if hasattr(given, "iloc") else None)
    if not column.lines:
        raise InputError(f"{name} is empty. There is nothing to score.")
    return column


def _as_list(name: str, given: Any) -> list[Any]:
    if isinstance(given, list):
        return given
    is_table = hasattr(type(given), "columns") or getattr(given, "ndim", 1) == 0
    if is_table or isinstance(given, str | bytes | Mapping | Set) or not isinstance(given, Iterable):
        raise InputError(f"{name} must be a list with a string per segment, not {type(given).__name__}.")
    for method in ("to_pylist", "to_list", "tolist"):  # Many times as fast as iterating.
        if hasattr(given, method):
            return list(getattr(given, method)())
    return list(given)


def reference_columns(references: Any, outputs: list[Column]) -> list[Column]:
    """`outputs`, if there are any yet, help to tell references that were given the wrong way round."""
    if (named := name_columns(references)) is not None:
        return [as_column(f"references[{name!r}]", lines) for name, lines in named.items()]
    if not (items := _as_list("references", references)):
        return []
    if isinstance(items[0], str | bytes) or not isinstance(items[0], Iterable):
        return [Column("references", items, references.index if hasattr(references, "iloc") else None)]
    columns = [as_column(f"references[{index}]", lines) for index, lines in enumerate(items)]
    if len(columns) > 1 and all(len(column.lines) == len(columns) for column in [*columns, *outputs]):
        refuse_bad_lines([*columns, *outputs])
        if _is_transposed([column.lines for column in columns], outputs):
            raise InputError(
                f"references has {len(columns)} lists of {len(columns)}, and each list reads like the references of "
                f"one segment. {_TRANSPOSE} If they are the right way round, give them as a dictionary by name."
            )
    return columns


def _is_transposed(square: list[list[str]], outputs: list[Column]) -> bool:
    """The shape cannot tell, but texts of one segment resemble each other, and those of two segments do not."""
    size = min(len(square), _SQUARE_SAMPLE)
    cells = [(first, second) for first in range(size) for second in range(size) if first != second]
    # The diagonal belongs to the same segments either way round, as the outputs do.
    anchors = [[square[at][at] for at in range(size)], *(output.lines for output in outputs[:1])]
    as_given = fmean(_likeness(anchor[at], square[other][at]) for anchor in anchors for at, other in cells)
    turned = fmean(_likeness(anchor[at], square[at][other]) for anchor in anchors for at, other in cells)
    return turned > 1.5 * as_given + 0.08


def _likeness(one: str, other: str) -> float:
    """Dice's coefficient over runs of four bytes."""
    texts = (line[:200].lower().encode(errors="replace") for line in (one, other))
    ours, theirs = ({text[at : at + 4] for at in range(len(text) - 3)} for text in texts)
    return 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)


def check_aligned(references: list[Column], outputs: list[Column]) -> None:
    first, *others = columns = [*references, *outputs]
    for name, lines, _ in others:
        if len(lines) != len(first.lines):
            per_segment = len(references) > 1 or (references and first.name != "references")
            raise InputError(
                f"{name} has {len(lines):,} segments but {first.name} has {len(first.lines):,}. Each needs one string "
                f"per segment.{f' {_TRANSPOSE}' if per_segment else ''}"
            )
    labelled = [column for column in columns if column.labels is not None]
    for name, _, labels in labelled[1:]:
        if not labels.equals(labelled[0].labels) and set(labels) == set(labelled[0].labels):
            raise InputError(
                f"{name} and {labelled[0].name} have the same pandas index in different orders. "
                "Sort both by it or, to pair them by position, give lists."
            )


def refuse_bad_lines(columns: list[Column]) -> None:
    """Called only once scoring has met such a line: looking at each beforehand would take a tenth of BLEU's time."""
    for name, lines, _ in columns:
        for index, line in enumerate(lines):
            if not isinstance(line, str):
                raise InputError(f"{name}[{index}] {_what_it_is(line)}") from None
            if len(line) > LONGEST_SEGMENT:
                raise too_long(f"{name}[{index}]")


def _what_it_is(value: object) -> str:
    if str(value) in ("None", "nan", "<NA>"):
        return (
            f"is missing ({value}). Put '' for a blank segment or an absent reference. "
            "pandas reads texts such as NA and null as missing, unless given keep_default_na=False."
        )
    return f"is {type(value).__name__}, not a string."

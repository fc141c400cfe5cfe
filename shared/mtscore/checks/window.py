"""The stretch of a corpus that the checks look at together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Sign = tuple[int, str]
"""The index in a window where a problem starts, and any detail for its message."""

_LONGEST_BLANK = 8


@dataclass(frozen=True)
class Column:
    """Some lines of one file. Their lengths tell which few are worth reading."""

    lines: list[str]
    lengths: Numbers

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, part: slice) -> "Column":
        return Column(self.lines[part], self.lengths[part])

    @cached_property
    def blank(self) -> Flags:
        blank = self.lengths <= _LONGEST_BLANK
        blank[blank] = [not self.lines[at].strip() for at in blank.nonzero()[0].tolist()]
        return blank


@dataclass(frozen=True)
class Window:
    """What the systems are checked against."""

    references: list[Column]
    source: Column | None
    pretokenized: bool

    @cached_property
    def reference(self) -> Column | None:
        """Each segment's first reference that is not blank."""
        if not self.references:
            return None
        merged, *others = self.references
        for other in others:
            if merged.blank.any():
                lines = [b if gap else a for a, b, gap in zip(merged.lines, other.lines, merged.blank, strict=True)]
                merged = Column(lines, np.where(merged.blank, other.lengths, merged.lengths))
        return merged

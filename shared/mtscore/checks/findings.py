"""What a check can find, and how to say it."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    BLANK = "blank"
    BLANK_REFERENCE = "blank-reference"
    COPY_OF_REFERENCE = "copy-of-reference"
    COPY_OF_SOURCE = "copy-of-source"
    OTHER_SCRIPT = "other-script"
    TOKENIZED = "tokenized"
    SHIFTED = "shifted"
    UNRELATED = "unrelated"  # out of order, or shifted further than is searched


_WORDING = {
    Kind.BLANK: ("has many blank lines", "Each counts as an empty translation. Check that the system finished."),
    Kind.BLANK_REFERENCE: ("has many lines whose reference is blank", "Check that the reference is complete."),
    Kind.COPY_OF_REFERENCE: ("is a copy of a reference", "Check that this is the system's own output."),
    Kind.COPY_OF_SOURCE: ("is a copy of the source", "Check that it was translated."),
    Kind.OTHER_SCRIPT: ("is in another script than the reference", "Check its language and its encoding."),
    Kind.TOKENIZED: ("seems already tokenized", "Detokenize it, or its scores cannot be compared with others."),
    Kind.SHIFTED: ("seems shifted against the reference", "Look there for a missing or extra line, in either."),
    Kind.UNRELATED: ("does not seem to line up with the reference", "Check its order and its test set."),
}


@dataclass(frozen=True)
class Finding:
    system: str
    kind: Kind
    segment: int
    """Where it starts, from 1."""
    detail: str = ""

    def message(self, line: int | None = None) -> str:
        """`line` is the segment's place in its file, where that is not the segment's number."""
        problem, advice = _WORDING[self.kind]
        detail = f": {self.detail}" if self.detail else ""
        return f"{self.system} {problem} from line {line or self.segment:,}{detail}. {advice}"

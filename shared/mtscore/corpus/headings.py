"""The usual names of a table's columns. Patterns are matched against folded headings."""

import re

SYSTEM = ("system", "system name", "system id", "sys")
SEGMENT = ("segment", "segment id", "segment number", "seg id", "seg", "line", "global seg id")
DOCUMENTS = ("document", "document id", "doc", "doc id")
REFERENCE_NAME = r"(?i)^(ref|reference|human)([-_. ].*|[a-z0-9])?$"
"""Of a system that is really a reference."""

_TEXT = "(text|sentence|segment|translation|output)?s?"
_CODE = "(?!id|no|nr)[a-z]{2}"
SOURCE = re.compile(f"(source|src){_TEXT}({_CODE})?|(original|input){_TEXT}")
REFERENCE = re.compile(rf"(ref|reference|gold|groundtruth|human(?=trans)){_TEXT}(\d+|[a-h])?|ref(erence)?{_CODE}")
OUTPUT = re.compile(rf"(hyp|hypothes[ie]s|mt|machine|(system)?output|pred|prediction|candidate|translation){_TEXT}\d*")
TARGET = re.compile(f"(target|tgt|trg){_TEXT}({_CODE})?")
_LANGUAGE = "(lang|language|locale)(pair|code|id)?"
LANGUAGE = re.compile(f"(lp|direction|(target|tgt|trg)?{_LANGUAGE})s?")
"""Of the outputs."""
NO_TEXT = re.compile(
    r"(note|comment|remark|rater|annotator|judge|date|time|timestamp|url|status|split|category|severity|genre|dataset"
    rf"|testset|{LANGUAGE.pattern}|(source|src|orig){_LANGUAGE}|key|uuid|\w*hash|unnamed\d+|indexlevel\d+)s?"
)


def fold(heading: str) -> str:
    """Headings are the same whatever their letter case, spaces and punctuation."""
    return re.sub(r"[^\w+]|_", "", heading.casefold())

"""What the tags of WMT's XML and of mteval's XML and SGML say about each segment."""

import html
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mtscore.corpus.bad_lines import not_text
from mtscore.corpus.feed import DOCUMENT, Role
from mtscore.corpus.markup.xml_events import Events, on_one_line, release, text_of
from mtscore.corpus.streams import NOT_TEXT, InputFile
from mtscore.errors import InputError

_SETS = {"srcset": Role.SOURCE, "refset": Role.REFERENCE, "tstset": Role.SYSTEM}
_WMT_SIDES = {"src": Role.SOURCE, "ref": Role.REFERENCE, "hyp": Role.SYSTEM}
ROOTS = {"dataset", "mteval", *_SETS}
_LABELS = ("domain", "genre", "origlang")

# A segment's text also ends where the next starts, so that no search runs on through a file that closes none.
_SGML_TAG = re.compile(
    r"<(srcset|refset|tstset|doc)\b([^<>]*+)>"
    r"|<seg\b([^<>]*?)(?:/>|>((?:[^<]++|<(?!/?seg[\s>]))*+)(?:</seg\s*>|(<seg[\s>])))"
    r"|<!--(?:.*?-->|(.*))",
    re.I | re.S,
)
_SEGMENT_START = re.compile(r"<seg[\s>]", re.I)
_ATTRIBUTE = re.compile(r"""\b(\w++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_LONGEST_GAP = 1 << 22


class Side(NamedTuple):
    """One text of a test set: its source, a reference, or a system's output."""

    role: Role
    name: str
    language: str


class Segment(NamedTuple):
    side: Side
    labels: dict[str, str]
    """Those of its document, `document` among them."""
    id: str
    text: str
    line: int


class Context:
    """Follows the tags that enclose the segments."""

    def __init__(self, file: InputFile) -> None:
        self._file = file
        self.source_language = ""
        self._side: Side | None = None
        self._set: Mapping[str, str] = {}
        self._labels: dict[str, str] = {DOCUMENT: ""}
        self._is_test_suite, self._count = False, 0

    def enter(self, tag: str, attributes: Mapping[str, str]) -> None:
        given, self._count = {key.lower(): value.strip() for key, value in attributes.items()}, 0
        if tag in _SETS:
            self._set, self.source_language = given, given.get("srclang", "")
            self._side = Side(_SETS[tag], given.get("sysid") or given.get("refid", ""), given.get("trglang", ""))
        elif tag in _WMT_SIDES:
            self._side = Side(
                _WMT_SIDES[tag], given.get("system") or given.get("translator", ""), given.get("lang", "")
            )
            self.source_language = given.get("lang", "") if tag == "src" else self.source_language
        else:
            self._labels = {DOCUMENT: given.get("docid") or given.get("id", "")}
            self._labels |= {key: given[key] for key in _LABELS if key in given}
            self._is_test_suite = "testsuite" in given
            if self._set and self._side and "sysid" in given:
                self._side = self._side._replace(name=given["sysid"])

    def segment(self, number: str | None, text: str, line: int) -> Segment | None:
        """None for what WMT's own scores leave out: the documents of test suites, and empty references."""
        if self._side is None:
            raise InputError(
                f"{self._file.name}, line {line:,}, has a segment outside any source, reference or output. "
                "Enclose it in <src>, <ref> or <hyp>, or in <srcset>, <refset> or <tstset>."
            )
        self._count += 1
        if self._is_test_suite or not (text or self._set or self._side.role is not Role.REFERENCE):
            return None
        return Segment(self._side, self._labels, number.strip() if number else str(self._count), text, line)


def xml_segments(events: Events, context: Context) -> Iterator[Segment | None]:
    supplements = 0
    for event, tag, element in events:
        if tag == "seg":
            if event == "end":
                if not supplements:
                    yield context.segment(element.get("id"), text_of(element), element.sourceline)
                release(element)
        elif tag == "supplemental":
            supplements += 1 if event == "start" else -1
        elif event == "start" and (tag == "doc" or tag in _SETS or tag in _WMT_SIDES):
            context.enter(tag, element.attrib)
        elif event == "end" and tag in ("doc", "p"):
            release(element)


def sgml_segments(file: InputFile, context: Context) -> Iterator[Segment | None]:
    """These files leave `&` and `<` in the text as they are, so no XML parser reads them."""
    rest, line, in_comment = "", 1, False
    for piece in file.text():
        text, start = rest + piece, 0
        for tag in _SGML_TAG.finditer(text):
            # What looks like a comment may be the text of a segment whose end has not been read yet.
            in_segment = tag[0][1] == "!" and _SEGMENT_START.search(text, start, tag.start())
            if (in_comment := tag[6] is not None and not in_segment) or in_segment:
                break
            line += text.count("\n", start, tag.start())
            if NOT_TEXT in (tag[2] or ""):
                raise InputError(not_text(file, f"line {line:,}"))
            found = _ATTRIBUTE.findall(tag[2] or tag[3] or "")
            attributes = {key.lower(): _unescaped("".join(values)) for key, *values in found}
            if tag[1]:
                context.enter(tag[1].lower(), attributes)
            elif tag[5]:
                raise _unclosed(file, line)
            elif tag[3] is not None:
                yield context.segment(attributes.get("id"), on_one_line(_unescaped(tag[4] or "")).strip(), line)
            line += tag[0].count("\n")
            start = tag.end()
        if len(rest := text[start:]) > _LONGEST_GAP:
            break
    if in_comment:
        line += rest.count("\n", 0, rest.index("<!--"))
        raise InputError(f"{file.name}, line {line:,}, has a comment that is never closed. Add -->.")
    if opened := _SEGMENT_START.search(rest):
        raise _unclosed(file, line + rest.count("\n", 0, opened.start()))
    if NOT_TEXT in rest:
        raise InputError(not_text(file, f"line {line + rest.count(chr(10), 0, rest.index(NOT_TEXT)):,}"))
    if len(rest) > _LONGEST_GAP:
        raise InputError(f"{file.name} has no <seg> after line {line:,}. Is it in mteval's SGML?")


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _unclosed(file: InputFile, line: int) -> InputError:
    return InputError(f"{file.name}, line {line:,}, has a <seg> that is never closed. Add </seg>.")

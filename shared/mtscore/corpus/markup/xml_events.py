"""Parsing XML as a stream. Nothing is ever fetched, and libxml2 bounds what entities expand to."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from lxml import etree

from mtscore.corpus.bad_lines import not_text
from mtscore.corpus.streams import InputFile
from mtscore.errors import InputError

Element = Any
Events = Iterator[tuple[str, str, Element]]
"""Each is "start" or "end", the tag in lower case with no namespace, and the element."""

# Their content is the markup of the file that was translated, and no text.
_NATIVE_CODE = {"bpt", "ept", "ph", "it", "ut"}
_DELETED = ("x-sdl-deleted", "x-sdl-feedback-deleted")
_BREAK = re.compile(r"(?i)\s+|<br\s*/?>")


def tag_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2].lower()


def read_events(file: InputFile) -> Events:
    """A file is in the encoding that it declares, unless the user named another than the default."""
    is_recoded = file.encoding != "utf-8"
    blocks = map(str.encode, file.text()) if is_recoded else file.blocks()
    parser = etree.XMLPullParser(
        ("start", "end"),
        encoding="utf-8" if is_recoded else None,
        resolve_entities="internal",
        load_dtd=False,  # With collect_ids=False, it would be loaded all the same.
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    tags: dict[str, str] = {}
    try:
        for block in chain([next(blocks, b"").lstrip()], blocks, [None]):
            parser.close() if block is None else parser.feed(block)
            # Under a DTD that is not read, an unknown entity is only warned of, and would vanish from the text.
            for entry in parser.feed_error_log.filter_types([etree.ErrorTypes.WAR_UNDECLARED_ENTITY]):
                raise _refusal(file, entry.line, entry.message)
            for event, element in parser.read_events():
                yield event, tags.get(element.tag) or tags.setdefault(element.tag, tag_of(element)), element
    except etree.XMLSyntaxError as error:
        raise _refusal(file, error.lineno or 1, error.msg.partition(", line ")[0]) from None


def _refusal(file: InputFile, line: int, message: str) -> InputError:
    if any(sign in message.lower() for sign in ("encoding", "utf-8", "char 0x0 ", "char value 0")):
        return InputError(not_text(file, f"line {line:,}"))
    if "entity" in message.lower() and "entityref" not in message.lower():
        advice = "Entities are never fetched, nor expanded without bound. Write their text in the file itself."
    else:
        advice = "Correct it. If it is mteval's SGML, name it .sgm or add --input-format sgml."
    return InputError(f"{file.name}, line {line:,}, is not XML that can be read: {message.strip(' .')}. {advice}")


def text_of(element: Element) -> str:
    """Without inline tags, and on one line."""
    return on_one_line(_inner_text(element) if len(element) else element.text or "")


def _inner_text(element: Element) -> str:
    return (element.text or "") + "".join(_inline_text(child) + (child.tail or "") for child in element)


def _inline_text(element: Element) -> str:
    """A tag that stands for a line break still parts two words. What Trados tracks as deleted is gone."""
    stands_for = element.get("equiv-text") or element.get("equiv") or ""
    if tag_of(element) not in _NATIVE_CODE and (element.text or len(element)):
        return "" if element.get("mtype") in _DELETED else _inner_text(element)
    kinds = element.get("ctype"), element.get("type"), element.get("subType")
    return " " if "lb" in kinds or "xlf:lb" in kinds or _BREAK.fullmatch(stands_for or element.text or "") else ""


def on_one_line(text: str) -> str:
    return " ".join(filter(None, map(str.strip, text.split("\n")))) if "\n" in text else text


def release(element: Element) -> None:
    """Free an element that has been read, and those before it."""
    element.clear()
    while element.getprevious() is not None and (parent := element.getparent()) is not None:
        del parent[0]

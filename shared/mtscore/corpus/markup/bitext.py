"""TMX and XLIFF: units of a source and its translation, which are matched with other files by their order."""

import logging
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from mtscore.corpus.feed import Column, Feed, Role, Run
from mtscore.corpus.languages import join_pair, matching, pick, primary, split_pair
from mtscore.corpus.markup.xml_events import Element, Events, release, tag_of, text_of
from mtscore.corpus.roles import Named, Opening
from mtscore.errors import InputError

log = logging.getLogger("mtscore")

_AT_ONCE = 1 << 10
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_GETTEXT_HEADER = "x-gettext-domain-header"


class _Unit(NamedTuple):
    source: str | None
    target: str | None
    line: int
    is_pending: bool = False
    """Its target is a copy of the source, which waits to be translated."""

    @property
    def is_untranslated(self) -> bool:
        return bool((self.source or "").strip()) and (self.is_pending or not (self.target or "").strip())


def tmx_feeds(named: Named, opening: Opening, events: Events) -> list[Feed]:
    stated: dict[str, str] = {}

    def variants() -> Iterator[tuple[dict[str, str], int]]:
        for event, tag, element in events:
            if event == "start" and tag == "header":
                stated.update(element.attrib)
            elif event == "end" and tag == "tu":
                segments = [(variant, seg) for variant in element for seg in variant if tag_of(seg) == "seg"]
                texts = {(tuv.get(_XML_LANG) or tuv.get("lang", "")).lower(): text_of(seg) for tuv, seg in segments}
                yield texts, element.sourceline
                release(element)

    rest, name = variants(), named.file.name
    if not (first := list(islice(rest, _AT_ONCE))):
        raise InputError(f"{name} has no <tu> elements, and so no segments.")
    tags = list(dict.fromkeys(tag for texts, _ in first for tag in texts))
    asked_source, asked_target = split_pair(opening.language)
    others = [tag for tag in tags if not asked_target or tag not in matching(asked_target, tags)] or tags
    source = pick(name, "source", asked_source or next(iter(matching(stated.get("srclang", ""), others)), None), others)
    target = pick(name, "target", asked_target, [tag for tag in tags if tag != source])

    def units() -> Iterator[_Unit]:
        left_out = 0
        for texts, line in chain(first, rest):
            unit = _Unit(_in_language(texts, source, target), _in_language(texts, target, source), line)
            if unit.source is None and unit.target is None:
                left_out += 1
            else:
                yield unit
        if left_out:
            log.warning("Left out the units of %s that have neither %s nor %s: %d.", name, source, target, left_out)

    return _feeds(named, opening, units(), join_pair(source, target))


def _in_language(texts: dict[str, str], wanted: str, other_side: str) -> str | None:
    """Memories that were merged tag some units `de` and some `de-DE`. No region stands in for another."""
    if wanted in texts or wanted != primary(wanted):
        return texts.get(wanted)
    return next((text for tag, text in texts.items() if primary(tag) == wanted and tag != other_side), None)


def xliff_feeds(named: Named, opening: Opening, events: Events) -> list[Feed]:
    languages: list[str | None] = []

    def units() -> Iterator[_Unit]:
        for event, tag, element in events:
            if event == "start" and tag in ("xliff", "file"):
                stated = (element.get("srcLang"), element.get("trgLang"))
                pair = join_pair(*stated) or join_pair(element.get("source-language"), element.get("target-language"))
                if pair and languages and pair != languages[0]:
                    raise InputError(f"{named.file.name} holds both {languages[0]} and {pair}. Give each a file.")
                languages.extend([pair] if pair and not languages else [])
            elif event == "end" and tag in ("trans-unit", "unit"):
                marks = (each.get("translate") for each in chain([element], element.iterancestors()))
                if next(filter(None, marks), "yes") != "no" and element.get("restype") != _GETTEXT_HEADER:
                    parts = (
                        [element] if tag == "trans-unit" else [each for each in element if tag_of(each) == "segment"]
                    )
                    yield from chain.from_iterable(map(_xliff_units, parts))
                release(element)

    rest = units()
    first = list(islice(rest, 1))
    language = languages[0] if languages else None
    (source, target), asked = split_pair(language), primary(split_pair(opening.language)[1])
    if asked and asked == source != target:
        raise InputError(f"{named.file.name} translates {language}, and not into {asked}. Correct -l, or leave it out.")
    return _feeds(named, opening, chain(first, rest), language)


def _xliff_units(element: Element) -> Iterator[_Unit]:
    """XLIFF 1.2 may cut a unit into sentences, with marks that bear the same id on both sides."""
    children = {tag_of(child): child for child in element}
    source, target = children.get("source"), children.get("target")
    sources, targets = _sentences(children.get("seg-source")), _sentences(target)
    if sources and (targets or target is None):
        yield from (_Unit(text, targets.get(mark), element.sourceline) for mark, text in sources.items())
    else:
        original, translation = (None if side is None else text_of(side) for side in (source, target))
        is_new = target is not None and target.get("state") in ("new", "needs-translation")
        yield _Unit(original, translation, element.sourceline, is_new and original == translation)


def _sentences(side: Element | None) -> dict[str, str]:
    marks = side.iter("{*}mrk") if side is not None and len(side) else ()
    return {mark.get("mid"): text_of(mark) for mark in marks if mark.get("mtype") == "seg"}


def _feeds(named: Named, opening: Opening, units: Iterator[_Unit], language: str | None) -> list[Feed]:
    chosen, file = opening.choose(named, [Column(Role.SOURCE), Column(Role.TARGET)]), named.file
    needs_targets = Column(Role.REFERENCE) in chosen.values()

    def runs() -> Iterator[Run]:
        count = 0
        while piece := list(islice(units, _AT_ONCE)):
            for number, unit in enumerate(piece, count + 1):
                if needs_targets and unit.is_untranslated:
                    opening.bad.untranslated(file, number, f"line {unit.line:,}")
            *sides, lines, _ = zip(*piece, strict=True)
            run = [[text or "" for text in sides[at]] for at in chosen]
            for texts in run:
                opening.bad.check(file, count + 1, texts, lines)
            count += len(piece)
            yield run

    return [Feed(file.name, list(chosen.values()), runs(), "unit", language)]

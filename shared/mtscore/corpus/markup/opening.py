"""Opening a corpus's XML and SGML files."""

from itertools import chain

from mtscore.corpus.choices import InputFormat
from mtscore.corpus.feed import Feed
from mtscore.corpus.markup.bitext import tmx_feeds, xliff_feeds
from mtscore.corpus.markup.keyed_sets import KeyedSets
from mtscore.corpus.markup.segment_marks import ROOTS, Context, sgml_segments, xml_segments
from mtscore.corpus.markup.xml_events import read_events
from mtscore.corpus.roles import Named, Opening
from mtscore.errors import InputError


def markup_feeds(named: Named, opening: Opening) -> list[Feed]:
    file, context = named.file, Context(named.file)
    if named.format is InputFormat.SGML:
        segments = sgml_segments(file, context)
    else:
        rest = read_events(file)
        _, root, _ = first = next(rest)
        events = chain([first], rest)
        if root in ("tmx", "xliff"):
            return (tmx_feeds if root == "tmx" else xliff_feeds)(named, opening, events)
        if root not in ROOTS:
            raise InputError(
                f"{file.name} starts with <{root}>. The XML that can be read is WMT's, mteval's, TMX and XLIFF. "
                "If each line is a segment, add --input-format lines."
            )
        segments = xml_segments(events, context)
    if opening.keyed_sets is None:
        opening.keyed_sets = KeyedSets(opening)
    return opening.keyed_sets.add(named, context, segments)

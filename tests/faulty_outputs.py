"""Real outputs, spoiled from some line on in the ways that the input checks look for."""

import random
import re

from mtscore.checks import InputChecks, Kind
from tests.oracles import read_lines

_TO_GREEK = {point: 0x3B1 + point % 17 for point in range(0x41, 0xA000) if chr(point).isalpha()}


def read_set(folder):
    """The source, the references, and each system by name."""
    references = [read_lines(path) for path in sorted(folder.glob("reference*.txt"))]
    systems = {path.stem: read_lines(path) for path in sorted(folder.glob("systems/*.txt"))}
    return read_lines(folder / "source.txt"), references, systems


def findings_for(output, references, source=None, batch_size=None, **options):
    checks, step = InputChecks(["mine"], **options), batch_size or len(output)
    for start in range(0, len(output), step):
        part = slice(start, start + step)
        checks.add([lines[part] for lines in references], [output[part]], [source[part]] if source else [])
    return checks.findings()


def _tokenized(line):
    return " ".join(re.findall(r"[\u4e00-\u9fff]{1,2}|\w+|\S", line))


def _from_there(change):
    return lambda lines, at, *_: lines[:at] + [change(line) for line in lines[at:]]


# Each takes the output, the index where the fault starts, the source and the reference.
FAULTS = {
    "a line dropped": (Kind.SHIFTED, lambda lines, at, *_: [*lines[:at], *lines[at + 1 :], ""]),
    "a line added": (Kind.SHIFTED, lambda lines, at, *_: [*lines[:at], "Translation:", *lines[at:-1]]),
    "ten lines dropped": (Kind.SHIFTED, lambda lines, at, *_: [*lines[:at], *lines[at + 10 :], *lines[:10]]),
    "a line dropped, one added 20 later": (
        Kind.SHIFTED,
        lambda lines, at, *_: [*lines[:at], *lines[at + 1 : at + 21], "", *lines[at + 21 :]],
    ),
    "shuffled": (
        Kind.UNRELATED,
        lambda lines, at, *_: lines[:at] + random.Random(at).sample(lines[at:], len(lines) - at),
    ),
    "another script": (Kind.OTHER_SCRIPT, _from_there(lambda line: line.translate(_TO_GREEK))),
    "the source": (Kind.COPY_OF_SOURCE, lambda lines, at, source, _: lines[:at] + source[at:]),
    "the reference": (Kind.COPY_OF_REFERENCE, lambda lines, at, _, reference: lines[:at] + reference[at:]),
    "tokenized": (Kind.TOKENIZED, _from_there(_tokenized)),
    "blank": (Kind.BLANK, _from_there(lambda _: "")),
}

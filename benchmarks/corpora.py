"""Large corpora made from the WMT22 text."""

import os
import random
import sys
from itertools import islice
from pathlib import Path

from tests.oracles import read_lines


def data_folder():
    if not (folder := os.environ.get("MTSCORE_TEST_DATA")):
        sys.exit("Set MTSCORE_TEST_DATA to the folder of reference material. See docs/development.md.")
    return Path(folder).resolve() / "data"


def _halves(line):
    words = line.split(" ")
    return " ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :])


def recombined(systems, name="wmt22-en-de", seed=0):
    """Endless segments as [reference, output, ...], each the first half of one sentence and the second of another.

    Lengths and scores stay near the real ones. No pair of an output and its reference comes twice.
    """
    folder, chance, seen = data_folder() / name, random.Random(seed), set()
    references, outputs = (
        [[*map(_halves, read_lines(path))] for path in sorted(folder.glob(pattern))]
        for pattern in ("reference*.txt", "systems/*.txt")
    )
    outputs *= 1 + (systems > len(outputs))  # With many more, no segment would have distinct outputs.
    while True:
        first, second = chance.randrange(len(references[0])), chance.randrange(len(references[0]))
        heads, tails = ([chance.choice(references), *chance.sample(outputs, systems)] for _ in range(2))
        reference, *said = (f"{a[first][0]} {b[second][1]}".strip() for a, b in zip(heads, tails, strict=True))
        pairs = {hash((reference, output)) for output in said}
        if len(pairs) == systems and seen.isdisjoint(pairs):
            seen |= pairs
            yield [reference, *said]


def write_corpus(folder, segments, systems):
    """Write a recombined corpus, and return the arguments of `mtscore score` for it."""
    paths = [folder / f"{segments}x{systems}-{name}.txt" for name in ["reference", *range(systems)]]
    if not paths[-1].exists():
        files = [path.open("w", encoding="utf-8") for path in paths]
        for lines in islice(recombined(systems), segments):
            for file, line in zip(files, lines, strict=True):
                file.write(line + "\n")
        for file in files:
            file.close()
    return ["-r", *map(str, paths)]

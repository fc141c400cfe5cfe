"""Text that the kernels were not tuned on. Each builder takes a number of segments, and repeats its text to fill it."""

import random
from itertools import cycle, islice, permutations
from typing import NamedTuple

from benchmarks.corpora import data_folder
from tests.oracles import read_lines


class Corpus(NamedTuple):
    references: list[list[str]]
    systems: dict[str, list[str]]
    language: str

    def write(self, folder):
        """Write a file for each column, and return the paths of the references and of the systems."""
        folder.mkdir(parents=True, exist_ok=True)
        references = {f"reference-{at}": lines for at, lines in enumerate(self.references)}
        for name, lines in (references | self.systems).items():
            (folder / f"{name}.txt").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return tuple([folder / f"{name}.txt" for name in names] for names in (references, self.systems))


def _test_set(name, segments, references=1):
    """The first system's segments, then the next system's, and so on. Other systems stand in for missing references."""
    folder = data_folder() / name
    given, outputs = ([*map(read_lines, sorted(folder.glob(each)))] for each in ("reference*.txt", "systems/*.txt"))
    while len(given) < references:
        given.append(outputs.pop())
    columns = [*given[:references], [line for lines in outputs for line in lines]]
    *expected, said = (list(islice(cycle(lines), segments)) for lines in columns)
    return Corpus(expected, {"system": said}, name.partition("-")[2])


def _rewritten(corpus, rewrite):
    """With `rewrite` applied to each column."""
    systems = {name: rewrite(lines) for name, lines in corpus.systems.items()}
    return Corpus([*map(rewrite, corpus.references)], systems, corpus.language)


def sentences(segments=2037):
    return _test_set("wmt22-en-de", segments)


def paragraphs(segments=997):
    return _test_set("wmt24-en-cs", segments)


def chinese(segments=997):
    return _test_set("wmt24-en-zh", segments)


def russian(segments=2037):
    return _test_set("wmt22-en-ru", segments)


def four_references(segments=1984):
    return _test_set("wmt22-de-en", segments, references=4)


def hundred_systems(segments=200):
    """Each says the first half of one real system's sentence, and the second half of another's."""
    folder = data_folder() / "ted-en-de"
    real = [[line.split() for line in read_lines(path)] for path in sorted(folder.glob("systems/*.txt"))]
    systems = {
        f"system-{at}": [" ".join(a[: len(a) // 2] + b[len(b) // 2 :]) for a, b in zip(*pair, strict=True)]
        for at, pair in enumerate(islice(permutations(real, 2), 100))
    }
    corpus = Corpus([read_lines(folder / "reference.txt")], systems, "en-de")
    return _rewritten(corpus, lambda lines: list(islice(cycle(lines), segments)))


def one_word(segments=20_000):
    return _rewritten(sentences(segments), lambda lines: [max(line.split() or ["-"], key=len) for line in lines])


def transcripts(segments=4, words=10_000):
    """Consecutive sentences run together, about `words` to a line."""
    step = words * 2 // 33  # A sentence has 16.5 words.

    def joined(lines):
        return [" ".join(lines[start : start + step]) for start in range(0, len(lines), step)]

    return _rewritten(sentences(segments * step), joined)


def runaway(segments=200):
    """Each output gets stuck halfway, and repeats its last few words until it has some 500."""
    corpus, chance = sentences(segments), random.Random(0)

    def stuck(line):
        words = line.split()[: len(line.split()) // 2 + 1]
        return " ".join(islice([*words, *words[-chance.randint(1, 4) :] * 500], 500))

    return corpus._replace(systems={"system": [*map(stuck, corpus.systems["system"])]})


HARD_TEXT = {
    "sentences": sentences,
    "paragraphs": paragraphs,
    "Chinese paragraphs": chinese,
    "Russian": russian,
    "four references": four_references,
    "100 systems": hundred_systems,
    "one-word segments": one_word,
    "10,000-word transcripts": transcripts,
    "runaway repetition": runaway,
}

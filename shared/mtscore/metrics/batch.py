"""A run of segments with every reference and system, in each form that a metric may ask for."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtscore.jit import kernel
from mtscore.metrics.arrays import Integers, Sequences, Symbols
from mtscore.metrics.bounds import in_succession, longest_run
from mtscore.metrics.lazy import lazy
from mtscore.metrics.options import Normalization, Options
from mtscore.metrics.text.text import Text, Trait
from mtscore.metrics.text.tokenizers import tokenize
from mtscore.metrics.text.tokens import Tokens
from mtscore.metrics.text.vocabulary import Vocabulary

Splitting = Callable[[Text], Tokens]

# Once glibc has freed a block this large, it keeps smaller ones for reuse. Otherwise it would hand each batch's arrays
# back to the system, and the page faults of getting them again take up to half of a batch's time.
np.empty(30 << 20, np.uint8)


class ReferenceCounts(NamedTuple):
    """How often n-grams occur in the references of the whole corpus, which NIST needs."""

    counts: Symbols
    """For each reference token of a batch, in order, the counts of the five n-grams that start there."""
    tokens: int
    """The length of all references together."""


@kernel
def _list_pairs(hypotheses: Integers, references: Integers, pairs: Integers) -> None:
    pair = 0
    for segment in range(len(hypotheses)):
        for hypothesis in hypotheses[segment]:
            for reference in references[segment]:
                pairs[pair, 0], pairs[pair, 1] = hypothesis, reference
                pair += 1


class Batch:
    """Lines are laid out segment by segment: its references, then its hypotheses. Each form is made once."""

    def __init__(
        self, text: Text, references: int, systems: int, options: Options, counts: ReferenceCounts | None = None
    ) -> None:
        self.options, self.reference_counts = options, counts
        self.longest_line = longest_run(text.bounds)
        text, composed = text.composed() if options.normalize is Normalization.NFC else (text, [])
        self.text = text.lowered if options.lowercase else text
        self._lines_per_segment = references + systems
        lines = np.arange(len(text.bounds) - 1).reshape(-1, self._lines_per_segment)
        self._composed = {line // self._lines_per_segment for line in composed}
        self._indexed: dict[Splitting | None, tuple[Vocabulary, Sequences]] = {}
        self.hypotheses: Integers = lines[:, references:].copy()
        """The line of each segment and system."""
        self.given_references: Integers = lines[:, :references].copy()
        """The line of each segment and reference, blank or not."""

    @staticmethod
    def of(
        references: Sequence[Sequence[str]],
        systems: Sequence[Sequence[str]],
        options: Options,
        counts: ReferenceCounts | None = None,
    ) -> "Batch":
        columns = [*references, *systems]
        interleaved = [""] * (len(columns) * len(columns[0]))
        for index, column in enumerate(columns):
            interleaved[index :: len(columns)] = column
        return Batch(Text.of(interleaved), len(references), len(systems), options, counts)

    @property
    def composed_segments(self) -> int:
        """How many NFC changed."""
        return len(self._composed)

    @lazy
    def _present(self) -> NDArray[np.bool_]:
        return self.text.has(Trait.VISIBLE)[self.given_references].astype(bool)

    @lazy
    def references(self) -> Integers:
        """The line of each segment and reference. A blank one is absent, and repeats the first that is not."""
        if self.given_references.shape[1] == 1:
            return self.given_references
        first_present = self.given_references[:, :1] + self._present.argmax(axis=1, keepdims=True)
        return np.where(self._present, self.given_references, first_present)

    def mean_reference_length(self, sequences: Sequences) -> NDArray[np.float64]:
        """Per segment, over the references that are present; shaped to broadcast over systems."""
        if self.given_references.shape[1] == 1:
            return sequences.lengths[self.given_references].astype(np.float64)
        total = sequences.lengths[self.given_references].sum(axis=1, keepdims=True)
        mean: NDArray[np.float64] = total / np.maximum(self._present.sum(axis=1, keepdims=True), 1)
        return mean

    @lazy
    def pairs(self) -> Integers:
        """The two lines of every segment, system and reference, as rows."""
        pairs = np.empty((self.hypotheses.size * self.references.shape[1], 2), np.int64)
        _list_pairs(self.hypotheses, self.references, pairs)
        return pairs

    def by_reference(self, per_pair: Integers) -> Integers:
        """Shape a value for each of `pairs` as (segments, systems, references)."""
        return per_pair.reshape(*self.hypotheses.shape, -1)

    def pair_lengths(self, sequences: Sequences) -> tuple[Integers, Integers]:
        """The hypothesis and reference lengths, each as (segments, systems, references)."""
        lengths = sequences.lengths.take(self.pairs)
        return self.by_reference(lengths[:, 0]), self.by_reference(lengths[:, 1])

    @lazy
    def tokens(self) -> Tokens:
        return tokenize(self.text, self.options.tokenize)

    @lazy
    def words(self) -> Sequences:
        """Numbered so that they compare across segments."""
        return self.tokens.numbered()

    @lazy
    def segment_words(self) -> Sequences:
        """Numbered so that they compare within a segment, which is quicker, and all that a metric needs."""
        return self.tokens.numbered(self._lines_per_segment)

    @lazy
    def characters(self) -> Sequences:
        """Without white space."""
        return self.text.characters(inner_spaces=False)

    def words_by(self, splitting: Splitting) -> Sequences:
        """For a metric with a tokenizer of its own."""
        return splitting(self.text).numbered(self._lines_per_segment)

    def words_followed_by(self, more: Tokens, splitting: Splitting | None = None) -> Sequences:
        """Its own words, which it indexes once, and then more. Those that it lacks share a number."""
        if splitting not in self._indexed:
            tokens = splitting(self.text) if splitting else tokenize(self.text, self.options.tokenize)
            self._indexed[splitting] = (vocabulary := Vocabulary()), vocabulary.number(tokens, adding=True)
        vocabulary, words = self._indexed[splitting]
        return in_succession(words, vocabulary.number(more, adding=False))


class ContinuedBatch(Batch):
    """A batch of references alone, which is kept, and then systems' lines. Only these are worked on anew.

    Its words serve to compare a hypothesis with a reference, and not with another hypothesis.
    """

    def __init__(self, kept: Batch, systems: Sequence[Sequence[str]]) -> None:
        self._kept, self._added = kept, Batch.of([], systems, kept.options)
        self.options, self.reference_counts = kept.options, kept.reference_counts
        self.longest_line, self._composed = self._added.longest_line, kept._composed | self._added._composed
        self.given_references = kept.given_references
        self.hypotheses = self._added.hypotheses + kept.given_references.size

    @lazy
    def text(self) -> Text:
        kept, added = (Sequences(each.text.points, each.text.bounds) for each in (self._kept, self._added))
        return Text(*in_succession(kept, added))

    @lazy
    def _present(self) -> NDArray[np.bool_]:
        return self._kept._present

    @lazy
    def segment_words(self) -> Sequences:
        return self._kept.words_followed_by(self._added.tokens)

    @lazy
    def characters(self) -> Sequences:
        return in_succession(self._kept.characters, self._added.characters)

    def words_by(self, splitting: Splitting) -> Sequences:
        return self._kept.words_followed_by(splitting(self._added.text), splitting)

"""The metrics as plainly as they can be written, to check the kernels against. All take lists of tokens."""

import math
from collections import Counter


def ngrams(tokens, order):
    return Counter(tuple(tokens[at : at + order]) for at in range(len(tokens) - order + 1))


def present(references):
    """A segment's references, without the blank ones unless all are."""
    return [text for text in references if text.strip()] or [references[0]]


def shared_words(hypothesis, reference):
    return (Counter(hypothesis) & Counter(reference)).total()


def per_edits(hypothesis, reference):
    return max(len(hypothesis), len(reference)) - shared_words(hypothesis, reference)


def cder_edits(hypothesis, reference):
    column = [0] + [1] * len(hypothesis)
    for token in reference:
        edited = [column[0] + 1]
        for at, said in enumerate(hypothesis, 1):
            edited.append(min(column[at - 1] + (said != token), column[at] + 1, edited[-1] + 1))
        after_jump = min(edited) + 1
        column = [min(cost, after_jump) for cost in edited]
    return column[-1]


def nearest(edits, hypothesis, references):
    """The edits to the nearest reference and its length; the longer wins a tie."""
    best = min(references, key=lambda reference: (edits(hypothesis, reference), -len(reference)))
    return edits(hypothesis, best), len(best)


def rate(edits, length):
    return 100 * edits / length if length else 100.0 * bool(edits)


def nist(hypotheses, references):
    """The corpus score and the segment scores. `references` holds a list of references for each segment."""
    counts = Counter()
    for reference in (reference for segment in references for reference in segment):
        counts[()] += len(reference)
        for order in range(1, 6):
            counts.update(ngrams(reference, order))

    def score(segments):
        total = 0.0
        for order in range(1, 6):
            information, said = 0.0, 0
            for hypothesis, alternatives in segments:
                allowed = Counter()
                for reference in alternatives:
                    allowed |= ngrams(reference, order)
                for gram, times in (ngrams(hypothesis, order) & allowed).items():
                    information += times * math.log2(counts[gram[:-1]] / counts[gram])
                said += ngrams(hypothesis, order).total()
            total += information / max(said, 1)
        length = sum(len(hypothesis) for hypothesis, _ in segments)
        expected = sum(sum(map(len, alternatives)) / len(alternatives) for _, alternatives in segments)
        if 0 < length < expected:
            total *= math.exp(-math.log(2) / math.log(1.5) ** 2 * math.log(length / expected) ** 2)
        return total

    segments = list(zip(hypotheses, references, strict=True))
    return score(segments), [score([segment]) for segment in segments]

"""Edit counts beside jiwer's, and beside sacreBLEU's own search for TER."""

import random

import jiwer
import pytest
from sacrebleu.metrics import lib_ter

from mtscore.metrics.batch import Batch
from mtscore.metrics.edits import count_edits
from mtscore.metrics.options import Options
from mtscore.metrics.registry import METRICS, measure
from tests.corpora import Corpus
from tests.oracles import read_lines

KINDS = ("insertions", "deletions", "substitutions")
PLAIN = Options.choose(tokenize="none", normalize="none")


def counted(metric, references, hypotheses, kinds=KINDS):
    columns = count_edits(Batch.of([references], [hypotheses], PLAIN), [metric])
    return list(zip(*(columns[f"{metric}_{kind}"][:, 0].tolist() for kind in kinds), strict=True))


@pytest.fixture(scope="module")
def pairs(data):
    """Real sentences, then lines of three different words, in which equally short alignments abound."""
    chance = random.Random(0)

    def lines(name):
        real = [" ".join(line.split()) for line in read_lines(data / "wmt22-en-de" / name)[:200]]
        return real + [" ".join(chance.choices("abc", k=chance.randint(1, n))) for n in [10] * 300 + [80] * 4]

    return lines("reference-A.txt"), lines("systems/Online-A.txt")


@pytest.mark.parametrize(("metric", "process"), [("wer", jiwer.process_words), ("cer", jiwer.process_characters)])
def test_the_counts_are_jiwers(pairs, metric, process):
    expected = [tuple(getattr(process(*pair), kind) for kind in KINDS) for pair in zip(*pairs, strict=True)]
    assert counted(metric, *pairs) == expected


def test_ters_counts_are_those_of_sacrebleus_last_alignment(pairs, monkeypatch):
    rounds, shift = [], lib_ter._shift
    monkeypatch.setattr(lib_ter, "_shift", lambda words, *rest: rounds.append(words) or shift(words, *rest))
    expected = []
    for reference, hypothesis in zip(*pairs, strict=True):
        rounds.clear()
        words = reference.lower().split()
        edits, _ = lib_ter.translation_edit_rate(hypothesis.lower().split(), words)
        # Its trace turns the hypothesis into the reference, so it deletes what the hypothesis inserted.
        distance, trace = lib_ter.BeamEditDistance(words)(rounds[-1])
        assert edits == distance + len(rounds) - 1
        expected.append((*map(trace.count, "dis"), len(rounds) - 1))
    assert counted("ter", *pairs, (*KINDS, "shifts")) == expected
    assert sum(row[3] for row in expected) > 100


def test_an_insertion_is_a_word_that_only_the_hypothesis_has():
    references, hypotheses = ["a b", "a b", "", "a b", "", "a b c d"], ["a x b", "a", "x y", "", "", "c d a b"]
    expected = [(1, 0, 0, 0), (0, 1, 0, 0), (2, 0, 0, 0), (0, 2, 0, 0), (0, 0, 0, 0), (0, 0, 0, 1)]
    assert counted("ter", references, hypotheses, (*KINDS, "shifts")) == expected
    assert counted("wer", references, hypotheses)[:5] == [row[:3] for row in expected[:5]]


@pytest.mark.parametrize("script", ["spaced", "chinese", "unspaced"])
def test_with_several_references_the_counts_add_up_to_the_scored_edits(script):
    corpus, names = Corpus(40, longest=12), ["ter", "wer", "cer"]
    batch = Batch.of(corpus.references, list(corpus.systems.values()), Options.choose(script))
    columns = count_edits(batch, names)
    assert min(counts.min() for counts in columns.values()) == 0
    for name, statistics in measure(batch, [METRICS[name] for name in names]).items():
        assert (sum(counts for key, counts in columns.items() if key.startswith(name)) == statistics[..., 0]).all()

"""`mtscore.score` beside its peers, in CPU time per pair, tokenizing included.

Each round scores text that no earlier round has seen, so that no cache helps. The median round counts.
"""

import logging
import statistics
import time
from importlib.util import find_spec
from itertools import islice

import bleuscore
import fastchrf
import jiwer
import sacrebleu
import werx
from nltk.translate.nist_score import corpus_nist

import mtscore
from benchmarks import report
from benchmarks.corpora import recombined

ROUNDS, OUR_PAIRS, PEER_PAIRS = 7, 50_000, 2_000


def _nltk_nist(said, expected):
    tokenize = sacrebleu.BLEU().tokenizer
    return corpus_nist([[tokenize(line).split()] for line in expected], [tokenize(line).split() for line in said])


def _wrapped(lines):
    return [[line] for line in lines]


# For each metric: our options, then each peer's call, and the ratios that we must reach and aim for.
CONTESTS = {
    "bleu": ({}, {
        "sacreBLEU": (lambda said, expected: sacrebleu.corpus_bleu(said, [expected]), 60, 100),
        "bleuscore": (lambda said, expected: bleuscore.compute(_wrapped(expected), said), 2, None),
    }),
    "chrf": ({}, {
        "sacreBLEU": (lambda said, expected: sacrebleu.corpus_chrf(said, [expected]), 60, 120),
        "fastchrf": (lambda said, expected: fastchrf.pairwise_chrf(_wrapped(said), _wrapped(expected)), 2, None),
    }),
    "ter": ({}, {"sacreBLEU": (lambda said, expected: sacrebleu.corpus_ter(said, [expected]), 60, 120)}),
    "wer": ({"tokenize": "none"}, {
        "jiwer": (lambda said, expected: jiwer.wer(expected, said), 2, None),
        "werx": (lambda said, expected: werx.wer(expected, said), 1.3, 2),
    }),
    "nist": ({}, {"NLTK": (_nltk_nist, 20, 50)}),
}  # fmt: skip

if find_spec("sacrebleu_mojo"):
    import sacrebleu_mojo as mojo

    CONTESTS["bleu"][1]["sacrebleu-mojo"] = (lambda said, expected: mojo.corpus_bleu(said, [expected]), 2, None)
    CONTESTS["chrf"][1]["sacrebleu-mojo"] = (lambda said, expected: mojo.corpus_chrf(said, [expected]), 2, None)


def _microseconds(score, segments, pairs):
    expected, said = map(list, zip(*islice(segments, pairs), strict=True))
    start = time.process_time()
    score(said, expected)
    return (time.process_time() - start) / pairs * 1e6


def main():
    logging.getLogger("sacrebleu").setLevel(logging.ERROR)
    report.heading("In memory, CPU µs a pair")
    if not find_spec("sacrebleu_mojo"):
        print("sacrebleu-mojo is not installed; it needs Python 3.12.")
    for metric, (options, peers) in CONTESTS.items():
        segments, ours, theirs = recombined(1), [], {peer: [] for peer in peers}

        def score(said, expected, metric=metric, options=options):
            return mtscore.score(said, expected, [metric], **options)

        _microseconds(score, segments, 10)
        for _ in range(ROUNDS):
            ours.append(_microseconds(score, segments, OUR_PAIRS))
            for peer, (call, *_targets) in peers.items():
                theirs[peer].append(_microseconds(call, segments, OUR_PAIRS if peer == "werx" else PEER_PAIRS))
        for peer, (_, must, aim) in peers.items():
            us, them = statistics.median(ours), statistics.median(theirs[peer])
            report.line(f"{metric} beside {peer}", f"{us:.2f} against {them:.1f}", them / us, must, aim)


if __name__ == "__main__":
    main()

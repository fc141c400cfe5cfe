"""Every public function beside its fastest peer, as the rows of a Markdown table.

Times are CPU time, of all threads, for a warm call. A slow peer is timed on a sample of the segments, and its time is
scaled by their share of the text, and marked ≈. Peers' caches are emptied before each round.
"""

import argparse
import gc
import logging
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import bleuscore
import fastchrf
import jiwer
import numpy as np
import werx
from nltk.translate.nist_score import corpus_nist
from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.significance import PairedTest
from sacrebleu.tokenizers import tokenizer_13a, tokenizer_re, tokenizer_ter, tokenizer_zh

import mtscore
from benchmarks import hard_text, report
from benchmarks.corpora import data_folder
from benchmarks.hard_text import HARD_TEXT
from tests.oracles import read_lines
from tests.site import Site

ROUNDS, ENOUGH_SECONDS = 5, 0.15
LARGE, SINGLE_CALLS = 100_000, 200
_CACHING = [
    tokenizer_13a.Tokenizer13a,
    tokenizer_re.TokenizerRegexp,
    tokenizer_ter.TercomTokenizer,
    tokenizer_zh.TokenizerZh,
]


class Row(NamedTuple):
    interface: str
    given: str
    prepare: Callable
    """Returns our call and, by name, each peer's call with the factor that scales its time."""
    calls: int = 1


@cache
def _sacrebleu(metric, chinese):
    if metric == "bleu":
        return BLEU(tokenize="zh" if chinese else "13a", force=True)
    return TER(normalized=chinese, asian_support=chinese) if metric == "ter" else CHRF(word_order=metric.count("+"))


def _peers(metric, said, references, language):
    """Each peer that computes this metric on such text, with its arguments already in the shape that it takes."""
    chinese, by_segment = language.endswith("zh"), [list(each) for each in zip(*references, strict=True)]
    peers = {}
    if metric in ("bleu", "chrf", "chrf++", "ter"):
        peers["sacreBLEU"] = partial(_sacrebleu(metric, chinese).corpus_score, said, references)
    if metric == "bleu" and not chinese:
        peers["bleuscore"] = partial(bleuscore.compute, by_segment, said)
    if metric == "chrf":
        peers["fastchrf"] = partial(fastchrf.pairwise_chrf, [[line] for line in said], by_segment)
    if metric == "nist" and max(len(line.split()) for line in said) >= 5:  # NLTK divides by zero otherwise.
        tokenize = _sacrebleu("bleu", chinese).tokenizer
        peers["NLTK"] = lambda: corpus_nist(
            [[tokenize(line).split() for line in each] for each in by_segment],
            [tokenize(line).split() for line in said],
        )
    if metric == "wer":
        peers["jiwer"] = lambda: [jiwer.wer(lines, said) for lines in references]
        peers["werx"] = lambda: [werx.wer(lines, said) for lines in references]
    if metric == "cer":
        peers["jiwer"] = lambda: [jiwer.cer(lines, said) for lines in references]
        peers["RapidFuzz"] = lambda: [sum(map(Levenshtein.distance, lines, said)) for lines in references]
    return peers


def _options(metric, corpus):
    """The peers' WER splits at spaces."""
    return {"language": corpus.language} | ({"tokenize": "none"} if metric == "wer" else {})


def _characters(columns):
    return sum(len(line) + 10 for lines in columns for line in lines)


def _sampled_peers(metric, corpus):
    said, peers = next(iter(corpus.systems.values())), {}
    whole = _characters([said, *corpus.references])
    for name in _peers(metric, said[:500], [lines[:500] for lines in corpus.references], corpus.language):
        budget = {"werx": 5e6, "RapidFuzz": 5e6}.get(
            name, 6e4 if metric != "ter" else 5e3 if corpus.language.endswith("zh") else 2e5
        )
        count = int(len(said) * budget / whole) + 1
        if metric == "ter" and whole / len(said) > 1e4:
            continue  # It takes minutes for one transcript.
        step = max(len(said) // count, 1)
        first, *references = sample = [lines[step // 2 :: step] for lines in (said, *corpus.references)]
        scale = len(corpus.systems) * whole / _characters(sample)
        peers[name] = _peers(metric, first, references, corpus.language)[name], scale
    return peers


def _scoring(metric, build):
    corpus = build()
    ours = partial(mtscore.score_systems, corpus.systems, corpus.references, metric, **_options(metric, corpus))
    if len(corpus.systems) == 1:
        ours = partial(mtscore.score, *corpus.systems.values(), *ours.args[1:], **ours.keywords)
    return ours, _sampled_peers(metric, corpus)


def _indexed(metric, build):
    corpus = build()
    scorer = mtscore.Scorer(corpus.references, metric, **_options(metric, corpus))
    return partial(scorer.score_systems, corpus.systems), _sampled_peers(metric, corpus)


def _one_by_one(metric):
    corpus = hard_text.sentences(2 * SINGLE_CALLS)
    pairs = zip(corpus.systems["system"], corpus.references[0], strict=True)
    pairs = [([said], [expected]) for said, expected in pairs if len(said.split()) >= 5][:SINGLE_CALLS]
    score = partial(mtscore.score, metrics=metric, **_options(metric, corpus))
    calls = [_peers(metric, said, [expected], corpus.language) for said, expected in pairs]
    peers = {name: (lambda name=name: [each[name]() for each in calls], 1) for name in calls[0]}
    return lambda: [score(*pair) for pair in pairs], peers


def _comparing(segments):
    corpus = hard_text.hundred_systems(segments)
    systems = dict(list(corpus.systems.items())[::25])
    ours = partial(
        mtscore.compare, systems, corpus.references, "bleu,chrf", baseline="system-0", test="bootstrap", samples=1000
    )
    named, references = [(name, lines[:100]) for name, lines in systems.items()], [corpus.references[0][:100]]

    def theirs():
        metrics = {"bleu": BLEU(references=references), "chrf": CHRF(references=references)}
        return PairedTest(named, metrics, None, test_type="bs", n_samples=1000)()

    return ours, {"sacreBLEU": (theirs, segments / 100)}


def _analyzing(segments):
    corpus = hard_text.sentences(segments)
    return partial(mtscore.analyze, mtscore.score(corpus.systems["system"], corpus.references).segments), {}


def _rated(segments):
    folder = data_folder() / "ted-en-de"
    systems = {path.stem: read_lines(path) for path in sorted(folder.glob("systems/*.txt"))}
    results = mtscore.score_systems(systems, read_lines(folder / "reference.txt"), "bleu,nist,wer")
    human = np.full((len(systems["Nemo"]), len(systems)), np.nan)
    for segment, system, score in (line.split("\t") for line in read_lines(folder / "judgments.tsv")[1:]):
        human[int(segment) - 1, [*systems].index(system)] = float(score)
    rows, chance = np.arange(segments) % len(human), np.random.default_rng(0)
    scores = {name: np.stack([each.segments[name] for each in results.values()], 1) for name in ("bleu", "nist", "wer")}
    # Copies of a segment would merge into one inequality, so each is a little different.
    return mtscore.RatedSet(
        human[rows],
        {name: values[rows] * chance.uniform(0.98, 1, human[rows].shape) for name, values in scores.items()},
    )


def _fitting(function, segments):
    rated = _rated(segments)
    return partial(function, rated, [*rated.scores]) if function is mtscore.fit else partial(function, rated), {}


@cache
def _store(folder, segments):
    site = Site(folder / str(segments))
    references, systems = hard_text.sentences(segments).write(site.folder)
    site.run("score", "-r", *references, *systems, "--db", site.folder / "jobs.sqlite")
    return site.folder / "jobs.sqlite"


def _reading(read, folder, segments):
    return partial(read, _store(folder, segments)), {}


def _rows(folder):
    texts = {name: cache(build) for name, build in HARD_TEXT.items()}
    large = cache(partial(hard_text.sentences, LARGE))
    for metric in ("bleu", "chrf", "ter", "nist", "wer", "cer"):
        for name, build in {**texts, f"{LARGE:,} sentences": large}.items():
            function = "score_systems" if name == "100 systems" else "score"
            if (metric, name) != ("wer", "Chinese paragraphs"):  # The peers' words are between spaces.
                yield Row(f"`{function}`, {metric}", name, partial(_scoring, metric, build))
        yield Row(f"`score`, {metric}", "one sentence a call", partial(_one_by_one, metric), SINGLE_CALLS)
        yield Row(f"`Scorer`, {metric}", "sentences", partial(_indexed, metric, texts["sentences"]))
    for metric in ("cer", "cder"):
        yield Row(
            f"`score`, {metric}",
            "one 25,000-word pair",
            partial(_scoring, metric, partial(hard_text.transcripts, 1, 25_000)),
        )
    for metric in ("chrf++", None):
        for name, build in {"sentences": texts["sentences"], f"{LARGE:,} sentences": large}.items():
            yield Row(f"`score`, {metric or 'all fourteen'}", name, partial(_scoring, metric, build))
    for segments in (500, 5_000):
        yield Row("`compare`, bleu and chrf", f"4 systems × {segments:,}", partial(_comparing, segments))
        for function in (mtscore.fit, mtscore.evaluate):
            yield Row(
                f"`{function.__name__}`, 3 metrics", f"13 systems × {segments:,}", partial(_fitting, function, segments)
            )
    readers = {
        "`list_jobs`": mtscore.list_jobs,
        "`read_job`": lambda db: mtscore.read_job(db=db),
        "`read_job`, `segment_frame`": lambda db: mtscore.read_job(db=db).segment_frame(),
    }
    for segments in (2037, LARGE):
        yield Row("`analyze`", f"{segments:,} sentences", partial(_analyzing, segments))
        for name, read in readers.items():
            yield Row(name, f"a job of {segments:,} sentences", partial(_reading, read, folder, segments))


def _seconds(call):
    times = []
    while len(times) < ROUNDS and sum(times) < ENOUGH_SECONDS:
        for tokenizer in _CACHING:
            tokenizer.__call__.cache_clear()
        gc.disable()  # A collection of all the text held here takes longer than most calls.
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
        gc.enable()
    return statistics.median(times)


def _shown(seconds):
    value, unit = next(
        (seconds / size, unit) for size, unit in ((1, "s"), (1e-3, "ms"), (1e-6, "µs")) if seconds >= size
    )
    return f"{value:.{0 if value >= 10 else 1}f} {unit}"


def _measure(row):
    ours, peers = row.prepare()
    ours()
    us = _seconds(ours) / row.calls
    times = {name: _seconds(call) * scale / row.calls for name, (call, scale) in peers.items()}
    cells = ["", "", ""]
    if times:
        fastest = min(times, key=times.get)
        ratio = times[fastest] / us
        cells = [
            fastest,
            "≈ " * (peers[fastest][1] != 1) + _shown(times[fastest]),
            f"{ratio:,.{0 if ratio >= 10 else 1 if ratio >= 1 else 2}f}×",
        ]
    return [row.interface, row.given, _shown(us), *cells]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="a pattern for the rows to run, such as 'bleu.*Russian'")
    only = parser.parse_args().only
    logging.getLogger("sacrebleu").setLevel(logging.ERROR)
    report.heading("The Python interface, CPU time a call")
    print("| Interface | Input | mtscore | Fastest peer | Peer's time | Ratio |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for row in _rows(Path(folder)):
            if re.search(only, f"{row.interface} {row.given}"):
                print("|", " | ".join(_measure(row)), "|", flush=True)


if __name__ == "__main__":
    main()

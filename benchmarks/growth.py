"""How each metric's CPU time and memory grow with ten times the segments, and with segments ten times as long.

Memory is the peak that a call allocates, without the caller's own text.
"""

import time
import tracemalloc

import mtscore
from benchmarks import hard_text, report

METRICS = ["bleu", "chrf", "chrf++", "ter", "nist", "wer", "cer", "cder", "per", "consensus"]


def _cost(metric, corpus):
    systems = corpus.systems | ({"other": corpus.references[0]} if metric == "consensus" else {})

    def seconds():
        start = time.process_time()
        mtscore.score_systems(systems, corpus.references, metric, language=corpus.language)
        return time.process_time() - start

    least = min(seconds() for _ in range(3))
    tracemalloc.start()
    seconds()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return least * 1e3, peak / 1e6


def main():
    steps = {
        "10,000 to 100,000 sentences": [hard_text.sentences(segments) for segments in (10_000, 100_000)],
        "4 lines of 1,000 to 10,000 words": [hard_text.transcripts(4, words) for words in (1_000, 10_000)],
    }
    report.heading("Growth at ten times the size")
    print("| Metric |", " | ".join(f"{name}: ms | MB" for name in steps), "|\n|---|---|---|---|---|")
    for metric in METRICS:
        cells = []
        for small, large in steps.values():
            for before, after in zip(_cost(metric, small), _cost(metric, large), strict=True):
                cells.append(f"{before:.1f} to {after:.1f} ({after / before:.1f}×)")
        print(f"| {metric} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()

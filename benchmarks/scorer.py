"""What indexing the references saves when a test set is scored again and again."""

import time

import mtscore
from benchmarks import report
from benchmarks.corpora import data_folder
from tests.faulty_outputs import read_set

ROUNDS = 5


def main():
    report.heading("WMT22 English-German, CPU ms a call: mtscore.score, then Scorer.score")
    _, references, systems = read_set(data_folder() / "wmt22-en-de")
    for given in (references[:1], references):
        for metrics in ("bleu", "chrf", "ter", "nist", "wer", None):
            scorer, plain, indexed = mtscore.Scorer(given, metrics), [], []
            for output in [*systems.values()] * ROUNDS:
                start = time.process_time()
                mtscore.score(output, given, metrics)
                middle = time.process_time()
                scorer.score(output)
                plain.append(middle - start)
                indexed.append(time.process_time() - middle)
            before, after = (sorted(times)[len(times) // 2] * 1e3 for times in (plain, indexed))
            report.line(f"{metrics or 'all fourteen'}, {len(given)} ref.", f"{before:.1f}, {after:.1f}", before / after)


if __name__ == "__main__":
    main()

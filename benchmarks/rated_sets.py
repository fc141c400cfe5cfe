"""Whether combining helps on the public test sets that have human ratings."""

import random
import tempfile
from pathlib import Path

from benchmarks import report
from benchmarks.corpora import data_folder
from tests.site import Site

SETS = ["ted-en-de", "wmt24-en-cs", "wmt24-en-zh"]
COMBINATIONS = ["bleu,nist,wer", "chrf,nist,consensus"]


def score_rated_set(site, name, metrics, copies=1):
    """Make a judged job of the set's name. In each further copy, every output lacks one character."""
    folder, chance = data_folder() / name, random.Random(0)

    def lines(path):
        return path.read_bytes().decode().removesuffix("\n").split("\n")

    def varied(line):
        at = chance.randrange(len(line) + 1)
        return line[:at] + line[at + 1 :]

    reference = lines(next(folder.glob("reference*.txt")))
    systems = [
        site.write(path.name, [*lines(path), *map(varied, lines(path) * (copies - 1))])
        for path in sorted(folder.glob("systems/*.txt"))
    ]
    documents = site.write("documents.txt", lines(folder / "documents.txt") * copies)
    arguments = ["-r", site.write("reference.txt", reference * copies), "--documents", documents, *systems]
    site.run("score", *arguments, "-m", ",".join(metrics), "--name", name)
    header, *ratings = lines(folder / "judgments.tsv")
    rows = [
        f"{int(segment) + copy * len(reference)}\t{rest}"
        for copy in range(copies)
        for segment, rest in (rating.split("\t", 1) for rating in ratings)
    ]
    site.run("judge", name, site.write("judgments.tsv", [header, *rows]))


def main():
    report.heading("Held-out pairwise accuracy: combined, best single, interval of the difference")
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder))
        for name in SETS:
            score_rated_set(site, name, COMBINATIONS)
            for metrics in COMBINATIONS:
                held = site.json("fit", name, "-m", metrics)["heldout"]
                low, high = held["interval"]
                figures = f"{held['accuracy']:.3f}  {held['best_single']:.3f}  {low:+.3f} to {high:+.3f}"
                report.line(f"{name} {metrics}", figures)
            methods = {method["name"]: method for method in site.json("evaluate", name)["methods"]}
            report.line(f"{name} chrf alone", f"{methods['chrf']['pairwise_accuracy']:.3f}")


if __name__ == "__main__":
    main()

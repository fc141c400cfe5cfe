"""`mtscore export` beside the time that scoring the same million pairs takes."""

import argparse
import shutil
import tempfile
from pathlib import Path

from benchmarks import report
from benchmarks.command import timed
from benchmarks.corpora import write_corpus
from tests.servers import MTSCORE
from tests.site import Site

PAIRS, WORKBOOK_PAIRS = 1_000_000, 10_000
WITH_A_TARGET = ["a.parquet", "a.tsv", "a.parquet --texts", "a.tsv --texts"]
OTHERS = ["a.parquet --edits", "kept/ --where chrf>=40"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, help="a folder in which to keep the generated text between runs")
    options = parser.parse_args()
    report.heading("Export, as a share of the time of scoring")
    with tempfile.TemporaryDirectory() as name:
        site, written = Site(Path(name)), Path(name, "written")

        def score(pairs, *more):
            return timed(
                [MTSCORE, "score", *write_corpus(options.corpora or site.folder, pairs, 1), *more], site.environment()
            )[0]

        def export(arguments):
            file, *more = arguments.split()
            written.mkdir()
            seconds, peak = timed([MTSCORE, "export", "last", f"{written}/{file}", *more], site.environment())
            size = sum(path.stat().st_size for path in written.rglob("*.*")) / 1e6
            shutil.rmtree(written)
            return seconds, f"{seconds:.1f} s, {size:,.0f} MB written, peak {peak:,.0f} MB"

        score(WORKBOOK_PAIRS)
        export("a.tsv --edits")  # Compiles the kernels.
        report.line(f"{WORKBOOK_PAIRS:,} pairs: a.xlsx --texts", export("a.xlsx --texts")[1])
        for what, choice, cases in (
            ("14 metrics", [], WITH_A_TARGET + OTHERS),
            ("BLEU alone", ["-m", "bleu"], WITH_A_TARGET),
        ):
            scoring = score(PAIRS, *choice)
            report.line(f"{PAIRS:,} pairs, {what}: scoring", f"{scoring:.1f} s")
            for arguments in cases:
                seconds, measured = export(arguments)
                must = 1 if arguments in WITH_A_TARGET else None
                report.line(f"  {arguments}", measured, seconds / scoring, must=must, at_most=True)


if __name__ == "__main__":
    main()

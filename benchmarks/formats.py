"""What each input format adds to `mtscore score` on a million pairs in line files.

Only the reading differs, and a whole job's time can vary by more than that. So by default the reading is timed alone.
With `--whole`, each format's job runs between two from line files, and is compared with their mean.
"""

import argparse
import gzip
import lzma
import sys
import tempfile
from functools import partial
from pathlib import Path
from xml.sax.saxutils import escape

import polars as pl
import xlsxwriter
import zstandard

from benchmarks import report
from benchmarks.command import timed
from benchmarks.corpora import write_corpus
from tests.oracles import read_lines
from tests.servers import MTSCORE
from tests.site import Site

SEGMENTS_PER_DOCUMENT = 20
_READ = """
import sys
from mtscore.corpus.files import CorpusFiles
with CorpusFiles(inputs=sys.argv[1:]).open() as corpus:
    for batch in corpus.batches(2_500_000, 50_000):
        pass
"""


def _long(wide):
    """By segment, which makes most work of taking the systems apart."""
    rows = wide.with_row_index("segment", 1).unpivot(index=["segment", "reference"], variable_name="system")
    return rows.rename({"value": "hypothesis"}).sort("segment", maintain_order=True)


def _write_xlsx(wide, path):
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([wide.columns, *wide.iter_rows()]):
            for column, text in enumerate(cells):
                sheet.write_string(row, column, text)


def _write_xml(wide, path):
    with path.open("w", encoding="utf-8") as file:
        file.write("<dataset>\n")
        for number, document in enumerate(wide.iter_slices(SEGMENTS_PER_DOCUMENT)):
            file.write(f'<doc id="{number}">\n')
            for column in document:
                tag = "ref" if column.name == "reference" else "hyp"
                segments = "".join(f'<seg id="{at}">{escape(text)}</seg>\n' for at, text in enumerate(column, 1))
                file.write(f'<{tag} system="{column.name}" lang="de">\n{segments}</{tag}>\n')
            file.write("</doc>\n")
        file.write("</dataset>\n")


TABLES = {
    "wide.tsv": lambda wide, path: wide.write_csv(path, separator="\t", quote_style="never"),
    "wide.csv": pl.DataFrame.write_csv,
    "wide.jsonl": pl.DataFrame.write_ndjson,
    "wide.parquet": pl.DataFrame.write_parquet,
    "long.csv": lambda wide, path: _long(wide).write_csv(path),
    "long.jsonl": lambda wide, path: _long(wide).write_ndjson(path),
    "long.parquet": lambda wide, path: _long(wide).write_parquet(path),
    "shuffled-long.csv": lambda wide, path: _long(wide).sample(fraction=1, shuffle=True, seed=0).write_csv(path),
}
OTHERS = {"wide.xlsx": _write_xlsx, "wmt.xml": _write_xml}
COMPRESSED_LINES = {
    "gz": partial(gzip.compress, compresslevel=1),
    "xz": partial(lzma.compress, preset=0),
    "zst": zstandard.compress,
}


def _write(name, corpora, line_files, segments):
    """The arguments that give the corpus in this format."""
    if name in COMPRESSED_LINES:
        paths = [Path(f"{each}.{name}") for each in line_files]
        for path in paths:
            if not path.exists():
                path.write_bytes(COMPRESSED_LINES[name](path.with_suffix("").read_bytes()))
        return ["-r", *map(str, paths)]
    path = corpora / f"{segments}x{len(line_files) - 1}-{name}"
    if not path.exists():
        reference, *systems = (read_lines(Path(each)) for each in line_files)
        wide = pl.DataFrame({"reference": reference} | {f"system-{at}": lines for at, lines in enumerate(systems)})
        (TABLES | OTHERS)[name](wide.select(pl.all().str.replace_all("\t", " ")), path)
    return [str(path)]


def _read(arguments, rounds):
    paths = [each for each in arguments if each != "-r"]
    return min(timed([sys.executable, "-c", _READ, *paths]) for _ in range(rounds))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "formats", nargs="*", default=[*TABLES, *COMPRESSED_LINES, *OTHERS], help="by default: %(default)s"
    )
    parser.add_argument("--systems", type=int, default=1, help="among which the pairs are shared")
    parser.add_argument("--corpora", type=Path, help="a folder in which to keep the generated files between runs")
    parser.add_argument("--whole", action="store_true", help="time a whole job for each format")
    options = parser.parse_args()
    segments = 1_000_000 // options.systems
    report.heading(f"Input formats: {segments:,} segments × {options.systems}, 14 metrics, stored")
    with tempfile.TemporaryDirectory() as name:
        folder, corpora = Path(name), options.corpora or Path(name)
        lines = write_corpus(corpora, segments, options.systems)
        paths = {name: _write(name, corpora, lines[1:], segments) for name in options.formats}

        def score(*arguments):
            measured = timed([MTSCORE, "score", *arguments], Site(folder).environment())
            (folder / "store.sqlite").unlink()
            return measured

        score(*write_corpus(folder, 100, 1))  # Compiles the kernels, if need be.
        job, peak = score(*lines)
        report.line("The job, from line files", f"{job:.1f} s, {peak:,.0f} MB")
        latest, base = job, job if options.whole else _read(lines, 2)[0]
        for name, arguments in paths.items():
            seconds, peak = score(*arguments) if options.whole else _read(arguments, 1 if name in OTHERS else 2)
            if options.whole:
                before, latest = latest, score(*lines)[0]
                job = base = (before + latest) / 2
            added, must = 100 * (seconds - base) / job, 30 if name in TABLES else None
            measured = f"{seconds:.1f} s against {base:.1f} s, {peak:,.0f} MB"
            report.line(name, measured, added, must, unit="% more", at_most=True)


if __name__ == "__main__":
    main()

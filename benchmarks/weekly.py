"""A suite beside one job of its size, and adding a system beside scoring all anew."""

import argparse
import statistics
import tempfile
from pathlib import Path

from benchmarks import report
from benchmarks.command import timed
from benchmarks.corpora import write_corpus
from tests.servers import MTSCORE
from tests.site import Site

TEST_SETS = 20
ROUNDS = 3


def _medians(folder, *commands):
    """Wall seconds of each `mtscore score`. Each round runs them in turn on a new store, after one that made it."""
    rounds = []
    for number in range(ROUNDS):
        environment = Site(folder).environment(db=folder / f"{number}.sqlite")
        timed([MTSCORE, "jobs"], environment)
        rounds.append([timed([MTSCORE, "score", *arguments], environment)[0] for arguments in commands])
        (folder / f"{number}.sqlite").unlink()
    return map(statistics.median, zip(*rounds, strict=True))


def _suite(folder, corpora, segments, systems):
    whole = write_corpus(corpora, TEST_SETS * segments, systems)
    for index, path in enumerate(whole[1:]):
        lines = Path(path).read_bytes().splitlines(keepends=True)
        for part in range(TEST_SETS):
            (folder / f"{part}-{index}.txt").write_bytes(b"".join(lines[part * segments : (part + 1) * segments]))
    named = ", ".join(f'system{index} = "{{test-set}}-{index}.txt"' for index in range(1, systems + 1))
    tables = [f"[test-sets.{part}]" for part in range(TEST_SETS)]
    (folder / "suite.toml").write_text("\n".join(['reference = "{test-set}-0.txt"', f"systems = {{{named}}}", *tables]))
    one, suite = _medians(folder, whole, ["--suite", str(folder / "suite.toml")])
    what = f"{TEST_SETS} test sets of {segments:,} x {systems}"
    report.line(what, f"{suite:.2f} s against {one:.2f} s", suite / one, must=1.5, at_most=True)


def _extension(folder, corpora, segments):
    large, tiny = write_corpus(corpora, segments, 13), write_corpus(corpora, 10, 13)
    commands = [each for files in (large, tiny) for each in (files, files[:-1], ["--extend", "last", files[-1]])]
    whole, _, added, whole_start, _, added_start = _medians(folder, *commands)
    measured = f"{added:.2f} - {added_start:.2f} s against {whole:.2f} - {whole_start:.2f} s"
    share = (added - added_start) / (whole - whole_start)
    report.line(f"A 13th system of {segments:,} lines", measured, share, must=0.33, at_most=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, help="a folder in which to keep the generated text between runs")
    options = parser.parse_args()
    report.heading("Suites and added systems: 14 metrics, SQLite")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for systems in (1, 4):
            _suite(folder, options.corpora or folder, 2_000, systems)
        _extension(folder, options.corpora or folder, 40_000)


if __name__ == "__main__":
    main()

"""What the input checks cost, and how many faults put into real outputs they find, and where."""

import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from benchmarks import report
from benchmarks.corpora import data_folder, write_corpus
from mtscore.checks import InputChecks
from tests.faulty_outputs import FAULTS, findings_for, read_set

TRIALS_PER_SYSTEM = 3
BATCH_LINES = 20_000


def detection():
    report.heading("Faults from a random line on")
    sets = [read_set(path.parent) for path in sorted(data_folder().glob("*/systems"))]
    for fault, (kind, spoil) in FAULTS.items():
        chance, tally = random.Random(0), Counter()
        for source, references, systems in sets:
            for output in [*systems.values()] * TRIALS_PER_SYSTEM:
                at, reference = chance.randrange(len(source) - 100), chance.choice(references)
                found = findings_for(spoil(output, at, source, reference), [reference], source)
                errors = [abs(each.segment - at - 1) for each in found if each.kind == kind]
                tally.update(trials=1, found=bool(errors), exact=0 in errors, near=min(errors, default=9) <= 3)
        shares = (f"{key} {tally[key] / tally['trials']:.1%}" for key in ("found", "exact", "near"))
        report.line(f"{fault} ({tally['trials']} trials)", ", ".join(shares))


def _batches(paths):
    with ExitStack() as stack:
        files = [stack.enter_context(Path(path).open(encoding="utf-8", newline="\n")) for path in paths]
        while (batch := [[line[:-1] for line in islice(file, BATCH_LINES // len(files))] for file in files])[0]:
            yield batch


def cost(folder):
    report.heading("Beside a job of the fourteen default metrics")
    for segments, systems in ((2_500, 4), (250_000, 4), (1_000_000, 1)):
        arguments = write_corpus(folder, segments, systems)
        checks, checking = InputChecks(arguments[2:]), 0.0
        for reference, *outputs in _batches(arguments[1:]):
            start = time.perf_counter()
            checks.add([reference], outputs)
            checking += time.perf_counter() - start
        start = time.perf_counter()
        assert not checks.findings()
        checking, start = checking + time.perf_counter() - start, time.perf_counter()
        command = [sys.executable, "-m", "mtscore_scheduler", "score", *arguments, "--no-store"]
        subprocess.run(command, check=True, capture_output=True)
        job = time.perf_counter() - start
        measured = f"{checking:.3f} s of {job:.1f} s"
        report.line(f"{segments:,} x {systems}", measured, 100 * checking / job, must=5, unit="%", at_most=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        cost(Path(scratch))
    detection()

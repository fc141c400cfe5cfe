"""What the input checks cost, and how many faults put into real outputs they find, and where."""

import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks import report
from benchmarks.corpora import data_folder, write_corpus
from mtscore.checks import InputChecks
from mtscore.corpus.files import CorpusFiles, name_systems
from tests.faulty_outputs import FAULTS, findings_for, read_set

TRIALS_PER_SYSTEM = 3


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


def cost(folder):
    report.heading("Beside a job of the fourteen default metrics")
    for segments, systems in ((2_500, 4), (250_000, 4), (1_000_000, 1)):
        arguments = write_corpus(folder, segments, systems)
        files, checking = CorpusFiles(arguments[1:2], name_systems(arguments[2:])), 0.0
        checks = InputChecks(files.systems)
        with files.batches(2_500_000, 50_000) as batches:
            for batch in batches:
                start = time.perf_counter()
                checks.add(batch.references, batch.systems, batch.source)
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

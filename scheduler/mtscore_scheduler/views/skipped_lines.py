"""The bad lines that a job left out."""

from collections import defaultdict

from mtscore.store.corpus import skipped_lines
from mtscore.store.schema import Store
from mtscore.store.tables import Job
from mtscore_scheduler.terminal import say


def say_skipped(store: Store, job: Job) -> None:
    skipped = skipped_lines(store, job)
    if count := len({each.line for each in skipped}):
        say(f"Skipped {count:,} line{'s' * (count != 1)} in all files. The others keep their numbers.")
    by_reason = defaultdict(list)
    for line, reason in skipped:
        by_reason[reason].append(str(line))
    for reason, lines in by_reason.items():
        say(f"  {reason}: line{'s' * (len(lines) != 1)} {', '.join(lines)}")

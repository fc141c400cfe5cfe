"""What a history lacks or mixes, in words."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from mtscore.jobs.history.table import TEST_SET, History, Row, name_test_set, value_order
from mtscore.store.tables import JobState

_LISTED = 6


def describe_gaps(history: History) -> list[str]:
    return [*_unfinished(history), *_missing(history), *_absent(history), *_unlike(history), *_mixed(history)]


def _some(items: Collection[object]) -> str:
    rest = f" and {len(items) - _LISTED:,} more" if len(items) > _LISTED else ""
    return ", ".join(map(str, list(items)[:_LISTED])) + rest


def _jobs(ids: Collection[int]) -> str:
    return f"job{'s' * (len(ids) > 1)} {_some(ids)}"


def _place(history: History, row: Row) -> str:
    return f"{row.system} at {history.across}={row.value}" if history.across else row.system


def _unfinished(history: History) -> Iterator[str]:
    """One that was scored again since is of no concern."""
    newest = {(history.value_of(job), name_test_set(job)): job for job in sorted(history.found, key=lambda job: job.id)}
    by_state = defaultdict(list)
    for (_, test_set), job in newest.items():
        if job.state != JobState.DONE:
            by_state[job.state].append(f"job {job.id} ({test_set})")
    for state, jobs in by_state.items():
        yield f"Left out as {state}: {_some(jobs)}."


def _missing(history: History) -> Iterator[str]:
    test_sets, metrics = defaultdict(list), defaultdict(list)
    for test_set in history.test_sets:
        unscored, lacking = [], defaultdict(list)
        for row in history.rows:
            if test_set not in row.jobs:
                unscored.append(_place(history, row))
            elif len(scores := row.jobs[test_set].scores[row.system]) < len(history.metrics):
                lacking[", ".join(name for name in history.metrics if name not in scores)].append(_place(history, row))
        if unscored:
            test_sets[tuple(unscored)].append(test_set)
        for names, places in lacking.items():
            metrics[names, tuple(places)].append(test_set)
    if history.unmatched:
        yield f"Missing: no job with these tags has {_some(history.unmatched)}."
    if history.elsewhere:
        yield f"Missing from the average: {_some(history.elsewhere)}, which the suite has under other tags."
    for rows, sets in test_sets.items():
        yield f"Missing: {_some(sets)} for {_some(rows)}."
    for (names, rows), sets in metrics.items():
        yield f"Missing: {names} on {_some(sets)} for {_some(rows)}."


def _absent(history: History) -> Iterator[str]:
    """A system that appears only once is taken to be named after its checkpoint."""
    seen = defaultdict(set)
    for row in history.rows:
        seen[row.system].add(row.value)
    is_named_by_value = len(seen) >= len(history.values) and len(history.values) > 2
    for system, values in seen.items():
        if len(values) < len(history.values) and (len(values) > 1 or not is_named_by_value):
            absent = [value for value in history.values if value not in values]
            yield f"Missing: {system} at {history.across}={_some(absent)}."


def _unlike(history: History) -> Iterator[str]:
    jobs = defaultdict(list)
    for job in history.jobs:
        by_reason = defaultdict(list)
        for metric, reason in history.unlike.get(job.id, {}).items():
            by_reason[reason].append(metric)
        for reason, metrics in by_reason.items():
            what = "" if len(metrics) == len(job.metrics) else f"{', '.join(metrics)} of "
            jobs[what, name_test_set(job), reason].append(job.id)
    for (what, test_set, reason), ids in jobs.items():
        yield f"Not comparable: {what}{test_set} in {_jobs(ids)}, with {reason}."


def _mixed(history: History) -> Iterator[str]:
    """Tags that were not asked for, and that tell apart the jobs which compete for a cell or share an average."""
    done = [job for job in history.found if job.state == JobState.DONE]
    for key in sorted({key for job in done for key in job.tags} - {TEST_SET, history.across}):
        by_row, by_test_set = defaultdict(set), defaultdict(set)
        for job in done:
            by_test_set[name_test_set(job)].add(value := job.tags.get(key, "(none)"))
            for system in job.scores:
                by_row[history.value_of(job), system].add(value)
        describes_test_sets = all(len(values) == 1 for values in by_test_set.values())
        if not (mixed := {value for values in by_row.values() if len(values) > 1 for value in values}):
            continue
        listed = _some(sorted(mixed, key=value_order))
        if describes_test_sets:
            yield f"The test sets differ in the tag {key} ({listed})."
        else:
            yield f"Mixed: jobs with different {key} tags ({listed}). The newest count. Choose with --tag {key}=VALUE."

"""Scores across jobs: test sets by systems, or over the values of a tag."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from mtscore.jobs.history.gaps import describe_gaps
from mtscore.jobs.history.table import History, name_test_set
from mtscore.store.schema import Store
from mtscore.store.tables import Job
from mtscore.store.tagged import read_tagged
from mtscore_scheduler.output import Cell, Column, Format, Table, best_of, show
from mtscore_scheduler.terminal import say

_AVERAGE = "macro-average"


def show_test_sets(store: Store, jobs: Sequence[Job], format_name: Format) -> None:
    """The table of test sets by systems, for finished scoring jobs. A job's `test-set` tag names its row."""
    show_history(History(read_tagged(store, [job.id for job in jobs])), format_name)


def show_history(history: History, format_name: Format) -> None:
    """Only the format asked for is built, since a history can hold a million scores."""
    gaps = describe_gaps(history)
    if format_name is Format.JSON:
        show(format_name, _document(history) | {"gaps": gaps})
    elif format_name in (Format.TSV, Format.CSV):
        for gap in gaps:
            say(gap)
        show(format_name, None, _long_table(history))
    else:
        tables = [(_trend if history.across else _by_system)(history, metric) for metric in history.metrics]
        show(format_name, None, *tables, Table([], notes=[*_legend(history), *gaps], is_for_programs=True))


def _document(history: History) -> dict[str, Any]:
    counted = defaultdict(set)
    for row in history.rows:
        for job in row.jobs.values():
            counted[job.id].add(row.system)
    jobs = [
        {
            "job": job.id,
            "state": job.state,
            "test_set": name_test_set(job),
            "tags": job.tags,
            "segments": job.segments,
            "signatures": {name: metric.signature for name, metric in job.metrics.items()},
            "systems": [
                {"name": name, "scores": {metric: scores[metric] for metric in job.metrics if metric in scores}}
                for name, scores in job.scores.items()
                if name in counted[job.id]
            ],
            "not_comparable": history.unlike.get(job.id, {}),
        }
        for job in history.jobs
    ]
    averages = [
        ({"value": row.value} if history.across else {})
        | {
            "name": row.system,
            "scores": {metric: history.macro_average(row, metric) for metric in history.metrics},
            "missing": [test_set for test_set in history.test_sets if test_set not in row.jobs],
        }
        for row in history.rows
    ]
    across = {"across": history.across, "values": history.values} if history.across else {}
    return across | {"test_sets": history.test_sets, "jobs": jobs, "macro_average": averages}


def _long_table(history: History) -> Table:
    """A row for every test set of every system, empty where it is missing."""
    lines: list[list[Cell]] = []
    for row in history.rows:
        for test_set in history.test_sets:
            job = row.jobs.get(test_set)
            scores = job.scores[row.system] if job else {}
            facts = [job.id, job.segments] if job else [None, None]
            lines.append([row.value, test_set, row.system, *facts, *map(scores.get, history.metrics)])
        averages = [history.macro_average(row, metric) for metric in history.metrics]
        lines.append([row.value, _AVERAGE, row.system, None, None, *averages])
    names = [history.across or "", "test_set", "system", "job", "segments", *history.metrics]
    columns = [Column(name, list(cells)) for name, cells in zip(names, zip(*lines, strict=True), strict=True)]
    return Table(columns if history.across else columns[1:])


def _figures(history: History, metric: str) -> tuple[list[list[str]], list[list[float | None]]]:
    """For each row, its test sets and its average: as text, and as numbers where they can be compared."""
    digits, texts, numbers = 2 if history.metrics[metric].bounded else 4, [], []
    for row in history.rows:
        scores = [*(row.score(each, metric) for each in history.test_sets), history.macro_average(row, metric)]
        own = ["-" if score is None else f"{score:.{digits}f}" for score in scores]
        for at, test_set in enumerate(history.test_sets if history.unlike else ()):
            if scores[at] is not None and history.is_unlike(row, test_set, metric):
                scores[at], own[at] = None, f"({own[at]})"
        texts.append(own)
        numbers.append(scores)
    return texts, numbers


def _title(history: History, metric: str) -> str:
    """Test sets in different languages may rightly differ in their signatures."""
    by_signature = defaultdict(list)
    for test_set in history.test_sets:
        if job := history.standards.get((test_set, metric)):
            by_signature[job.metrics[metric].signature].append(test_set)
    lines = [f"{text} for {', '.join(sets)}" if len(by_signature) > 1 else text for text, sets in by_signature.items()]
    return "\n".join(lines) + " (lower is better)" * (not history.metrics[metric].higher_is_better)


def _by_system(history: History, metric: str) -> Table:
    texts, numbers = _figures(history, metric)
    best = [best_of(rivals, history.metrics[metric].higher_is_better) for rivals in zip(*numbers, strict=True)]
    sizes = {name_test_set(job): f"{job.segments:,}" for job in sorted(history.jobs, key=lambda job: job.id)}
    columns = [
        Column("test set", [*history.test_sets, _AVERAGE]),
        Column("segments", [*map(sizes.get, history.test_sets), None], holds_figures=True),
        *(
            Column(row.system, own, holds_figures=True, marked=marks)
            for row, own, marks in zip(history.rows, texts, zip(*best, strict=True), strict=True)
        ),
    ]
    return Table(columns, _title(history, metric))


def _trend(history: History, metric: str) -> Table:
    """Each system's values follow each other."""
    places = {system: at for at, system in enumerate(history.systems)}
    order = sorted(range(len(history.rows)), key=lambda at: places[history.rows[at].system])
    rows, higher = [history.rows[at] for at in order], history.metrics[metric].higher_is_better
    texts, numbers = (zip(*(each[at] for at in order), strict=True) for each in _figures(history, metric))
    columns = [
        Column("system", [row.system for row in rows]),
        Column(history.across or "", [row.value for row in rows]),
        *(
            Column(name, own, holds_figures=True, marked=best_of(rivals, higher))
            for name, own, rivals in zip([*history.test_sets, _AVERAGE], texts, numbers, strict=True)
        ),
    ]
    return Table(columns, _title(history, metric), naming_columns=2)


def _legend(history: History) -> list[str]:
    has_holes = any(history.macro_average(row, name) is None for row in history.rows for name in history.metrics)
    sets = len(history.test_sets)
    mean = f"The {_AVERAGE} is the unweighted mean of {sets:,} test set{'s' * (sets != 1)}."
    withheld = "It is left out where a score is missing (-) or not comparable (in brackets)."
    return ["* marks the best. " * (len(history.rows) > 1) + mean + f"\n{withheld}" * has_holes]

"""A scoring job's scores for each slice or document."""

from dataclasses import replace
from typing import Any

import numpy as np

from mtscore.store.labels import Labels
from mtscore.store.schema import Store
from mtscore.store.segment_scores import Array, Scores
from mtscore.store.summary import read_summary
from mtscore.store.tables import Job
from mtscore_scheduler.output import Column, Format, show
from mtscore_scheduler.views import scores as whole


def show_slices(store: Store, job: Job, key: str, labels: Labels, scores: Scores, format_name: Format) -> None:
    summary, sizes = read_summary(store, job.id), labels.sizes.tolist()
    systems = summary.systems
    cells = {name: [None if x != x else x for x in values.ravel().tolist()] for name, values in scores.items()}
    document, [total, *_] = whole.present(store, job)
    if format_name is Format.JSON:
        rows = [
            {name: score for name, score in zip(cells, row, strict=True) if score is not None}
            for row in zip(*cells.values(), strict=True)
        ]
        slices: list[dict[str, Any]] = [
            {
                "name": name,
                "segments": size,
                "systems": [
                    {"name": each, "scores": rows[at * len(systems) + own]} for own, each in enumerate(systems)
                ],
            }
            for at, (name, size) in enumerate(zip(labels.names, sizes, strict=True))
        ]
        show(format_name, {"job": job.id, "state": job.state} | document | {"by": key, "slices": slices})
        return
    columns = [
        Column(key, [name for name in labels.names for _ in systems]),
        Column("system", systems * len(sizes)),
        Column("segments", [size for size in sizes for _ in systems]),
    ]
    for name, values in scores.items():
        metric = summary.metrics[name]
        best = _best(values if metric.higher_is_better else -values)
        columns.append(Column(name, cells[name], 2 if metric.bounded else 4, marked=best))
    notes = [
        f"Each {key} is scored as a corpus of its own." + " NIST keeps the whole corpus's weights." * ("nist" in scores)
    ]
    notes += whole.notes(job, replace(summary, metrics={name: summary.metrics[name] for name in scores}))
    title = f"Job {job.id} by {key}: {whole.describe(job)} in {len(sizes):,} slice{'s' * (len(sizes) != 1)}"
    show(format_name, None, replace(total, columns=columns, title=title, notes=notes, naming_columns=2))


def _best(scores: Array) -> list[bool]:
    """Within each slice, if two or more systems have a score there."""
    contested = np.count_nonzero(~np.isnan(scores), axis=1, keepdims=True) > 1
    marks: list[bool] = (contested & (scores == np.fmax.reduce(scores, axis=1, keepdims=True))).ravel().tolist()
    return marks

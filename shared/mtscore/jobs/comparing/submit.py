"""Storing a comparison as a job."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict

import numpy as np

from mtscore.analysis.design import Design, spans_of
from mtscore.errors import InputError
from mtscore.jobs.comparing import steps
from mtscore.jobs.comparing.plan import Plan
from mtscore.jobs.comparing.scopes import Scope
from mtscore.jobs.upload import uploading
from mtscore.store import artifacts
from mtscore.store.artifacts import Packed
from mtscore.store.jobs import PlannedShard, Stage
from mtscore.store.labels import MOST_SLICES, require_labels
from mtscore.store.tables import Job

_SHARE_OF_SCORING_SUMS = 0.05
_MOST_SLICE_SCORES = 100_000_000
"""They wait in the store for the last stage, at 8 bytes each."""


def submit_comparison(plan: Plan, by: str | None = None, margins: Mapping[str, float] | None = None) -> Job:
    """Compare on the whole corpus and on each slice of the label `by`, and check the drops against `margins`."""
    if margins and not len(plan.design.pairs):
        raise InputError(f"Job {plan.job.id} has no system but the baseline, so --max-drop has nothing to check.")
    labels = None if by is None else require_labels(plan.store, plan.job.id, by, MOST_SLICES)
    if labels:
        _check_size(plan, len(labels.names))
    guest, scopes = plan.offer.guest, [plan.whole, *(plan.whole.slices(labels) if labels else ())]
    designs = [scope.design for scope in scopes]
    with uploading(plan.store, "compare") as upload:
        for copies in _copies(plan, scopes):
            upload.write(artifacts.put(upload.job_id, copies))
        slices = zip(labels.names, labels.sizes.tolist(), designs[1:], strict=True) if labels else ()
        spec = {
            "unit": "samples",
            "scoring_job": plan.job.id,
            "baseline_job": guest and guest.job.id,
            "baseline_place": guest and guest.place,
            "segments": plan.job.spec["segments"],
            "design": asdict(plan.design),
            "by": labels and labels.key,
            "slices": [{"name": name, "segments": size, "units": design.units} for name, size, design in slices],
            "margins": dict(margins or {}),
            "width": plan.width,
            "higher_is_better": {measure.name: measure.higher_is_better for measure in plan.offer.measures},
            "signatures": plan.offer.signatures,
        }
        return upload.seal(_stages(designs), spec=spec)


def _copies(plan: Plan, scopes: list[Scope]) -> Iterator[list[Packed]]:
    """What the job holds itself, a transaction's worth at a time.

    That is the imported and human scores, since the scoring job's may change while it runs, and the slices' statistics.
    """
    for scope in scopes if plan.offer.given else ():
        for span in scope.spans(plan.width):
            yield [scope.copy(span, np.arange(len(span)), plan.given_statistics(scope, span))]
    if slices := scopes[1:]:
        for piece, segments in enumerate(spans_of(range(plan.job.spec["segments"]), plan.width), 1):
            if statistics := plan.scored_statistics(segments):
                yield [packed for scope in slices for packed in scope.deal(segments, statistics, plan.width, piece)]


def _check_size(plan: Plan, slices: int) -> None:
    systems, metrics, samples = len(plan.design.systems), len(plan.offer.measures), plan.design.samples
    if slices * systems * metrics * samples > _MOST_SLICE_SCORES:
        raise InputError(
            f"{slices:,} slices x {systems:,} systems x {metrics} metrics x {samples:,} samples is over the limit of "
            f"{_MOST_SLICE_SCORES:,} scores. Choose metrics with -m, or name a --baseline, which needs fewer samples."
        )


def _stages(designs: list[Design]) -> list[Stage]:
    """Work is counted in samples, shared out over the scopes by their size."""
    all_units, tiles, runs = sum(design.units for design in designs), [], []

    def label(scope: int, run: int) -> str:
        return f"run {run + 1} of samples" + f" of slice {scope}" * (scope > 0)

    for scope, run, stretch in steps.tiles_of(designs):
        design = designs[scope]
        work = design.runs[run] * (1 - _SHARE_OF_SCORING_SUMS) * len(stretch) / all_units
        tiles.append(PlannedShard(f"{label(scope, run)}, {design.resample}s {stretch.start + 1}-{stretch.stop}", work))
    for scope, design in enumerate(designs):
        share = (_SHARE_OF_SCORING_SUMS if len(design.stretches) > 1 else 1) * design.units / all_units
        runs += [PlannedShard(label(scope, run), samples * share) for run, samples in enumerate(design.runs)]
    stages = [Stage(steps.SUM, tiles), Stage(steps.SCORE, runs), Stage(steps.CONCLUDE, [PlannedShard("all samples")])]
    return [stage for stage in stages if stage.shards]

"""Storing a comparison as a job."""

from dataclasses import asdict

from mtscore.jobs.comparing import steps
from mtscore.jobs.comparing.sources import Plan
from mtscore.jobs.upload import uploading
from mtscore.store import artifacts
from mtscore.store.artifacts import Packed
from mtscore.store.jobs import PlannedShard, Stage
from mtscore.store.packing import pack
from mtscore.store.tables import Job

_SHARE_OF_SCORING_SUMS = 0.05


def submit_comparison(plan: Plan) -> Job:
    """Imported and human scores are copied into the job, since the scoring job's may change while it runs."""
    design, stretches = plan.design, plan.design.stretches
    runs = {f"run {run + 1} of samples": samples for run, samples in enumerate(design.runs)}
    share = _SHARE_OF_SCORING_SUMS if len(stretches) > 1 else 1
    stages = [
        Stage(steps.SCORE, [PlannedShard(label, samples * share) for label, samples in runs.items()]),
        Stage(steps.CONCLUDE, [PlannedShard("all samples")]),
    ]
    if len(stretches) > 1:
        tiles = [
            PlannedShard(
                f"{label}, {design.resample}s {stretch.start + 1}-{stretch.stop}",
                samples * (1 - share) * len(stretch) / design.units,
            )
            for label, samples in runs.items()
            for stretch in stretches
        ]
        stages.insert(0, Stage(steps.SUM, tiles))
    spec = {
        "unit": "samples",
        "scoring_job": plan.job.id,
        "segments": plan.job.spec["segments"],
        "design": asdict(design),
        "width": plan.width,
        "higher_is_better": {measure.name: measure.higher_is_better for measure in plan.offer.measures},
        "signatures": plan.offer.signatures,
    }
    with uploading(plan.store, "compare") as upload:
        for span in plan.spans if plan.offer.given else ():
            packed = Packed(steps.GIVEN, span.start, pack(None, plan.given_statistics(span)))
            upload.write(artifacts.put(upload.job_id, [packed]))
        return upload.seal(stages, spec=spec)

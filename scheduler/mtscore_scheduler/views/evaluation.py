"""Metrics and formulas, ranked by their agreement with human judgments."""

from dataclasses import asdict
from typing import Any

from mtscore.jobs.fitting.results import JobEvaluation
from mtscore.store.tables import Job
from mtscore_scheduler.output import Column, Format, Table, show

# With a shorter heading for people. TSV and CSV have the names that JSON has.
_MEASURES = {
    "ndcg": "NDCG",
    "dcg": "DCG",
    "times_best": "times best",
    "pairwise_accuracy": "pairwise",
    "pearson": "Pearson",
    "kendall": "Kendall",
    "tie_calibrated_accuracy": "tie-calibrated",
    "soft_pairwise_accuracy": "soft pairwise",
}


def show_evaluation(job: Job, result: JobEvaluation, format_name: Format, *, per_unit: bool) -> None:
    evaluation = result.evaluation
    methods = [{"name": method.name} | asdict(method) for method in evaluation.methods]
    ideal = float(evaluation.ideal_dcg.mean())
    document: dict[str, Any] = {
        "job": job.id,
        "level": result.level,
        "pairs": evaluation.pairs,
        "ideal_dcg": ideal,
        "room_for_improvement": evaluation.room_for_improvement,
        "fits": result.fits,
        "methods": methods,
    }
    for_programs = format_name in (Format.TSV, Format.CSV)
    columns = [Column(key, [method[key] for method in methods]) for key in ("name", "kind")] + [
        Column(key if for_programs else heading, [method[key] for method in methods], 4, True)
        for key, heading in _MEASURES.items()
    ]
    title = f"Job {job.id}: {len(result.units):,} rated {result.level}s, {evaluation.pairs:,} inequalities"
    notes = [f"Room for improvement: {evaluation.room_for_improvement:.4f} below the ideal DCG of {ideal:.4f}."]
    kinds = {method.kind for method in evaluation.methods}
    if "held-out" in kinds:
        notes.append(f"held-out: each {result.level} is scored by weights that were fitted without it.")
    if "in-sample" in kinds:
        notes.append("in-sample: fitted on these same judgments, which flatters the weights.")
    tables = [Table(columns, title, notes)]
    if per_unit:
        gains = {name: values.tolist() for name, values in evaluation.unit_dcg.items()}
        ideals = evaluation.ideal_dcg.tolist()
        document["units"] = {"names": result.units, "ideal_dcg": ideals, "dcg": gains}
        by_unit = [Column(name, values, 3) for name, values in {"ideal DCG": ideals, **gains}.items()]
        tables.insert(0, Table([Column(str(result.level), result.units), *by_unit], f"DCG by {result.level}"))
    show(format_name, document, *tables)

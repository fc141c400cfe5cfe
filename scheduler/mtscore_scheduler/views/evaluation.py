"""Metrics and formulas, ranked by their agreement with human judgments."""

from dataclasses import asdict, replace
from typing import Any

from mtscore.combination import Evaluation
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


def _figures(evaluation: Evaluation | None) -> dict[str, Any]:
    if not evaluation:
        return {"pairs": 0, "ideal_dcg": None, "room_for_improvement": None, "methods": []}
    return {
        "pairs": evaluation.pairs,
        "ideal_dcg": float(evaluation.ideal_dcg.mean()),
        "room_for_improvement": evaluation.room_for_improvement,
        "methods": [{"name": method.name} | asdict(method) for method in evaluation.methods],
    }


def _table(evaluation: Evaluation | None, heading: str, level: str) -> Table:
    if not evaluation:
        return Table([], f"{heading}, whose judgments prefer no output to another", is_for_programs=True)
    methods, ideal = evaluation.methods, evaluation.ideal_dcg.mean()
    columns = [Column(key, [getattr(method, key) for method in methods]) for key in ("name", "kind")] + [
        Column(short, [getattr(method, key) for method in methods], 4, True) for key, short in _MEASURES.items()
    ]
    units = len(evaluation.units)
    title = f"{heading}: {units:,} rated {level}{'s' * (units != 1)}, {evaluation.pairs:,} inequalities"
    room = f"Room for improvement: {evaluation.room_for_improvement:.4f} below the ideal DCG of {ideal:.4f}."
    return Table(columns, title, [room])


def _for_programs(document: dict[str, Any], segments: int) -> Table:
    slices = document.get("slices", [])
    whole: dict[str, Any] = {**document, "name": None, "segments": segments}
    rows = [
        ({"slice": scope["name"], "segments": scope["segments"], "pairs": scope["pairs"]} if slices else {})
        | {key: method[key] for key in ("name", "kind", *_MEASURES)}
        for scope in (whole, *slices)
        for method in scope["methods"]
    ]
    return Table([Column(key, [row[key] for row in rows]) for key in rows[0]])


def show_evaluation(job: Job, result: JobEvaluation, format_name: Format, *, per_unit: bool) -> None:
    evaluation, labels = result.evaluation, result.labels
    document = {"job": job.id, "level": result.level, "fits": result.fits, **_figures(evaluation)}
    whole, kinds = _table(evaluation, f"Job {job.id}", result.level), {method.kind for method in evaluation.methods}
    notes = [*whole.notes]
    if "held-out" in kinds:
        notes.append(f"held-out: each {result.level} is scored by weights that were fitted without it.")
    if "in-sample" in kinds:
        notes.append("in-sample: fitted on these same judgments, which flatters the weights.")
    if labels:
        notes.append(f"Each {labels.key} follows, with the same weights as the whole corpus.")
    tables = [replace(whole, notes=notes)]
    if labels:
        document |= {"by": labels.key, "slices": []}
        for (name, own), size in zip(evaluation.slices.items(), labels.sizes.tolist(), strict=True):
            facts = {"name": name, "segments": size, "rated": len(own.units) if own else 0}
            document["slices"].append(facts | _figures(own))
            tables.append(_table(own, f"{labels.key} {name!r}, {size:,} segment{'s' * (size != 1)}", result.level))
    if format_name in (Format.TSV, Format.CSV):
        tables = [_for_programs(document, job.spec["segments"])]
    if per_unit:
        gains = {name: values.tolist() for name, values in evaluation.unit_dcg.items()}
        ideals = evaluation.ideal_dcg.tolist()
        document["units"] = {"names": result.units, "ideal_dcg": ideals, "dcg": gains}
        by_unit = [Column(name, values, 3) for name, values in {"ideal DCG": ideals, **gains}.items()]
        tables.insert(0, Table([Column(str(result.level), result.units), *by_unit], f"DCG by {result.level}"))
    show(format_name, document, *tables)

"""The ways of picking translations, compared, and what the chosen one picked."""

from dataclasses import asdict

import numpy as np

from mtscore.jobs.selecting.selection import Selection
from mtscore.jobs.selecting.study import Comparison
from mtscore.selection import NO_WINNER
from mtscore.store.tables import Job
from mtscore_scheduler.output import Column, Format, Table, show


def _strategies_table(job: Job, comparison: Comparison, *, for_programs: bool) -> Table:
    strategies = comparison.strategies
    headings = {"average_score": "average score", "hit_rate": "hit rate", "gain": "over best-system"}
    columns = [Column(key, [getattr(each, key) for each in strategies]) for key in ("name", "kind")]
    columns += [
        Column(key if for_programs else heading, [getattr(each, key) for each in strategies], 3)
        for key, heading in headings.items()
    ]
    if for_programs or any(each.segments < comparison.segments for each in strategies):
        columns.append(Column("segments", [each.segments for each in strategies]))
    if for_programs:
        columns += [Column(f"picks:{name}", [each.picks[name] for each in strategies]) for name in comparison.systems]
    notes = [*comparison.notes]
    if comparison.folds > 1:
        notes.insert(0, f"held-out: each of {comparison.folds} folds is picked by a selector trained without it.")
    if any(each.kind == "given" for each in strategies):
        notes.append("given: applied as it is, so not held out if it was trained on these judgments.")
    return Table(columns, f"Job {job.id}: {comparison.segments:,} segments with two or more rated outputs", notes)


def _picks_table(comparison: Comparison) -> Table:
    choosers = [each for each in comparison.strategies if each.kind != "system"]
    columns = [Column(name, [each.picks[name] for each in choosers], 0) for name in comparison.systems]
    return Table([Column("strategy", [each.name for each in choosers]), *columns], "Picks per system")


def show_selection(job: Job, result: Selection, format_name: Format) -> None:
    comparison, winners, rules = result.comparison, result.picks.winners, result.selector.describe()
    counts = np.bincount(winners[winners != NO_WINNER], minlength=len(result.systems)).tolist()
    document = {
        "job": job.id,
        "strategies": [asdict(each) for each in comparison.strategies] if comparison else [],
        "two_phase_rules": comparison.rules if comparison else [],
        "notes": comparison.notes if comparison else [],
        "selector": {"name": result.name, "rules": rules, "picks": dict(zip(result.systems, counts, strict=True))},
    }
    tables = []
    if comparison:
        for_programs = format_name in (Format.TSV, Format.CSV)
        tables = [_strategies_table(job, comparison, for_programs=for_programs), _picks_table(comparison)]
        if comparison.rules != rules:
            tables.append(Table([Column("rule", comparison.rules)], "two-phase, trained on all the judgments"))
    title = f"Picked by {result.name}, from all {len(winners):,} segments"
    tables.append(Table([Column("system", result.systems), Column("picks", counts)], title, rules))
    show(format_name, document, *tables)

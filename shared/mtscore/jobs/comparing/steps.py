"""What each shard of a comparison computes. A scope that has a single stretch skips the first stage."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from mtscore.analysis.design import Design, spans_of
from mtscore.analysis.gate import check_drops
from mtscore.analysis.measures import Statistics
from mtscore.analysis.resampling import add_spans, score_run, sum_span
from mtscore.analysis.significance import Comparison, Scored, conclude
from mtscore.jobs.comparing.result import RESULT
from mtscore.jobs.comparing.scopes import copies_for, read_copies
from mtscore.jobs.comparing.sources import Guest, measures_of
from mtscore.jobs.comparing.units import read_documents, scored_statistics
from mtscore.store import artifacts
from mtscore.store.artifacts import Packed
from mtscore.store.jobs import get_job
from mtscore.store.packing import pack, unpack
from mtscore.store.schema import Store
from mtscore.store.shards import Outcome
from mtscore.store.tables import Job

SUM, SCORE, CONCLUDE = "sum", "score samples", "conclude"

_SUMS = "sums"
"""By scope and run, a piece per stretch."""
_SCORED = "scored"
"""By scope and measure, a piece per run."""


def tiles_of(designs: Sequence[Design]) -> list[tuple[int, int, range]]:
    """The scope, run and stretch of each shard of the first stage."""
    return [
        (scope, run, stretch)
        for scope, design in enumerate(designs)
        if len(design.stretches) > 1
        for run in range(len(design.runs))
        for stretch in design.stretches
    ]


class _Setting:
    def __init__(self, store: Store, job: Job) -> None:
        self.store, self.job, whole = store, job, Design(**job.spec["design"])
        self.designs = [whole, *(replace(whole, units=each["units"]) for each in job.spec["slices"])]
        self.runs = len(whole.runs)
        self.scoring = get_job(store, job.spec["scoring_job"])
        self.measures = measures_of(self.scoring, job.spec["higher_is_better"])

    def sum_stretch(self, scope: int, run: int, stretch: range) -> Statistics:
        store, spec, design = self.store, self.job.spec, self.designs[scope]
        guest = None
        if spec["baseline_job"]:
            guest = Guest(get_job(store, spec["baseline_job"]), spec["baseline_place"], design.systems[-1])
        documents = None if scope else read_documents(store, self.scoring, design.resample)

        def summed(span: range) -> Statistics:
            in_place = {} if scope else scored_statistics(store, self.scoring, guest, self.measures, span, documents)
            return sum_span(design, run, span, in_place | read_copies(store, self.job.id, scope, span))

        return add_spans(map(summed, spans_of(stretch, spec["width"])))

    def conclude(self, scope: int) -> Comparison:
        def runs_of(name: str) -> list[Scored]:
            part = scope * len(self.measures) + [measure.name for measure in self.measures].index(name)
            return [Scored(**unpack(packed)[1]) for packed in artifacts.fetch(self.store, self.job.id, _SCORED, part)]

        return conclude(self.designs[scope], self.measures, runs_of)


def _sum(store: Store, job: Job, tile: int) -> Outcome:
    setting = _Setting(store, job)
    scope, run, stretch = tiles_of(setting.designs)[tile]
    sums = pack(None, setting.sum_stretch(scope, run, stretch), transient=True)
    packed = Packed(_SUMS, scope * setting.runs + run, sums, setting.designs[scope].stretches.index(stretch))
    return Outcome([artifacts.put(job.id, [packed])])


def _score(store: Store, job: Job, part: int) -> Outcome:
    setting = _Setting(store, job)
    scope, run = divmod(part, setting.runs)
    design, measures = setting.designs[scope], setting.measures
    if len(stretches := design.stretches) == 1:
        sums = setting.sum_stretch(scope, run, stretches[0])
    else:
        sums = add_spans(unpack(each)[1] for each in artifacts.stream(store, job.id, _SUMS, part, len(stretches), 1))
    packed = [
        Packed(_SCORED, place, pack(None, scored._asdict(), transient=True), run)
        for place, scored in enumerate(score_run(design, run, measures, sums).values(), scope * len(measures))
    ]
    return Outcome([artifacts.discard(job.id, _SUMS, part), artifacts.put(job.id, packed)])


def _conclude(store: Store, job: Job, _part: int) -> Outcome:
    setting, spec = _Setting(store, job), job.spec
    documents: list[dict[str, Any]] = []
    checks: list[dict[str, Any]] = []
    whole: dict[str, Any] = {}
    for scope, described in enumerate([whole, *spec["slices"]]):
        comparison = setting.conclude(scope)
        documents.append(described | comparison.as_document())
        found = check_drops(comparison, spec["margins"], spec["higher_is_better"])
        checks += [{"slice": described.get("name")} | asdict(check) for check in found]
    document, *slices = documents
    if slices:
        document |= {"by": spec["by"], "slices": slices}
    if spec["margins"]:
        document["gate"] = {"passed": all(check["result"].passes for check in checks), "checks": checks}
    spent = [artifacts.discard(job.id, name) for name in (_SCORED, *map(copies_for, range(len(documents))))]
    return Outcome([*spent, artifacts.put(job.id, [Packed(RESULT, 0, pack(document))])], result={})


def warm_up() -> None:
    from mtscore.analysis.in_memory import compare

    compare({"a": ["a", "b"], "b": ["b", "b"]}, ["a", "b"], "wer")


STEPS = {SUM: _sum, SCORE: _score, CONCLUDE: _conclude}

"""What each shard of a comparison computes. A corpus of one stretch skips the first stage."""

from mtscore.analysis.design import Design, spans_of
from mtscore.analysis.in_memory import compare
from mtscore.analysis.measures import Measure, Statistics
from mtscore.analysis.resampling import add_spans, score_run, sum_span
from mtscore.analysis.significance import Scored, conclude
from mtscore.corpus.levels import Level
from mtscore.jobs.comparing.result import RESULT
from mtscore.jobs.comparing.sources import measures_of, scored_statistics, unit_codes
from mtscore.store import artifacts
from mtscore.store.artifacts import Packed
from mtscore.store.jobs import get_job
from mtscore.store.packing import pack, unpack
from mtscore.store.schema import Store
from mtscore.store.shards import Outcome
from mtscore.store.tables import Job

SUM, SCORE, CONCLUDE = "sum", "score samples", "conclude"

GIVEN = "given"
"""By a span's first unit: the statistics of imported and human scores."""
_SUMS = "sums"
"""By run, a piece per stretch."""
_SCORED = "scored"
"""By measure, a piece per run."""


def _setting(store: Store, job: Job) -> tuple[Design, Job, list[Measure]]:
    scoring = get_job(store, job.spec["scoring_job"])
    return Design(**job.spec["design"]), scoring, measures_of(scoring, job.spec["higher_is_better"])


def _sum_stretch(store: Store, job: Job, run: int, stretch: int) -> Statistics:
    design, scoring, measures = _setting(store, job)
    codes = None if design.resample == Level.SEGMENT else unit_codes(store, scoring, design.resample)

    def summed(span: range) -> Statistics:
        statistics = scored_statistics(store, scoring, measures, span, codes)
        for packed in artifacts.fetch(store, job.id, GIVEN, span.start):
            statistics |= unpack(packed)[1]
        return sum_span(design, run, span, statistics)

    return add_spans(map(summed, spans_of(design.stretches[stretch], job.spec["width"])))


def _sum(store: Store, job: Job, tile: int) -> Outcome:
    run, stretch = divmod(tile, len(Design(**job.spec["design"]).stretches))
    packed = Packed(_SUMS, run, pack(None, _sum_stretch(store, job, run, stretch), transient=True), stretch)
    return Outcome([artifacts.put(job.id, [packed])])


def _score(store: Store, job: Job, run: int) -> Outcome:
    design, _, measures = _setting(store, job)
    if (stretches := len(design.stretches)) == 1:
        sums = _sum_stretch(store, job, run, 0)
    else:
        sums = add_spans(unpack(packed)[1] for packed in artifacts.stream(store, job.id, _SUMS, run, stretches, 1))
    packed = [
        Packed(_SCORED, place, pack(None, scored._asdict(), transient=True), run)
        for place, scored in enumerate(score_run(design, run, measures, sums).values())
    ]
    return Outcome([artifacts.discard(job.id, _SUMS, run), artifacts.put(job.id, packed)])


def _conclude(store: Store, job: Job, _part: int) -> Outcome:
    design, _, measures = _setting(store, job)

    def runs_of(name: str) -> list[Scored]:
        place = [measure.name for measure in measures].index(name)
        return [Scored(**unpack(packed)[1]) for packed in artifacts.fetch(store, job.id, _SCORED, place)]

    result = Packed(RESULT, 0, pack(conclude(design, measures, runs_of).as_document()))
    spent = [artifacts.discard(job.id, name) for name in (GIVEN, _SCORED)]
    return Outcome([*spent, artifacts.put(job.id, [result])], result={})


def warm_up() -> None:
    compare({"a": ["a", "b"], "b": ["b", "b"]}, ["a", "b"], "wer")


STEPS = {SUM: _sum, SCORE: _score, CONCLUDE: _conclude}

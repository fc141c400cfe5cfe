"""What each shard of a scoring job computes. NIST adds the first two stages."""

import socket

import numpy as np

from mtscore.combination import Combination
from mtscore.errors import JobError
from mtscore.jobs.scoring.combinations import combine
from mtscore.metrics.batch import Batch, ReferenceCounts
from mtscore.metrics.metric import FIXED_POINT, Metric, exact_sum, to_fixed_point
from mtscore.metrics.ngram_counts import Parcel, count_partition, gather_counts, split_references
from mtscore.metrics.options import Options
from mtscore.metrics.registry import METRICS, measure
from mtscore.scoring import score_systems
from mtscore.store import artifacts
from mtscore.store.artifacts import Packed
from mtscore.store.bulk import insert_rows
from mtscore.store.corpus import batch_span, read_text
from mtscore.store.packing import pack, unpack
from mtscore.store.schema import Store
from mtscore.store.segment_scores import insert_segment_scores
from mtscore.store.shards import Outcome
from mtscore.store.tables import CorpusScore, Job

SPLIT_NGRAMS, COUNT_NGRAMS, SCORE, TOTAL = "split n-grams", "count n-grams", "score", "total"

TEXT_ROLES = ("references", "systems", "source")
STATISTICS = "statistics"
"""Per batch: each statistic as (fields, segments, systems)."""
# These last only until the stage that reads them has committed.
_ROUTES, _PARCELS, _PARCEL_SIZES, _COUNTS, _SUMS = "routes", "parcels", "parcel sizes", "counts", "sums"


def settings_of(job: Job) -> tuple[Options, list[Metric]]:
    """A job's options and metrics, if this installation would score them exactly as its submitter's would."""
    options = Options.choose(**job.spec["options"])
    for name, signature in job.spec["signatures"].items():
        ours = METRICS[name].signature(options, job.spec["references"]) if name in METRICS else f"no {name}"
        if ours != signature:
            raise JobError(
                f"The job needs {signature}, but mtscore on {socket.gethostname()} has {ours}. "
                "Run the same version of mtscore everywhere."
            )
    return options, [METRICS[name] for name in job.spec["signatures"]]


def _split_ngrams(store: Store, job: Job, batch: int) -> Outcome:
    references = read_text(store, job, "references", batch)
    routes, parcels = split_references(references, settings_of(job)[0], job.spec["partitions"])
    packed = [
        Packed(_ROUTES, batch, pack(None, {"routes": routes}, transient=True)),
        Packed(_PARCEL_SIZES, batch, pack([len(parcel.grams) for parcel in parcels])),
        *(
            Packed(_PARCELS, partition, pack(parcel.vocabulary, {"grams": parcel.grams}, transient=True), piece=batch)
            for partition, parcel in enumerate(parcels)
        ),
    ]
    return Outcome([artifacts.put(job.id, packed)])


def _count_ngrams(store: Store, job: Job, partition: int) -> Outcome:
    settings_of(job)
    sizes = np.array([unpack(packed)[0] for packed in artifacts.fetch(store, job.id, _PARCEL_SIZES)])
    stored = map(unpack, artifacts.stream(store, job.id, _PARCELS, partition, job.spec["batches"]))
    parcels = (Parcel(vocabulary, arrays["grams"]) for vocabulary, arrays in stored)
    answers, tokens = count_partition(parcels, int(sizes[:, partition].sum())), int(sizes.sum())
    packed = [
        Packed(_COUNTS, batch, pack(tokens, {"counts": counts}, transient=True), partition)
        for batch, counts in enumerate(answers)
    ]
    return Outcome([artifacts.discard(job.id, _PARCELS, partition), artifacts.put(job.id, packed)])


def _reference_counts(store: Store, job: Job, batch: int) -> ReferenceCounts:
    [routes] = artifacts.fetch(store, job.id, _ROUTES, batch)
    answers = [unpack(packed) for packed in artifacts.fetch(store, job.id, _COUNTS, batch)]
    return gather_counts(unpack(routes)[1]["routes"], [arrays["counts"] for _, arrays in answers], answers[0][0])


def _score(store: Store, job: Job, part: int) -> Outcome:
    options, metrics = settings_of(job)
    counts = _reference_counts(store, job, part) if job.spec["partitions"] else None
    batch = Batch(read_text(store, job, "references", part), read_text(store, job, "systems", part), options, counts)
    statistics = measure(batch, metrics)
    scores = {metric.name: metric.score_segments(statistics[metric.statistic.name], options) for metric in metrics}
    sums = {name: exact_sum(values).tolist() for name, values in statistics.items()}
    combined = {name: combine(Combination.from_json(saved), scores) for name, saved in job.spec["combinations"].items()}
    totals = {name: exact_sum(to_fixed_point(values)).tolist() for name, values in combined.items()}
    packed = [
        Packed(STATISTICS, part, pack(None, {name: np.moveaxis(values, 2, 0) for name, values in statistics.items()})),
        Packed(_SUMS, part, pack({"sums": sums, "combined": totals, "composed": batch.composed_segments})),
    ]
    return Outcome(
        [
            *(artifacts.discard(job.id, name, part) for name in (_ROUTES, _COUNTS)),
            artifacts.put(job.id, packed),
            *insert_segment_scores(job.id, batch_span(store, job.id, part)[0], scores | combined),
        ]
    )


def _total(store: Store, job: Job, _part: int) -> Outcome:
    options, metrics = settings_of(job)
    sums, composed = {metric.statistic.name: np.array(0, object) for metric in metrics}, 0
    combined = dict.fromkeys(job.spec["combinations"], np.array(0, object))
    for notes, _ in map(unpack, artifacts.fetch(store, job.id, _SUMS)):
        sums = {name: total + np.array(notes["sums"][name], object) for name, total in sums.items()}
        combined = {name: total + np.array(notes["combined"][name], object) for name, total in combined.items()}
        composed += notes["composed"]
    scores = {metric.name: metric.score_sums(sums[metric.statistic.name], options) for metric in metrics}
    scores |= {name: total / FIXED_POINT / job.spec["segments"] for name, total in combined.items()}
    rows = [
        {"system": system, "metric": name, "score": score}
        for name, by_system in scores.items()
        for system, score in enumerate(by_system.tolist())
    ]
    spent = [artifacts.discard(job.id, name) for name in (_SUMS, _PARCEL_SIZES)]
    return Outcome([*spent, insert_rows(CorpusScore, job.id, rows)], result={"normalized_segments": composed})


def warm_up() -> None:
    score_systems({"a": ["a"], "b": ["b"]}, ["a"], METRICS)


STEPS = {SPLIT_NGRAMS: _split_ngrams, COUNT_NGRAMS: _count_ngrams, SCORE: _score, TOTAL: _total}

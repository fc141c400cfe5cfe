"""What each shard of a scoring job computes. NIST adds two stages before scoring, and plugins one after."""

from collections import defaultdict
from typing import Any

import numpy as np

from mtscore.combination import Combination
from mtscore.jobs.scoring import nist_steps
from mtscore.jobs.scoring.combinations import combine
from mtscore.jobs.scoring.plugin_calls import make_call
from mtscore.jobs.scoring.settings import rescores_all, settings_of
from mtscore.metrics.arrays import Integers
from mtscore.metrics.batch import Batch
from mtscore.metrics.consensus import CONSENSUS
from mtscore.metrics.metric import FIXED_POINT, Metric, exact_sum, to_fixed_point
from mtscore.metrics.options import Options
from mtscore.metrics.registry import METRICS, measure
from mtscore.metrics.text.text import Text
from mtscore.scoring import score_systems
from mtscore.store import artifacts
from mtscore.store.artifacts import Packed
from mtscore.store.batches import join_statistics
from mtscore.store.corpus import batch_span, read_joined
from mtscore.store.packing import pack, unpack
from mtscore.store.schema import Store
from mtscore.store.segment_scores import Scores, insert_segment_scores
from mtscore.store.shards import Outcome
from mtscore.store.tables import STATISTICS, CorpusScore, Job
from mtscore.store.writes import insert_rows

SPLIT_NGRAMS, COUNT_NGRAMS, SCORE, CALL_PLUGIN, TOTAL = "split n-grams", "count n-grams", "score", "plugin", "total"

_SUMS = "sums"
"""Each shard's part of the totals, until they are added up."""

Statistics = dict[str, Integers]


def _measure(store: Store, job: Job, part: int, metrics: list[Metric], options: Options) -> tuple[Statistics, int]:
    """The statistics that the job does not inherit, and how many segments Unicode normalisation changed."""
    counts = nist_steps.reference_counts(store, job, part) if job.spec["partitions"] else None
    references, systems, inherited = (job.spec[key] for key in ("references", "systems", "inherited"))
    text = read_joined(store, job, "references", part) + read_joined(store, job, "systems", part, inherited)
    added = systems - inherited
    batch = Batch(Text.of_files(text, references + added), references, added, options, counts)
    if not (inherited and rescores_all(job.spec)):
        return measure(batch, metrics), batch.composed_segments
    everybody = Batch(Text.of_files(read_joined(store, job, "systems", part), systems), 0, systems, options)
    others = [metric for metric in metrics if metric is not CONSENSUS]
    return measure(batch, others) | measure(everybody, [CONSENSUS]), batch.composed_segments


def _score(store: Store, job: Job, part: int) -> Outcome:
    options, metrics = settings_of(job)
    fresh, composed = _measure(store, job, part, metrics, options)
    piece, first_system = {name: np.moveaxis(values, 2, 0) for name, values in fresh.items()}, job.spec["inherited"]
    if first_system and rescores_all(job.spec):
        earlier = [unpack(each)[1] for each in artifacts.fetch(store, job.id, STATISTICS, part)]
        fresh, first_system = join_statistics([*earlier, piece], job.spec["systems"]), 0
    scores = {metric.name: metric.score_segments(fresh[metric.statistic.name], options) for metric in metrics}
    combined = {name: combine(Combination.from_json(saved), scores) for name, saved in job.spec["combinations"].items()}
    packed = [
        Packed(STATISTICS, part, pack(None, piece), job.spec["inherited"]),
        Packed(_SUMS, part, _pack_sums(fresh, combined, composed)),
    ]
    first_segment = batch_span(store, job.id, part)[0]
    return Outcome(
        [
            *nist_steps.discard_counts(job, part),
            artifacts.put(job.id, packed),
            *(insert_segment_scores(job.id, first_segment, scores | combined, first_system) if scores else []),
        ]
    )


def _call_plugin(store: Store, job: Job, part: int) -> Outcome:
    segments, scores = make_call(store, job, part)
    sums = Packed(_SUMS, part, _pack_sums({}, scores), piece=1)
    rows = insert_segment_scores(job.id, segments.start + 1, scores, job.spec["inherited"])
    return Outcome([artifacts.put(job.id, [sums]), *rows])


def _pack_sums(statistics: Statistics, to_average: Scores, composed: int = 0) -> bytes:
    """The arrays cover the job's last systems: all, or those that are not inherited."""
    sums = statistics | {f"total {name}": to_fixed_point(values) for name, values in to_average.items()}
    return pack({"sums": {name: exact_sum(values).tolist() for name, values in sums.items()}, "composed": composed})


def _total(store: Store, job: Job, _part: int) -> Outcome:
    options, metrics = settings_of(job)
    sums: dict[str, Any] = defaultdict(int)
    composed = 0
    for notes, _ in map(unpack, artifacts.fetch(store, job.id, _SUMS)):
        for name, values in notes["sums"].items():
            sums[name] += np.array(values, object)
        composed += notes["composed"]
    scores = {metric.name: metric.score_sums(sums[metric.statistic.name], options) for metric in metrics}
    for name in (*job.spec["plugins"], *job.spec["combinations"]):
        scores[name] = sums[f"total {name}"] / FIXED_POINT / job.spec["segments"]
    rows = [
        {"system": system, "metric": name, "score": score}
        for name, by_system in scores.items()
        for system, score in enumerate(by_system.tolist(), job.spec["systems"] - len(by_system))
    ]
    writes = [artifacts.discard(job.id, _SUMS), insert_rows(CorpusScore, job.id, rows)]
    return Outcome(writes, result={"normalized_segments": composed})


def warm_up() -> None:
    """Entities, long lines and many words have kernels of their own."""
    score_systems({"a": ["&amp;"], "b": ["b" * 100]}, [" ".join(map(str, range(100)))], METRICS)


STEPS = {
    SPLIT_NGRAMS: nist_steps.split_ngrams,
    COUNT_NGRAMS: nist_steps.count_ngrams,
    SCORE: _score,
    CALL_PLUGIN: _call_plugin,
    TOTAL: _total,
}

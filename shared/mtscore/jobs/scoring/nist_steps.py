"""Counting reference n-grams for NIST: each batch deals its own out to partitions, which count and answer."""

import numpy as np

from mtscore.jobs.scoring.settings import settings_of
from mtscore.metrics.batch import Batch, ReferenceCounts
from mtscore.metrics.ngram_counts import Parcel, count_partition, gather_counts, split_references
from mtscore.metrics.text.text import Text
from mtscore.store import artifacts
from mtscore.store.artifacts import Packed
from mtscore.store.corpus import read_joined
from mtscore.store.packing import pack, unpack
from mtscore.store.schema import Store
from mtscore.store.shards import Outcome
from mtscore.store.tables import Job
from mtscore.store.writes import Write

# These last only until the stage that reads them has committed.
_ROUTES, _PARCELS, _PARCEL_SIZES, _COUNTS = "routes", "parcels", "parcel sizes", "counts"


def split_ngrams(store: Store, job: Job, batch: int) -> Outcome:
    files = job.spec["references"]
    text = Text.of_files(read_joined(store, job, "references", batch), files)
    routes, parcels = split_references(Batch(text, files, 0, settings_of(job)[0]), job.spec["partitions"])
    packed = [
        Packed(_ROUTES, batch, pack(None, {"routes": routes}, transient=True)),
        Packed(_PARCEL_SIZES, batch, pack([len(parcel.grams) for parcel in parcels])),
        *(
            Packed(_PARCELS, partition, pack(None, parcel._asdict(), transient=True), piece=batch)
            for partition, parcel in enumerate(parcels)
        ),
    ]
    return Outcome([artifacts.put(job.id, packed)])


def count_ngrams(store: Store, job: Job, partition: int) -> Outcome:
    settings_of(job)
    sizes = np.array([unpack(packed)[0] for packed in artifacts.fetch(store, job.id, _PARCEL_SIZES)])
    stored = map(unpack, artifacts.stream(store, job.id, _PARCELS, partition, job.spec["batches"]))
    parcels = (Parcel(**arrays) for _, arrays in stored)
    answers, tokens = count_partition(parcels, int(sizes[:, partition].sum())), int(sizes.sum())
    packed = [
        Packed(_COUNTS, batch, pack(tokens, {"counts": counts}, transient=True), partition)
        for batch, counts in enumerate(answers)
    ]
    return Outcome([artifacts.discard(job.id, _PARCELS, partition), artifacts.put(job.id, packed)])


def reference_counts(store: Store, job: Job, batch: int) -> ReferenceCounts:
    [routes] = artifacts.fetch(store, job.id, _ROUTES, batch)
    answers = [unpack(packed) for packed in artifacts.fetch(store, job.id, _COUNTS, batch)]
    return gather_counts(unpack(routes)[1]["routes"], [arrays["counts"] for _, arrays in answers], answers[0][0])


def discard_counts(job: Job, batch: int) -> list[Write]:
    return [artifacts.discard(job.id, name, batch) for name in (_ROUTES, _PARCEL_SIZES, _COUNTS)]

"""Each segment's label for one key, such as its document."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from mtscore.corpus.feed import DOCUMENT
from mtscore.errors import InputError, unknown_name
from mtscore.store.batches import label_keys
from mtscore.store.pruning import require_still_whole
from mtscore.store.schema import Store
from mtscore.store.tables import SegmentLabel, table_of

MOST_SLICES = 500
"""For tests and evaluations, which take a while for each slice."""

_LABELS = table_of(SegmentLabel)


class Labels(NamedTuple):
    codes: NDArray[np.int64]
    """For each segment, its label's place in `names`."""
    names: list[str]
    """In order of first appearance. Runs that share a name share a code, however far apart they lie."""
    key: str = DOCUMENT

    @property
    def sizes(self) -> NDArray[np.int64]:
        """The number of segments with each name."""
        return np.bincount(self.codes)


def read_labels(store: Store, job_id: int, key: str = DOCUMENT) -> Labels | None:
    """None if the job has no labels of this key."""
    query = select(_LABELS.c.value, _LABELS.c.last_segment - _LABELS.c.first_segment + 1)
    with store.reading() as connection:
        runs = connection.execute(query.filter_by(job_id=job_id, key=key).order_by(_LABELS.c.first_segment)).all()
    require_still_whole(store, job_id)
    if not runs:
        return None
    code_of: dict[str, int] = {}
    codes = [code_of.setdefault(value, len(code_of)) for value, _ in runs]
    return Labels(np.repeat(codes, [size for _, size in runs]), list(code_of), key)


def require_labels(store: Store, job_id: int, key: str, most: int | None = None) -> Labels:
    """The labels that a user asked to slice by, if they make no more than `most` slices."""
    keys = label_keys(store, job_id)
    matching = [key] if key in keys else [each for each in keys if each.casefold() == key.casefold()]
    if not (labels := read_labels(store, job_id, matching[0]) if matching else None):
        option = "--documents FILE" if key == DOCUMENT else f"--labels {key}=FILE"
        lack = f": {unknown_name('label', key, keys)}" if keys else f" has no {key} labels."
        raise InputError(f"Job {job_id}{lack} To have them, score with {option}.")
    if most and len(labels.names) > most:
        raise InputError(
            f"Job {job_id} has {len(labels.names):,} different {key} labels, and this takes up to {most:,}. "
            f"Use coarser labels, or see their scores with: mtscore results {job_id} --by {key}"
        )
    return labels

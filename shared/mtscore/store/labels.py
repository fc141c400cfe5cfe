"""Each segment's label for one key, such as its document."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from mtscore.store.schema import Store
from mtscore.store.tables import SegmentLabel, table_of

DOCUMENT = "document"
"""The key of the segment labels that `--documents` gives."""

_LABELS = table_of(SegmentLabel)


class Labels(NamedTuple):
    codes: NDArray[np.int64]
    """For each segment, its label's place in `names`."""
    names: list[str]
    """In order of first appearance. Runs that share a name share a code, however far apart they lie."""


def read_labels(store: Store, job_id: int, key: str = DOCUMENT) -> Labels | None:
    """None if the job has no labels of this key."""
    query = select(_LABELS.c.value, _LABELS.c.last_segment - _LABELS.c.first_segment + 1)
    with store.reading() as connection:
        runs = connection.execute(query.filter_by(job_id=job_id, key=key).order_by(_LABELS.c.first_segment)).all()
    if not runs:
        return None
    code_of: dict[str, int] = {}
    codes = [code_of.setdefault(value, len(code_of)) for value, _ in runs]
    return Labels(np.repeat(codes, [size for _, size in runs]), list(code_of))

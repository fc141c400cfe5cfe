"""Reading a finished comparison, without loading the mathematics."""

from typing import Any

from mtscore.store import artifacts
from mtscore.store.schema import Store
from mtscore.store.tables import Job

RESULT = "comparison"


def read_comparison(store: Store, job: Job) -> dict[str, Any]:
    """What `Comparison.as_document` gave, with any slices and gate, or nothing if the job is not done."""
    from mtscore.store.packing import unpack  # Loads NumPy, which listing and following jobs are spared.

    return next((unpack(packed)[0] for packed in artifacts.fetch(store, job.id, RESULT)), {})

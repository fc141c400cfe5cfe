"""Running one claimed shard to its commit. Threads and Celery tasks both come here."""

import logging
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

from mtscore.errors import MtscoreError, StoreUnavailableError
from mtscore.jobs.kinds import find_step
from mtscore.jobs.leases import renewing
from mtscore.store import shards
from mtscore.store.jobs import get_job, stop_job
from mtscore.store.schema import Store
from mtscore.store.tables import JobState, Shard

MOST_ATTEMPTS = 5
_RETRY_DELAY_SECONDS = 0.5
_OUTAGE_DELAY_SECONDS = 1.0

_log = logging.getLogger("mtscore")


def run_shard(store: Store, shard: Shard, *, patience: float, on_start: Callable[[], None] = lambda: None) -> bool:
    """Compute and commit, and return whether this call did it.

    If the store fails meanwhile, wait up to `patience` seconds for it, give the shard back uncounted, and raise.
    """
    try:
        on_start()
        return _attempt(store, shard)
    except StoreUnavailableError as outage:
        deadline = time.monotonic() + patience
        if patience:
            _log.warning("%s Waiting for it.", outage)
        while True:
            try:
                shards.give_back(store, shard, str(outage), delay=_OUTAGE_DELAY_SECONDS, was_attempt=False)
                break
            except StoreUnavailableError:
                if time.monotonic() >= deadline:
                    break
                time.sleep(_OUTAGE_DELAY_SECONDS)
        raise


def _attempt(store: Store, shard: Shard) -> bool:
    if shard.attempts > MOST_ATTEMPTS:
        _fail_job(store, shard, f"Its process died or froze {MOST_ATTEMPTS} times. It may have run out of memory.")
        return False
    try:
        with renewing(store, partial(shards.renew_lease, store, shard)):
            job = get_job(store, shard.job_id)
            return shards.commit_shard(store, shard, find_step(job.kind, shard.step)(store, job, shard.part))
    except StoreUnavailableError:
        raise
    except Exception as error:
        # Once a shard has been taken over or its job deleted, its inputs may be gone, and that is no failure.
        if shards.is_held(store, shard):
            _handle_failure(store, shard, error)
        return False


def _handle_failure(store: Store, shard: Shard, error: Exception) -> None:
    if isinstance(error, MtscoreError):
        _fail_job(store, shard, str(error))
        return
    # An unforeseen error's own message could quote the corpus, so only its kind and place are told.
    place = traceback.extract_tb(error.__traceback__)[-1]
    cause = f"{type(error).__name__} in {place.name} ({Path(place.filename).name}, line {place.lineno})"
    _log.warning("Job %d, %s, attempt %d: %s.", shard.job_id, shard.label, shard.attempts, cause)
    if shard.attempts < MOST_ATTEMPTS:
        shards.give_back(store, shard, cause, delay=_RETRY_DELAY_SECONDS, was_attempt=True)
    else:
        _fail_job(store, shard, f"{MOST_ATTEMPTS} attempts failed, the last with {cause}.")


def _fail_job(store: Store, shard: Shard, cause: str) -> None:
    stop_job(store, shard.job_id, JobState.FAILED, f"Step {shard.step!r} could not finish {shard.label}. {cause}")

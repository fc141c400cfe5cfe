"""The one task: claim a shard, run it, and wake workers for the next."""

import math
from contextlib import suppress
from functools import cache

from celery import Celery

from mtscore.errors import MtscoreError
from mtscore.jobs.runner import run_shard
from mtscore.settings import Settings
from mtscore.store.jobs import get_job, job_progress
from mtscore.store.schema import Store
from mtscore.store.shards import claim_shard
from mtscore.store.tables import JobState
from mtscore_worker.app import TASK
from mtscore_worker.broker import Broker, BrokerUnavailableError


def register_task(app: Celery, settings: Settings) -> None:
    @cache
    def services() -> tuple[Store, Broker]:
        """Made in the pool process, on its first task: connections must not cross a fork."""
        return Store(settings), Broker(settings)

    def shard(job: int, stage: int, batch: int, store: str, **_for_people: str) -> str:
        """Returns a line for Flower and the log."""
        try:
            if store != services()[0].uuid:
                return f"skipped: the message is for store {store}, and this worker uses {services()[0].name}"
            return _run(*services(), job, (stage, batch))
        except MtscoreError as error:
            return f"not done: {error}"

    app.task(name=TASK, shared=False)(shard)


def _run(store: Store, broker: Broker, job_id: int, which: tuple[int, int]) -> str:
    def wake_others() -> None:
        with suppress(BrokerUnavailableError):  # The reconciler sends it when Redis is back.
            broker.publish_due(store, job_id)

    if not (shard := claim_shard(store, job_id, which=which)):
        return "skipped: done, in other hands, or its job has stopped"
    committed = run_shard(store, shard, patience=math.inf, on_start=wake_others)
    wake_others()
    job = get_job(store, job_id)
    progress = (
        f"{job_progress(store, job).work_done / job.work:.0%} done" if job.state == JobState.RUNNING else job.state
    )
    return f"{'committed' if committed else 'not committed'}; job {job_id} is {progress} (after {shard.step})"

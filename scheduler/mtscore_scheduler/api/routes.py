"""The endpoints. Each parses its request, calls the library, and replies."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import Any

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, HTTPException

from mtscore.errors import InputError, JobError, unknown_name
from mtscore.jobs.translating.gathering import Gatherer
from mtscore.jobs.translating.plan import plan_translation
from mtscore.metrics.registry import METRICS
from mtscore.plugins import find_plugin, installed_plugins
from mtscore.scoring import ScoringOptions
from mtscore.scoring import score as score_system
from mtscore.selection import Selector
from mtscore.selection.services.contest import Contest
from mtscore.selection.services.judges import QUORUM, ROUND_TRIP, settle_selector
from mtscore.store.jobs import find_job, job_progress
from mtscore.store.schema import Store
from mtscore.store.services import list_services
from mtscore.store.tables import Job, JobState
from mtscore_scheduler.api import bodies
from mtscore_scheduler.api.choices import check_aligned, choose
from mtscore_scheduler.views.job import VIEWS

# Less text than this is scored sooner than it is handed to a thread and back.
_CHARACTERS_SCORED_IN_PLACE = 4_000
_TRANSLATIONS_AT_ONCE = 64


def add_scoring(app: FastAPI) -> None:
    @app.post("/score")
    async def score(request: bodies.ScoreRequest) -> bodies.ScoreReply:
        """Score one system's sentence or sentences."""
        references: Any = request.references
        options: ScoringOptions = {
            "tokenize": request.tokenize,
            "lowercase": request.lowercase,
            "normalize": request.normalize,
        }
        texts = request.hypotheses, references
        run = partial(
            score_system, *texts, request.metrics, source=request.source, language=request.language, **options
        )
        size = sum(len(line) + 1 for lines in (request.hypotheses, *references) for line in lines)
        # A plugin may take any time over one sentence.
        is_quick = size < _CHARACTERS_SCORED_IN_PLACE and all(name in METRICS for name in request.metrics)
        scores = run() if is_quick else await to_thread.run_sync(run)
        segments = {name: values.tolist() for name, values in scores.segments.items()}
        return bodies.ScoreReply(corpus=scores.corpus, segments=segments, signatures=scores.signatures)


def add_selection(app: FastAPI, gatherer: Gatherer, selectors: Mapping[str, Selector]) -> None:
    # Threads of their own, so that waiting for a slow service holds up no other endpoint.
    waiting = CapacityLimiter(_TRANSLATIONS_AT_ONCE)

    def named(name: str | None) -> Selector | None:
        if name is not None and name not in selectors:
            raise InputError(unknown_name("selector", name, selectors))
        return selectors[name] if name else None

    def translate_and_choose(request: bodies.TranslateRequest) -> bodies.TranslateReply:
        references: Any = request.references
        check_aligned({"source": request.source}, references)
        asked = named(request.selector)
        plan = plan_translation(
            gatherer.store, request.language, request.services, len(references), asked, request.back
        )
        contest, usage, back = gatherer.gather(plan, request.source, references)
        if all(service.failed and not service.translated for service in usage):
            reasons = " ".join(f"{service.name}: {service.failures[0].reason}." for service in usage)
            raise HTTPException(HTTPStatus.BAD_GATEWAY, f"Every service failed. {reasons}")
        return bodies.TranslateReply(choices=choose(contest, plan.selector), services=usage, back=back)

    @app.post("/translate")
    async def translate(request: bodies.TranslateRequest) -> bodies.TranslateReply:
        """Ask the registered services, and choose each segment's best translation."""
        return await to_thread.run_sync(translate_and_choose, request, limiter=waiting)

    @app.post("/select")
    def select(request: bodies.SelectRequest) -> bodies.SelectReply:
        """Choose among given candidates, by their references or else by their consensus."""
        references: Any = request.references
        columns = {f"candidates.{name}": lines for name, lines in request.candidates.items()}
        check_aligned(columns | ({} if request.source is None else {"source": request.source}), references)
        selector = settle_selector(named(request.selector), len(references), len(columns))
        if ROUND_TRIP in selector.metrics:
            raise InputError(f"Give references, or {QUORUM} candidates or more. Only /translate can make a round trip.")
        contest = Contest(request.source, request.candidates, references, request.language)
        return bodies.SelectReply(choices=choose(contest, selector))

    @app.get("/services")
    def services() -> bodies.ServicesReply:
        """The registered services, without their commands and addresses."""
        shown = (bodies.ServiceEntry.model_validate(each.to_json()) for each in list_services(gatherer.store))
        return bodies.ServicesReply(services=list(shown))

    @app.get("/metrics")
    def metrics() -> bodies.MetricsReply:
        """The metrics and selectors that a request may name."""
        entries = [
            bodies.MetricEntry(
                name=name, higher_is_better=metric.higher_is_better, needs_references=metric.statistic.needs_references
            )
            for name, metric in METRICS.items()
        ]
        for name in (name for name in installed_plugins() if name not in METRICS):
            with suppress(JobError):  # It cannot be imported, so it is not on offer.
                entries.append(bodies.MetricEntry.model_validate({"name": name} | vars(find_plugin(name).plugin)))
        return bodies.MetricsReply(metrics=entries, selectors=list(selectors))


def add_jobs(app: FastAPI, store: Store) -> None:
    def found(job: str) -> Job:
        try:
            return find_job(store, job)
        except InputError:  # Its message says where the store is.
            raise HTTPException(HTTPStatus.NOT_FOUND, "There is no such job.") from None

    def describe(job: Job) -> bodies.JobStatus:
        done = 1 if job.state == JobState.DONE else job_progress(store, job).work_done / job.work
        return bodies.JobStatus(
            job=job.id, name=job.name, kind=job.kind, state=job.state, progress=done, error=job.error
        )

    @app.get("/jobs/{job}")
    def status(job: str) -> bodies.JobStatus:
        """How far a job has come. It goes by its id or its name."""
        return describe(found(job))

    @app.get("/jobs/{job}/results")
    def results(job: str) -> dict[str, Any]:
        """A finished job's results, as `mtscore results --format json` gives them. Until then, 409."""
        if (named := found(job)).state != JobState.DONE:
            raise HTTPException(HTTPStatus.CONFLICT, f"Job {named.id} has no results: its state is {named.state}.")
        document: dict[str, Any] = VIEWS[named.kind].present(store, named)[0]
        return describe(named).model_dump() | document

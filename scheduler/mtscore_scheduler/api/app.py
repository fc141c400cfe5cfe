"""The application: its endpoints behind the guard, its documentation, and how errors become statuses."""

import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline

import mtscore
from mtscore.errors import InputError, JobError, MtscoreError
from mtscore.jobs.translating.gathering import Gatherer
from mtscore.selection import Selector
from mtscore_scheduler.api import routes
from mtscore_scheduler.api.bodies import Refusal
from mtscore_scheduler.api.guard import DOCS_FILES, Guard

NO_TELEMETRY = {"tracing": False, "metrics": False, "logs": False}
"""Else FastAPI looks for an OpenTelemetry provider on every request."""


def create_app(gatherer: Gatherer, selectors: Mapping[str, Selector], token: str | None) -> FastAPI:
    app = FastAPIOffline(  # FastAPI's own page of documentation loads its scripts from another host.
        title="mtscore",
        version=mtscore.__version__,
        summary="Score machine translation, and pick the best translation of each sentence.",
        redoc_url=None,
        telemetry=NO_TELEMETRY,
        static_url=DOCS_FILES,
        swagger_ui_parameters={"validatorUrl": None},
        responses={"4XX": {"model": Refusal, "description": "Refused: 413 if too large, 422 if it cannot be used."}},
        exception_handlers={MtscoreError: _explain, RequestValidationError: _explain_invalid},
    )
    routes.add_scoring(app)
    routes.add_selection(app, gatherer, selectors)
    routes.add_jobs(app, gatherer.store)
    app.add_middleware(Guard, token=token)
    if token:  # The guard does the checking. This gives the page its button for the token.
        schema = app.openapi()
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{"token": []}]
    return app


async def _explain(_request: Request, error: MtscoreError) -> JSONResponse:
    if isinstance(error, InputError):
        return JSONResponse({"detail": str(error)}, HTTPStatus.UNPROCESSABLE_ENTITY)
    logging.getLogger("mtscore").error("%s", error)
    if isinstance(error, JobError):  # As from a faulty plugin.
        return JSONResponse({"detail": "That failed. The server's log says why."}, HTTPStatus.INTERNAL_SERVER_ERROR)
    return JSONResponse({"detail": "The store failed. The server's log says why."}, HTTPStatus.SERVICE_UNAVAILABLE)


async def _explain_invalid(_request: Request, error: RequestValidationError) -> JSONResponse:
    """One problem, in the form of every other refusal. FastAPI's own reply would quote the whole request."""
    # A value that fits no form of a field has a problem for each, and the deepest is the most exact.
    problem = max(error.errors(), key=lambda each: len(each["loc"]))
    place = [str(part) for part in problem["loc"][1:] if "[" not in str(part)]
    where = "The body" if problem["type"] == "json_invalid" or not place else ".".join(place)[:200]
    detail = f"{where}: {problem['msg']}.".encode(errors="replace").decode()
    return JSONResponse({"detail": detail}, HTTPStatus.UNPROCESSABLE_ENTITY)

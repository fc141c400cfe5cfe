"""Putting a report's data, scripts and styles into one file."""

import base64
import gzip
import hashlib
import json
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

import mtscore
from mtscore.store.schema import Store
from mtscore.store.tables import Job
from mtscore_scheduler.report.contents import ReportRequest, gather_contents

_FOLDER = Path(__file__).parent
_SCRIPTS = (
    "elements",
    "charts",
    "leaderboard",
    "breakdowns",
    "slices",
    "trend",
    "differences",
    "sentences",
    "stars",
    "agreement",
    "selection",
    "main",
)
_MOST_DATA_BYTES = 8_000_000
"""With the scripts, under 10 MB."""


def _read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _encoded(contents: dict[str, Any]) -> str:
    """Compressed JSON in Base64, which no text in it can break out of. Sentences that do not fit are dropped."""
    while True:
        plain = json.dumps(contents, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        encoded = base64.b64encode(gzip.compress(plain.encode(errors="replace"), 4, mtime=0))
        if len(encoded) <= _MOST_DATA_BYTES or len(sentences := contents["sentences"]) == 1:
            return encoded.decode()
        del sentences[max(int(len(sentences) * 0.9 * _MOST_DATA_BYTES / len(encoded)), 1) :]


def build_page(store: Store, job: Job, request: ReportRequest) -> bytes:
    library = "/*\n" + _read("echarts/NOTICE") + "\n*/\n" + _read("echarts/echarts.min.js")
    scripts = [library, "\n".join(['"use strict";', *(_read(f"assets/{name}.js") for name in _SCRIPTS)])]
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(_read("assets/page.html"))
    return template.render(
        title=job.name or f"Job {job.id}",
        version=mtscore.__version__,
        style=_read("assets/page.css"),
        scripts=scripts,
        digests=[base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts],
        data=_encoded(gather_contents(store, job, request)),
    ).encode()

"""Commands and jobs run in the test's own process, where they take milliseconds and raise their errors."""

import json
import os
from contextlib import redirect_stdout
from io import StringIO
from unittest.mock import patch

from typer.main import get_command

from mtscore.jobs.embedded import run_embedded
from mtscore_scheduler.cli import app

_COMMAND = get_command(app)


def run_job(store, job_id, threads=None):
    return run_embedded(store, [job_id], threads)[0]


def printed(site, *arguments):
    with redirect_stdout(StringIO()) as output, patch.dict(os.environ, site.environment(), clear=True):
        _COMMAND.main([*map(str, arguments)], standalone_mode=False)
    return output.getvalue()


def document_of(site, *arguments):
    return json.loads(printed(site, *arguments, "--format", "json"))


def file_of(site, name, lines):
    return site.folder / site.write(name, lines)


def score_lines(site, reference, systems, *options):
    files = [f"{name}={file_of(site, f'{at}.txt', lines)}" for at, (name, lines) in enumerate(systems.items())]
    return document_of(site, "score", "-r", file_of(site, "ref.txt", reference), *files, *options)

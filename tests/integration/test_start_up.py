"""A command imports only what it uses."""

import subprocess
import sys

import pytest

from tests.in_process import score_lines

HEAVY = {"alembic", "celery", "jinja2", "llvmlite", "lxml", "numba", "numpy", "polars", "redis", "scipy"}
STORE = {"pydantic", "sqlalchemy"}


@pytest.mark.parametrize(
    ("command", "used"),
    [
        ("--help", set()),
        ("jobs", STORE),
        ("status last", STORE),
        ("results last", STORE),
        ("services list", STORE),
    ],
)
def test_a_light_command_stays_light(site, command, used):
    score_lines(site, ["a b"], {"one": ["a c"]})
    arguments = [sys.executable, "-X", "importtime", "-m", "mtscore_scheduler", *command.split()]
    done = subprocess.run(arguments, env=site.environment(), capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported & (HEAVY | STORE) == used

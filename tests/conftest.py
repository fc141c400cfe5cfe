import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.servers import Postgres, Redis, postgres_programs
from tests.site import Site

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_material():
    """The folder with the public test sets and known answers, which are not part of this repository."""
    folder = os.environ.get("MTSCORE_TEST_DATA")
    if not folder:
        pytest.skip("MTSCORE_TEST_DATA does not name the folder of reference material")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def data(reference_material):
    return reference_material / "data"


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("MTSCORE_TEST_NO_SKIPS") and reporter.stats.get("skipped"):
        reporter.write_line("\nMTSCORE_TEST_NO_SKIPS is set, so a skipped test is a failure.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture
def site(tmp_path):
    """No broker, and a SQLite store."""
    with closing(Site(tmp_path)) as made:
        yield made


@pytest.fixture
def redis_server(tmp_path):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed")
    server = Redis(tmp_path)
    yield server
    server.stop()


@pytest.fixture(scope="session")
def postgres_server():
    if not postgres_programs():
        pytest.skip("PostgreSQL is not installed")
    server = Postgres()
    yield server
    server.remove()


@pytest.fixture
def cluster(tmp_path, redis_server, postgres_server):
    """Redis and a new PostgreSQL store, with no worker yet."""
    with closing(Site(tmp_path, db=postgres_server.new_database(), broker=redis_server.url)) as made:
        yield made

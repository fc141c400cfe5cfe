import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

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

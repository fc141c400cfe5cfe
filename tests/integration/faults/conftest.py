import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.integration.faults.workloads import Fitting, Scoring


@pytest.fixture(params=[Scoring, Fitting], ids=lambda kind: kind.__name__)
def work(request):
    return request.param()


@pytest.fixture
def small_disk():
    """A file system of 64 MB."""
    with tempfile.TemporaryDirectory(prefix="mtscore-disk-") as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=64m,mode=755", "tmpfs", folder]
        if os.geteuid() != 0 or subprocess.run(mount).returncode:
            pytest.skip("filling a disk needs the right to mount one")
        yield Path(folder)
        subprocess.run(["umount", "--lazy", folder], check=True)

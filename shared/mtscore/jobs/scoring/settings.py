"""Reading a scoring job's spec."""

import socket
from typing import Any

from mtscore.errors import JobError
from mtscore.metrics.consensus import CONSENSUS
from mtscore.metrics.metric import Metric
from mtscore.metrics.options import Options
from mtscore.metrics.registry import METRICS
from mtscore.store.tables import Job


def settings_of(job: Job) -> tuple[Options, list[Metric]]:
    """A job's options and metrics, if this installation would score them exactly as its submitter's would."""
    options = Options.choose(**job.spec["options"])
    for name, signature in job.spec["signatures"].items():
        ours = METRICS[name].signature(options, job.spec["references"]) if name in METRICS else f"no {name}"
        if ours != signature:
            raise JobError(
                f"The job needs {signature}, but mtscore on {socket.gethostname()} has {ours}. "
                "Run the same version of mtscore everywhere."
            )
    return options, [METRICS[name] for name in job.spec["signatures"]]


def rescores_all(spec: dict[str, Any]) -> bool:
    """A new system changes the consensus of the others, and with it their rows and combinations."""
    return CONSENSUS.name in spec["signatures"]

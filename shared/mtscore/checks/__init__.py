"""Signs that a system's file is not what its user thinks, looked for while the corpus streams past."""

from mtscore.checks.findings import Finding, Kind
from mtscore.checks.stream import InputChecks

__all__ = ["Finding", "InputChecks", "Kind"]

"""Printing a measurement beside its targets."""

import os
import platform
from pathlib import Path


def heading(title):
    cpu = Path("/proc/cpuinfo").read_text().partition("model name")[2].split("\n")[0].strip("\t: ")
    print(f"\n## {title} ({cpu}, {os.cpu_count()} cores, Python {platform.python_version()})\n")


def line(what, measured, value=None, must=None, aim=None, unit="×", at_most=False):
    """`value` is the figure that the targets are about."""
    verdict = ""
    if value is not None:
        verdict = f"{value:,.{0 if value >= 20 else 2}f}{unit}"
        for kind, target in (("must", must), ("aim", aim)):
            if target is not None:
                met = value <= target if at_most else value >= target
                verdict += f"  {kind} {target:,}{unit}: {'met' if met else 'MISSED'}"
    print(f"{what:<46} {measured:<44} {verdict}", flush=True)

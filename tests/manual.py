"""The README and the docs, as blocks and links, and a reader who types the blocks in. See docs/development.md."""

import doctest
import multiprocessing
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

from tests.servers import MTSCORE

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "scheduler" / "mtscore_scheduler" / "example"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]

_FENCE = re.compile(r"^ *```(.*)\n((?s:.*?))^ *```\n", re.MULTILINE)
_BY_THE_CLOCK_OR_CACHE = re.compile(r"^(.*: \d+% of .*|Reading: .*|Compiling kernels .*)\n", re.MULTILINE)

# A command's first second goes on imports, so each is forked from a process that has done them and nothing else.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        "mtscore_scheduler.cli",
        "mtscore_scheduler.scoring_run",
        "mtscore.jobs.embedded",
        "mtscore.analysis",
        "alembic.command",
        __name__,
    ]
)


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    place: str

    @property
    def is_exempt(self):
        return self.text.startswith("# Needs ")

    def commands(self):
        """Each shell command, with the output that the page shows for it, or None."""
        text = self.text.replace("\\\n", "")
        if self.language == "sh":
            return [(line, None) for line in text.splitlines() if line and not line.startswith("#")]
        return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE) if self.language == "console" else []


def blocks_of(page):
    text = page.read_text(encoding="utf-8")
    lines = {match: text.count("\n", 0, match.start()) + 1 for match in _FENCE.finditer(text)}
    return [Block(*match.groups(), f"{page.name}:{line}") for match, line in lines.items()]


def prose_of(page):
    return _FENCE.sub("", page.read_text(encoding="utf-8"))


def links_of(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page))


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def type_in(line, last_status):
    """Run a line as bash would here. Returns its exit status, and what a terminal would be left showing."""
    with NamedTemporaryFile("r", encoding="utf-8") as screen:
        if line.startswith("mtscore ") and not set(re.sub(r"'.*?'| #.*", "", line)) & set("|&;<>"):
            words = _bash(f"printf '%s\\0' {line}", stdout=subprocess.PIPE, text=True).stdout.split("\0")[:-1]
            child = _FORKS.Process(target=_become_command, args=(words, dict(os.environ), screen.name))
            child.start()
            child.join(600)
            child.kill()
            status = child.exitcode
        else:
            with Path(screen.name).open("a") as output:
                status = _bash(f"(exit {last_status}); {line}", stdout=output, stderr=output).returncode
        return status, _BY_THE_CLOCK_OR_CACHE.sub("", screen.read())


def matches(shown, printed):
    """Exactly, but that `...` stands for any text."""
    return doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS)


def _bash(line, **options):
    environment = os.environ | {"PATH": f"{Path(MTSCORE).parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["bash", "-o", "pipefail", "-c", line]
    return subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, timeout=600, **options)


def _become_command(words, environment, screen):
    from mtscore_scheduler.cli import main

    os.environ.clear()
    os.environ.update(environment)
    with Path(screen).open("a") as output:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(output.fileno(), stream.fileno())
            stream.reconfigure(line_buffering=True)
    sys.argv = words
    main()

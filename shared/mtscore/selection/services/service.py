"""A translation service, as it is registered."""

import hashlib
import json
import os
import re
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from mtscore.corpus.files import check_name
from mtscore.errors import InputError, unknown_name
from mtscore.selection.services.direction import Direction


class Kind(StrEnum):
    COMMAND = "command"
    OPENAI = "openai"
    LIBRETRANSLATE = "libretranslate"
    DEEPL = "deepl"


_PACE: dict[str, dict[str, Any]] = {
    Kind.COMMAND: {"batch_size": 2000, "concurrency": 1, "timeout": 600, "retries": 0},  # Each run loads its model.
    Kind.OPENAI: {"batch_size": 1, "concurrency": 8, "timeout": 120, "retries": 3},
    Kind.LIBRETRANSLATE: {"batch_size": 20, "concurrency": 2, "timeout": 120, "retries": 3},
    Kind.DEEPL: {"batch_size": 50, "concurrency": 4, "timeout": 30, "retries": 3},
}
# A chat model may merge or split lines, and nothing would show which. DeepL's limit is its own.
_LARGEST_BATCH = {Kind.OPENAI: 1, Kind.DEEPL: 50}
# The settings that a kind needs, and those that it may also have.
_SETTINGS: dict[Kind, tuple[set[str], set[str]]] = {
    Kind.COMMAND: ({"command"}, {"paragraphs"}),
    Kind.OPENAI: ({"model"}, {"url", "key_variable", "prompt"}),
    Kind.LIBRETRANSLATE: ({"url"}, {"key_variable"}),
    Kind.DEEPL: ({"key_variable"}, {"url"}),
}
_SPELLING = {
    "command": "a command, after --",
    "paragraphs": "--paragraphs",
    "url": "--url",
    "model": "--model",
    "prompt": "--prompt",
    "key_variable": "--key-variable",
}


@dataclass(frozen=True)
class Service:
    name: str
    kind: Kind
    batch_size: int
    """The most lines in a request."""
    concurrency: int
    """The most requests under way."""
    timeout: float
    retries: int
    languages: tuple[str, ...] = ()
    """The pairs that it translates. With none, it is asked for any."""
    command: tuple[str, ...] = ()
    folder: str | None = None
    """Where the command runs, so that its relative paths mean the same wherever mtscore is started."""
    paragraphs: bool = False
    """Whether the command gets a blank line after each line, and gives one back."""
    url: str | None = None
    model: str | None = None
    prompt: str | None = None
    key_variable: str | None = None

    @classmethod
    def define(cls, name: str, kind: str, **settings: Any) -> "Service":
        """Check what a user asked for, and fill in its kind's defaults. A setting of None is not given."""
        if kind not in _PACE:
            raise InputError(unknown_name("kind", kind, map(str, Kind)))
        given = {key: value for key, value in settings.items() if value is not None}
        given["languages"] = [str(Direction.parse(pair)) for pair in given.get("languages", ())]
        if kind == Kind.COMMAND:
            given["folder"] = str(Path.cwd())
        service = cls.from_json(_PACE[kind] | given | {"name": check_name("service", name), "kind": kind})
        service._check()
        return service

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Service":
        typed: dict[str, Any] = {key: tuple(saved.get(key, ())) for key in ("languages", "command")}
        typed["kind"] = Kind(saved["kind"])
        return cls(**saved | typed)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def identity(self) -> str:
        """A digest of what decides its translations. Its name, key and pace do not."""
        deciding = [self.kind, self.command, self.folder, self.paragraphs, self.url, self.model, self.prompt]
        return hashlib.sha256(json.dumps(deciding).encode()).hexdigest()[:32]

    def translates(self, direction: Direction) -> bool:
        return not self.languages or str(direction) in self.languages

    def read_key(self) -> str | None:
        if not self.key_variable:
            return None
        if not re.fullmatch(r"[!-~]+", key := os.environ.get(self.key_variable, "").strip()):
            problem = "holds spaces or characters that no key has" if key else "is not set"
            raise InputError(f"The service {self.name} reads its key from {self.key_variable}, which {problem}.")
        return key

    def _check(self) -> None:
        needed, optional = _SETTINGS[self.kind]
        for setting, spelling in _SPELLING.items():
            if setting in needed and not getattr(self, setting):
                raise InputError(f"A service of the kind {self.kind} needs {spelling}.")
            if setting not in needed | optional and getattr(self, setting):
                raise InputError(f"A service of the kind {self.kind} does not take {spelling}.")
        # These two are not quoted, since a wrong value is likely to be the secret itself.
        if self.key_variable and not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,99}", self.key_variable):
            raise InputError("--key-variable takes a variable's name in capitals, as DEEPL_KEY, and never the key.")
        if self.url is not None and not _is_plain_url(self.url):
            raise InputError("--url must be http(s)://HOST[:PORT][/PATH], with no password or query in it.")
        if self.kind is Kind.OPENAI and not (self.url or self.key_variable):
            raise InputError("Give --key-variable for OpenAI itself, or --url for a compatible server.")
        if self.batch_size > (largest := _LARGEST_BATCH.get(self.kind, self.batch_size)):
            raise InputError(f"The largest --batch-size for the kind {self.kind} is {largest}.")
        if not self.timeout > 0:
            raise InputError("--timeout must be a number of seconds above 0.")
        if self.command and len(self.languages) != 1:
            raise InputError("A command translates one pair of languages. Name it, as in -l en-es.")
        if self.command and not shutil.which(self.command[0]):
            raise InputError(
                f"There is no program {self.command[0]!r}. No shell is used, so give it and its arguments as "
                "separate words, after --."
            )


def _is_plain_url(url: str) -> bool:
    with suppress(ValueError):
        parts = urlsplit(url)
        return bool(re.fullmatch(r"https?://[!-~]+", url) and parts.hostname and parts.port != 0) and not (
            set(url) & set("@?#")
        )
    return False

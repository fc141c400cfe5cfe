"""From which language into which."""

import re
from typing import NamedTuple

from mtscore.errors import InputError

_LANGUAGE = r"[a-z]{2,3}(?:[_-](?:[A-Z][a-z]{3}|[A-Z]{2}|[0-9]{3})){0,2}"
_PAIR = re.compile(f"({_LANGUAGE})-({_LANGUAGE})")


class Direction(NamedTuple):
    source: str
    target: str

    @classmethod
    def parse(cls, pair: str) -> "Direction":
        if not (found := _PAIR.fullmatch(pair.lower() if pair.isupper() else pair)):
            raise InputError(f"{pair[:40]!r} is not a language pair. Write it as en-de, or as en-pt-BR.")
        return cls(*(language.replace("_", "-") for language in found.groups()))

    @property
    def back(self) -> "Direction":
        return Direction(self.target, self.source)

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"

"""Matching the language tags in a file with the pair that the user named."""

import re
from collections.abc import Iterable

from mtscore.errors import InputError


def split_pair(pair: str | None) -> tuple[str | None, str | None]:
    """The source and target of `en-de`, `en-US-pt-BR` or plain `de`."""
    if not pair:
        return None, None
    *source, target = re.split(r"-(?=[a-z]{2,3}(?:[-_]|$))", pair.lower() if pair.isupper() else pair, maxsplit=1)
    return (source[0] if source else None), target


def primary(tag: str | None) -> str | None:
    """`de` for `de-AT`. None for what is no code, as the `any` and `German` of old test sets."""
    code = re.split("[-_]", (tag or "").strip().lower())[0]
    return code if re.fullmatch("[a-z]{2,3}", code) and code != "any" else None


def join_pair(source: str | None, target: str | None) -> str | None:
    return "-".join(filter(None, map(primary, (source, target)))) if primary(target) else None


def matching(wanted: str, tags: Iterable[str]) -> list[str]:
    """The tag that is the wanted one, or else those of its language."""
    tags = list(tags)
    exact = [tag for tag in tags if tag.lower().replace("_", "-") == wanted.lower().replace("_", "-")]
    return exact or [tag for tag in tags if primary(tag) and primary(tag) == primary(wanted)]


def pick(file: str, side: str, wanted: str | None, tags: Iterable[str]) -> str:
    """The one tag that is meant."""
    tags = list(tags)
    found = matching(wanted, tags) if wanted else tags
    if len(found) != 1:
        raise InputError(
            f"Cannot tell the {side} language of {file}{f', given {wanted!r}' if wanted else ''}. "
            f"Name the pair, as in -l en-de, out of: {', '.join(tags) or 'no other language'}."
        )
    return found[0]

"""What signatures say about comparing the scores of two jobs."""

import re


def signature_difference(one: str, other: str) -> str:
    """Only the settings that differ, as in "tok:intl against tok:13a"."""
    ones, others = one.split("|"), other.split("|")
    left, right = (
        "|".join(each for each in own if each not in rest) or "the default"
        for own, rest in ((ones, others), (others, ones))
    )
    return f"{left} against {right}"


def depends_on_rivals(signature: str) -> bool:
    """Whether a score changes with the job's other systems, as consensus and its combinations do."""
    return bool(re.search(r"^consensus\||\|combination:.*\*consensus[+|]", signature))

"""The families of metrics that are studied together."""

from collections.abc import Collection, Sequence

from mtscore.analysis.choices import split_names
from mtscore.errors import InputError, unknown_name

PAPER_FAMILIES = {
    "Accuracy": ("precision", "recall", "f1"),
    "BLEU-n": ("bleu1", "bleu2", "bleu3", "bleu4"),
    "Error rate": ("per", "wer", "cder"),
}


def choose_families(asked: Sequence[str | Sequence[str]] | None, known: Collection[str]) -> list[list[str]]:
    """A family may be one string, with commas. By default, the paper's, as far as their metrics are known."""
    if not asked:
        present = [[name for name in family if name in known] for family in PAPER_FAMILIES.values()]
        if not (families := [family for family in present if len(family) > 1]):
            raise InputError(
                f"No two of these metrics are in one of the paper's families: {', '.join(known)}. "
                "Score with the default metrics, or name a family of your own (--family bleu,chrf)."
            )
        return families
    families = []
    for given in [asked] if isinstance(asked, str) else asked:
        family = split_names([given]) if isinstance(given, str) else list(dict.fromkeys(given))
        for name in family:
            if name not in known:
                raise InputError(unknown_name("metric", name, known))
        if len(family) < 2:
            raise InputError(f"A family needs at least two metrics, as in bleu,chrf. {given!r} has {len(family)}.")
        families.append(family)
    return families

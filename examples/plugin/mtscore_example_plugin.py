"""Two metrics for mtscore: a plain one, and one with something to load and a queue of its own."""

import logging
import os
import re

from mtscore.plugins import Outputs, Plugin, Scorer


def length_gap(outputs: Outputs) -> list[int]:
    """How many characters each output is from its nearest reference."""
    return [
        min(abs(len(hypothesis) - len(reference)) for reference in references)
        for hypothesis, references in zip(outputs.hypotheses, outputs.references, strict=True)
    ]


def load_numbers_kept() -> Scorer:
    """A neural metric would import its libraries and load its model here."""
    logging.getLogger("mtscore").warning("Loading numbers-kept in process %d.", os.getpid())
    number = re.compile(r"\d+")

    def share_kept(source: str, hypothesis: str) -> float:
        wanted = set(number.findall(source))
        return 100 * len(wanted & set(number.findall(hypothesis))) / len(wanted) if wanted else 100

    return lambda outputs: [*map(share_kept, outputs.sources or [], outputs.hypotheses)]


LENGTH_GAP = Plugin(lambda: length_gap, higher_is_better=False)
NUMBERS_KEPT = Plugin(
    load_numbers_kept, bounded=True, needs_references=False, needs_source=True, queue="gpu", outputs_per_call=20
)

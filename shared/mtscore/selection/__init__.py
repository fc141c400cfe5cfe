"""Picking the best translation of each sentence: Shi's two-phase selection, and a learned alternative."""

from typing import TYPE_CHECKING

from mtscore.lazy_names import lazy_names

if TYPE_CHECKING:
    from mtscore.selection.candidates import Candidates
    from mtscore.selection.learned import Learned, Weighted
    from mtscore.selection.picks import NO_WINNER, Picks, normalised_quality
    from mtscore.selection.saving import load_selector, selector_from_json, selector_to_json
    from mtscore.selection.selector import Selector
    from mtscore.selection.two_phase import PAPER, TwoPhase, by_metric
    from mtscore.selection.writing import chosen_lines, winners_table, write_selection

__all__ = [
    "NO_WINNER",
    "PAPER",
    "Candidates",
    "Learned",
    "Picks",
    "Selector",
    "TwoPhase",
    "Weighted",
    "by_metric",
    "chosen_lines",
    "load_selector",
    "normalised_quality",
    "selector_from_json",
    "selector_to_json",
    "winners_table",
    "write_selection",
]

__getattr__ = lazy_names(
    __name__,
    candidates="Candidates",
    learned="Learned Weighted",
    picks="NO_WINNER Picks normalised_quality",
    saving="load_selector selector_from_json selector_to_json",
    selector="Selector",
    two_phase="PAPER TwoPhase by_metric",
    writing="chosen_lines winners_table write_selection",
)

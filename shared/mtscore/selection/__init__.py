"""Picking the best translation of each sentence: Shi's two-phase selection, and a learned alternative."""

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

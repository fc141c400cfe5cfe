"""Quinlan's C4.5, with the defaults of Weka's J48."""

from mtscore.selection.c45.growing import train_tree

__all__ = ["train_tree"]

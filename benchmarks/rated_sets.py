"""Scoring a public test set that has human ratings."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

import mtscore
from mtscore.combination import RatedSet


def _lines(path: Path) -> list[str]:
    return path.read_bytes().decode().removesuffix("\n").split("\n")


def load_rated_set(folder: Path, metrics: Sequence[str]) -> RatedSet:
    systems = {path.stem: _lines(path) for path in sorted((folder / "systems").glob("*.txt"))}
    reference = _lines(next(folder.glob("reference*.txt")))
    scored = mtscore.score_systems(systems, reference, metrics=metrics)
    human = np.full((len(reference), len(systems)), np.nan)
    ratings = pl.read_csv(folder / "judgments.tsv", separator="\t", infer_schema_length=None)
    for segment, system, score in ratings.group_by("segment", "system").agg(pl.col("score").mean()).iter_rows():
        human[segment - 1, list(systems).index(system)] = score
    scores = {metric: np.stack([scored[name].segments[metric] for name in systems], axis=1) for metric in metrics}
    return RatedSet(human, scores, _lines(folder / "documents.txt"))

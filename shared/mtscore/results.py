"""What scoring from Python returns. Polars is imported only when a dataframe is asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mtscore.metrics.arrays import Floats

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Scores:
    """One system's results, each keyed by metric name."""

    corpus: dict[str, float]
    """The score of the whole corpus, from summed statistics. It is not the mean of the segment scores."""
    segments: dict[str, Floats]
    """A score for each segment."""
    signatures: dict[str, str]
    """The settings behind the scores. Report them with the numbers."""

    def segment_frame(self) -> "pl.DataFrame":
        """`segment` (from 1) and a column per metric."""
        import polars as pl

        return pl.DataFrame(self.segments).select(pl.int_range(1, pl.len() + 1).alias("segment"), pl.all())


class SystemScores(dict[str, Scores]):
    """Each system's results, by its name."""

    def corpus_frame(self) -> "pl.DataFrame":
        """`system` and a column per metric."""
        return frame_by_system({name: scores.corpus for name, scores in self.items()})

    def segment_frame(self) -> "pl.DataFrame":
        """`system`, `segment` (from 1) and a column per metric, in the order of `mtscore export`."""
        import polars as pl

        frames = (each.segment_frame().select(pl.lit(name).alias("system"), pl.all()) for name, each in self.items())
        return pl.concat(frames).sort("segment", maintain_order=True)


def frame_by_system(scores: Mapping[str, Mapping[str, float]]) -> "pl.DataFrame":
    import polars as pl

    return pl.DataFrame([{"system": name, **row} for name, row in scores.items()], infer_schema_length=None)

"""Writing the chosen translations, and the table of who won each line."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mtscore.combination.features import Integers
from mtscore.selection.picks import NO_WINNER, Picks

if TYPE_CHECKING:
    import polars as pl


def chosen_lines(winners: Integers, outputs: Sequence[Sequence[str | None]]) -> list[str]:
    """From each system's lines. A segment with no winner is blank, so that lines never shift."""
    return ["" if system == NO_WINNER else outputs[system][at] or "" for at, system in enumerate(winners.tolist())]


def winners_table(picks: Picks, systems: Sequence[str]) -> "pl.DataFrame":
    """A row per segment: `segment` (from 1), `system`, `rule` and `quality`. What is undefined is null."""
    import polars as pl

    # NO_WINNER counts from the end, where the null is.
    names, rules = pl.Series([*systems, None], dtype=pl.String), pl.Series([*picks.rules, None], dtype=pl.String)
    columns = {
        "segment": np.arange(1, len(picks.winners) + 1),
        "system": names.gather(picks.winners),
        "rule": rules.gather(np.where(picks.winners == NO_WINNER, NO_WINNER, picks.rule_numbers)),
        "quality": picks.quality,
    }
    return pl.DataFrame(columns, nan_to_null=True)


def write_selection(
    picks: Picks, systems: Sequence[str], lines: Iterable[str], text: Path | None, table: Path | None = None
) -> None:
    """Write the chosen `lines` to `text`, and the winners to `table`, whose extension names its format."""
    from mtscore.drafts import replacing
    from mtscore.tabular import format_of, write_frames

    with ExitStack() as stack:
        if table:
            write_frames([winners_table(picks, systems)], stack.enter_context(replacing(table)), format_of(table))
        if text:
            # A line break inside a translation would shift every later line.
            encoded = (line.replace("\n", " ").encode() + b"\n" for line in lines)
            stack.enter_context(replacing(text)).writelines(encoded)

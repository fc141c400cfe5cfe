"""How much an output agrees with the other systems' outputs: its mean chrF against each. It needs no reference."""

import numpy as np

from mtscore.jit import kernel
from mtscore.metrics.arrays import Floats, Integers, Sequences
from mtscore.metrics.batch import Batch
from mtscore.metrics.chrf import FIELDS, f_score, fill_orders
from mtscore.metrics.kernels.ngrams import ORDERS, Workspace, match_lines
from mtscore.metrics.metric import FIXED_POINT, Metric, Statistic
from mtscore.metrics.options import Options


@kernel
def _add_agreement(lines: Sequences, hypotheses: Integers, space: Workspace, row: Integers, sums: Integers) -> None:
    """Clipped matches are the same in both directions, so each two outputs are matched once."""
    for segment in range(len(hypotheses)):
        outputs = hypotheses[segment]
        for first in range(len(outputs)):
            for second in range(first):
                blocks = match_lines(lines.symbols, lines.bounds, outputs[first], outputs[second], space)
                for judged, other in ((first, second), (second, first)):
                    fill_orders(row, lines.bounds, outputs[judged], outputs[other], space.taken, blocks)
                    sums[segment, judged] += int(f_score(row) * FIXED_POINT + 0.5)


def _measure(batch: Batch) -> Integers:
    """The fields are a sum of scores in fixed point, and their number."""
    sums, row = np.zeros_like(batch.hypotheses), np.empty(FIELDS * ORDERS, np.int64)
    _add_agreement(batch.characters, batch.hypotheses, Workspace.for_lines(batch.characters), row, sums)
    return np.stack([sums, np.full_like(sums, sums.shape[1] - 1)], axis=2)


def _mean(rows: Floats, _options: Options) -> Floats:
    return rows[:, 0] / FIXED_POINT / rows[:, 1]


CONSENSUS = Metric(
    "consensus", Statistic("consensus", _measure, needs_references=False), _mean, Options.common_signature
)

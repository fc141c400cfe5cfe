import polars as pl
import pytest

from mtscore.errors import InputError
from mtscore.jobs.scoring.conditions import parse_condition

SCORES = pl.DataFrame({"chrf++": [10.0, 40.0, 90.0], "wer": [100 * (11 / 20), 60, 0], "my-qe.2": [-0.5, None, 0.5]})


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("chrf++>=40", [1, 2]),
        (" CHRF++ > 4e1 ", [2]),
        ("wer<=55", [0, 2]),
        ("wer=55 or wer==0", [0, 2]),
        ("wer!=60", [0, 2]),
        ("my-qe.2<-.25", [0]),
        ("not my-qe.2>0", [0]),
        ("my-qe.2>0 or wer>55", [1, 2]),
        ("wer=0 or wer>0 and chrf++<40", [0, 2]),
        ("(wer=0 or wer>0) and chrf++<40", [0]),
        ("not wer=0 AND not(chrf++<40)", [1]),
    ],
)
def test_a_condition_picks_its_rows(text, rows):
    condition = parse_condition(text, SCORES.columns)
    assert SCORES.select(condition.metrics).select(condition.test).to_series().arg_true().to_list() == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a metric at its end"),
        ("wer", "so that the shell leaves < and > alone"),
        ("wr>1", "Did you mean 'wer'"),
        ("wer=>1", "needs a number in place of '>'"),
        ("wer>0,5", "needs 'and' or 'or' in place of ','"),
        ("wer>nan", "needs a number"),
        ("wer>1e999", "needs a number"),
        ("0<wer<9", "needs a metric in place of '0'"),
        ("(wer>1", r"needs '\)'"),
        ("wer>1; DROP TABLE job", "in place of ';'"),
        ("__import__('os')", "needs a metric"),
        ("(" * 1000, "nested more than 50"),
        ("wer>1 or " * 300, "longer than 2,000"),
    ],
    ids=lambda value: value[:20],
)
def test_anything_else_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_condition(text, SCORES.columns)

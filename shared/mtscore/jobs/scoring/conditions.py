"""A condition on segment scores, such as `chrf>=40 and (ter<60 or not bleu<10)`.

It is parsed into a column expression. No part of it reaches an interpreter or the database.
"""

import math
import operator
import re
from collections.abc import Callable, Collection
from typing import NamedTuple, NoReturn

import polars as pl

from mtscore.errors import InputError, unknown_name

_COMPARISONS: dict[str, Callable[[pl.Expr, pl.Expr], pl.Expr]] = {
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
}
_TOKEN = re.compile(r"[\w.+-]+|[<>=!]=?|\S")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?")
_LONGEST = 2_000
_DEEPEST = 50
_DECIMALS = 9
"""11 errors in 20 words come out as 55.00000000000001, which must meet `wer<=55`."""


class Condition(NamedTuple):
    metrics: list[str]
    """The columns that it needs."""
    test: pl.Expr
    """A comparison with a missing score is neither true nor false, as in SQL, and only true keeps a row."""


def parse_condition(text: str, metrics: Collection[str]) -> Condition:
    if len(text) > _LONGEST:
        raise InputError(f"The condition is longer than {_LONGEST:,} characters. Shorten it.")
    parser = _Parser(text, metrics)
    test = parser.any_of(0)
    if parser.next:
        parser.refuse("'and' or 'or'")
    return Condition(list(parser.used), test.fill_null(False))


class _Parser:
    """Recursive descent. `not` binds more tightly than `and`, and that more tightly than `or`."""

    def __init__(self, text: str, metrics: Collection[str]) -> None:
        self._text, self._metrics = text, metrics
        self._left = ["", *reversed(_TOKEN.findall(text.lower()))]
        self.used: dict[str, None] = {}

    @property
    def next(self) -> str:
        """Empty at the end."""
        return self._left[-1]

    def refuse(self, expected: str) -> NoReturn:
        place = f"in place of {self.next!r}" if self.next else "at its end"
        raise InputError(
            f"The condition {self._text!r} needs {expected} {place}. "
            "Write it as 'chrf>=40.5 and ter<60', in quotes, so that the shell leaves < and > alone."
        )

    def _takes(self, token: str) -> bool:
        return self.next == token and bool(self._left.pop())

    def any_of(self, depth: int) -> pl.Expr:
        terms = [self._all_of(depth)]
        while self._takes("or"):
            terms.append(self._all_of(depth))
        return pl.any_horizontal(terms)

    def _all_of(self, depth: int) -> pl.Expr:
        terms = [self._term(depth)]
        while self._takes("and"):
            terms.append(self._term(depth))
        return pl.all_horizontal(terms)

    def _term(self, depth: int) -> pl.Expr:
        if depth > _DEEPEST:
            raise InputError(f"The condition is nested more than {_DEEPEST} deep. Simplify it.")
        if self._takes("not"):
            return ~self._term(depth + 1)
        if not self._takes("("):
            return self._comparison()
        inner = self.any_of(depth + 1)
        if not self._takes(")"):
            self.refuse("')'")
        return inner

    def _comparison(self) -> pl.Expr:
        if self.next not in self._metrics:
            if self.next[:1].isalpha():
                raise InputError(f"In the condition: {unknown_name('metric', self.next, self._metrics)}")
            self.refuse("a metric")
        self.used[metric := self._left.pop()] = None
        if self.next not in _COMPARISONS:
            self.refuse("one of >= > <= < = !=")
        compare = _COMPARISONS[self._left.pop()]
        if not _NUMBER.fullmatch(self.next) or not math.isfinite(float(self.next)):
            self.refuse("a number")
        return compare(pl.col(metric).round(_DECIMALS), pl.lit(float(self._left.pop()), pl.Float64).round(_DECIMALS))

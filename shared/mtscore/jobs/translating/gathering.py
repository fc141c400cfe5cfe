"""Getting every service's translation of each line: from the store if it is there, and else from the service."""

import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from mtscore.jobs.translating.plan import Plan
from mtscore.selection.services.channel import Channel, Channels
from mtscore.selection.services.contest import Contest
from mtscore.selection.services.delivery import Delivery, await_receipts, one_line
from mtscore.selection.services.direction import Direction
from mtscore.store.schema import Store
from mtscore.store.translations import keep_translations, kept_translations

Showing = Callable[[str, int], AbstractContextManager[Callable[[float], None]]]
"""Takes a title and a number of lines, and gives a function that is told how many are done."""


@dataclass(frozen=True)
class Failure:
    reason: str
    lines: int
    first_line: int
    """Counted from 1."""


@dataclass(frozen=True)
class Usage:
    """One service's part in a run."""

    name: str
    translated: int
    reused: int
    """Of the translated lines, those that were in the store already."""
    failed: int
    requests: int
    characters_sent: int
    latency: float | None
    """The median over its lines of the seconds that the line's request took, in this run or an earlier one."""
    failures: list[Failure]


class Gathered(NamedTuple):
    contest: Contest
    """Without the services that returned nothing, unless none did."""
    usage: list[Usage]
    back_usage: Usage | None


class _Order:
    """The lines wanted from one service. Each distinct one is sent once, and a blank one never."""

    def __init__(self, store: Store, channel: Channel, direction: Direction, lines: list[str], fresh: bool) -> None:
        self.channel, self.lines = channel, lines
        self._keep_in_store = partial(keep_translations, store, channel.service, direction)
        distinct = list(dict.fromkeys(filter(None, lines)))
        kept = [] if fresh else list(kept_translations(store, channel.service, direction, distinct))
        self.kept = {line: text for line, text, _ in kept}
        self.seconds = [seconds for _, _, seconds in kept]
        self.wanted = [line for line in distinct if line not in self.kept]
        if self.kept:  # Lines that failed before come first among those left, and must not hold up the rest again.
            self.wanted.reverse()

    def keep(self, translations: dict[str, str], seconds: float) -> None:
        self._keep_in_store(translations, seconds)
        self.seconds.extend([seconds] * len(translations))


@dataclass(frozen=True)
class Gatherer:
    store: Store
    channels: Channels
    fresh: bool = False
    """Send even the lines that the store has translations of."""
    seconds: float | None = None
    """How long to wait for the services in each direction."""
    showing: Showing = field(default=lambda _title, _lines: nullcontext(lambda _done: None))
    meanwhile: Callable[[], None] = field(default=lambda: None)
    """Work to do while waiting for the services."""

    def gather(self, plan: Plan, sources: Sequence[str], references: Sequence[Sequence[str]]) -> Gathered:
        channels = [self.channels.to(service) for service in plan.services]
        back = self.channels.to(plan.back) if plan.back else None
        answers = self._ask("Translating", channels, plan.direction, sources)
        everyone = {usage.name: lines for lines, usage in answers}
        outputs = {name: lines for name, lines in everyone.items() if any(lines)} or everyone
        round_trips, back_usage = {}, None
        if back:
            together = [line or "" for by_segment in zip(*outputs.values(), strict=True) for line in by_segment]
            [(returned, back_usage)] = self._ask(
                "Translating back", [back], plan.direction.back, together, len(outputs)
            )
            round_trips = {name: returned[position :: len(outputs)] for position, name in enumerate(outputs)}
        contest = Contest(sources, outputs, references, str(plan.direction), round_trips)
        return Gathered(contest, [usage for _, usage in answers], back_usage)

    def _ask(
        self, title: str, channels: list[Channel], direction: Direction, texts: Sequence[str], per_segment: int = 1
    ) -> list[tuple[list[str | None], Usage]]:
        lines = [*map(one_line, texts)]
        orders = [_Order(self.store, channel, direction, lines, self.fresh) for channel in channels]
        with self.showing(title, sum(len(order.wanted) for order in orders)) as report:
            deliveries = [Delivery(order.channel, direction, order.wanted, order.keep) for order in orders]
            receipts = await_receipts(deliveries, report, self.seconds, self.meanwhile)
        answers = []
        for order, receipt in zip(orders, receipts, strict=True):
            outputs = [*map((order.kept | receipt.translations).get, lines)]
            reasons = [*map(receipt.failures.get, lines)]
            failures = [
                Failure(reason, count, reasons.index(reason) // per_segment + 1)
                for reason, count in Counter(filter(None, reasons)).most_common()
            ]
            usage = Usage(
                name=order.channel.service.name,
                translated=len(outputs) - outputs.count(None),
                reused=sum(line in order.kept for line in lines),
                failed=sum(failure.lines for failure in failures),
                requests=receipt.requests,
                characters_sent=receipt.characters_sent,
                latency=statistics.median(order.seconds) if order.seconds else None,
                failures=failures,
            )
            answers.append((outputs, usage))
        return answers

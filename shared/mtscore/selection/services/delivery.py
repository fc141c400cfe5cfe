"""Sending lines to services, all at once, so that each line is either translated or accounted for."""

import json
import random
import re
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from mtscore.corpus.limits import LONGEST_SEGMENT
from mtscore.selection.services.channel import Channel
from mtscore.selection.services.client import RateLimitError, RejectedError, TransientError, UnusableError
from mtscore.selection.services.direction import Direction
from mtscore.selection.services.service import Kind

FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 30
_RATE_LIMIT_PATIENCE_SECONDS = 150
"""Enough to outlast a limit per minute twice."""
_BATCH_BYTES = 120_000
"""DeepL takes 128 KiB in a request, and the other servers are given no more."""
# A service is given up after this many failures with no success between. Halving a batch of 2,000 to find one bad
# line takes 12 rejections.
_OUTAGES_IN_A_ROW, _REJECTIONS_IN_A_ROW = 3, 20
_TICK_SECONDS = 0.1
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")

Keep = Callable[[dict[str, str], float], None]
"""Takes the translations of one request by source line, and its seconds. Several threads call it at once."""


def one_line(text: str) -> str:
    """With a space for whatever any program might take for the end of a line."""
    return " ".join(text.splitlines()).strip()


@dataclass
class Receipt:
    translations: dict[str, str] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    """The reason, for each line that has no translation."""
    requests: int = 0
    characters_sent: int = 0
    """In every request, repeated ones too."""


class Delivery:
    """Distinct lines on their way to one service, on threads that start at once."""

    def __init__(self, channel: Channel, direction: Direction, lines: Sequence[str], keep: Keep) -> None:
        self._channel, self._direction, self._lines, self._keep = channel, direction, lines, keep
        self._waiting = deque(self._batches())
        self._receipt = Receipt()
        self._lock, self._stopped = threading.Lock(), threading.Event()
        self._why_stopped = ""
        self._outages = self._rejections = 0
        self._crash: Exception | None = None
        # Daemons, so that Ctrl-C need not wait for a request to time out.
        count = min(channel.service.concurrency, len(self._waiting))
        self.threads = [threading.Thread(target=self._work, daemon=True) for _ in range(count)]
        for thread in self.threads:
            thread.start()

    @property
    def settled(self) -> int:
        stopped = self._stopped.is_set()
        return len(self._lines) if stopped else len(self._receipt.translations) + len(self._receipt.failures)

    def stop(self, reason: str) -> None:
        self._why_stopped = self._why_stopped or reason
        self._stopped.set()

    def receipt(self) -> Receipt:
        """How things stand. Requests that are still under way do not change it."""
        if self._crash:
            raise self._crash
        with self._lock:
            so_far = self._receipt
            missing = (line for line in self._lines if line not in so_far.translations)
            failures = {line: so_far.failures.get(line, self._why_stopped) for line in missing}
            return Receipt(so_far.translations.copy(), failures, so_far.requests, so_far.characters_sent)

    def _batches(self) -> Iterator[list[str]]:
        service, size = self._channel.service, 0
        batch: list[str] = []
        for line in self._lines:
            weight = 0 if service.kind is Kind.COMMAND else len(json.dumps(line)) + 2
            if batch and (len(batch) == service.batch_size or size + weight > _BATCH_BYTES):
                yield batch
                batch, size = [], 0
            batch.append(line)
            size += weight
        if batch:
            yield batch

    def _work(self) -> None:
        try:
            while not self._stopped.is_set():
                with self._lock:
                    if not self._waiting:
                        return
                    batch = self._waiting.popleft()
                self._settle(batch)
        except Exception as error:  # As when the store is down: nothing more is bought that could not be kept.
            self._crash = error
            self.stop("stopped")

    def _settle(self, batch: list[str]) -> None:
        try:
            replies, seconds = self._request_patiently(batch)
        except UnusableError as error:
            self.stop(self._channel.explain(error))
        except (RejectedError, TransientError) as error:
            self._note_failure(batch, error)
        else:
            texts = {line: text for line, reply in zip(batch, replies, strict=True) if (text := _usable(reply))}
            if texts:
                self._keep(texts, seconds)
            with self._lock:
                self._outages = self._rejections = 0
                self._receipt.translations |= texts
                self._receipt.failures |= {line: "it returned no usable text" for line in batch if line not in texts}

    def _note_failure(self, batch: list[str], error: RejectedError | TransientError) -> None:
        reason, is_rejection = self._channel.explain(error), isinstance(error, RejectedError)
        with self._lock:
            if is_rejection and len(batch) > 1:
                self._waiting.extendleft([batch[len(batch) // 2 :], batch[: len(batch) // 2]])
            else:
                self._receipt.failures |= dict.fromkeys(batch, reason)
            self._rejections += is_rejection
            self._outages += not is_rejection
            if self._outages >= _OUTAGES_IN_A_ROW or self._rejections >= _REJECTIONS_IN_A_ROW:
                self.stop(reason)

    def _request_patiently(self, batch: list[str]) -> tuple[list[object], float]:
        """Exponential backoff with jitter. Waiting out a rate limit does not use up a retry."""
        retries, patience = self._channel.service.retries, float(_RATE_LIMIT_PATIENCE_SECONDS)
        backoff = FIRST_PAUSE_SECONDS
        while True:
            pause = backoff * random.uniform(1, 1.5)
            try:
                return self._request(batch)
            except RateLimitError as error:
                pause = max(pause, error.seconds)
                if (patience := patience - pause) < 0:
                    raise UnusableError(f"its rate limit lasts too long: {error}") from None
                self._channel.hold(pause)
            except TransientError:
                if (retries := retries - 1) < 0:
                    raise
                self._stopped.wait(pause)
            backoff = min(2 * backoff, _LONGEST_PAUSE_SECONDS)

    def _request(self, batch: list[str]) -> tuple[list[object], float]:
        with self._channel.slots:
            while (held := self._channel.resumes_at - time.monotonic()) > 0 and not self._stopped.wait(held):
                pass
            if self._stopped.is_set():
                raise UnusableError(self._why_stopped)
            with self._lock:
                self._receipt.requests += 1
                self._receipt.characters_sent += sum(map(len, batch))
            start = time.monotonic()
            replies = self._channel.client.translate(batch, self._direction)
        if len(replies) != len(batch):
            raise RejectedError(f"it returned {len(replies):,} lines for {len(batch):,}")
        return replies, time.monotonic() - start


def _usable(reply: object) -> str:
    is_text = isinstance(reply, str) and len(reply) <= LONGEST_SEGMENT and not _NOT_TEXT.search(reply)
    return one_line(str(reply)) if is_text else ""


def await_receipts(
    deliveries: Sequence[Delivery],
    on_tick: Callable[[int], None],
    seconds: float | None = None,
    meanwhile: Callable[[], None] = lambda: None,
) -> list[Receipt]:
    """Wait for all to end, or for `seconds`. `on_tick` is told how many lines are settled."""
    start = time.monotonic()
    try:
        meanwhile()
        for thread in (thread for delivery in deliveries for thread in delivery.threads):
            while thread.is_alive() and (seconds is None or time.monotonic() - start < seconds):
                on_tick(sum(delivery.settled for delivery in deliveries))
                thread.join(_TICK_SECONDS)
    finally:
        for delivery in deliveries:
            delivery.stop("it did not answer in time")
    return [delivery.receipt() for delivery in deliveries]

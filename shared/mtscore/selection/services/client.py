"""What every kind of client does, and the ways in which a request fails."""

import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Protocol

from mtscore.selection.services.direction import Direction


class Client(Protocol):
    def translate(self, lines: list[str], direction: Direction) -> list[object]:
        """Make one request, with no retry. The caller checks what comes back. Several threads call this at once."""

    def close(self) -> None: ...


class RequestError(Exception):
    """A request brought no translations."""


class TransientError(RequestError):
    """The same request may succeed later."""


class RateLimitError(TransientError):
    """The service asks for fewer requests."""

    def __init__(self, reason: str, seconds: float) -> None:
        super().__init__(reason)
        self.seconds = seconds
        """How long it asks to be left alone, or 0."""


class RejectedError(RequestError):
    """Something about these lines is the cause, so fewer or others may succeed."""


class UnusableError(RequestError):
    """No request will succeed: the key, the quota or the address is wrong."""


def malformed() -> TransientError:
    """A proxy's error page or a cut connection looks like this, so it is worth another try."""
    return TransientError("its reply is malformed")


def error_of_status(status: int, detail: str, retry_after: str | None = None) -> RequestError:
    reason = f"HTTP {status}: {detail}" if detail else f"HTTP {status}"
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):  # The detail may quote a part of the key.
        return UnusableError(f"HTTP {status}: access was refused, so check the key")
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return RateLimitError(reason, _seconds(retry_after or ""))
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT):
        return TransientError(reason)
    if status in (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY):
        return RejectedError(reason)
    return UnusableError(reason)


def _seconds(retry_after: str) -> float:
    """The header holds seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return 0.0

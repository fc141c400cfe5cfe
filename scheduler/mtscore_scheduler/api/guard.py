"""What every request must pass before it is parsed: who sends it, from where, and how large it is."""

import re
from hmac import compare_digest
from http import HTTPStatus

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mtscore.addresses import is_loopback

LARGEST_BODY = 4_000_000
"""In bytes."""
DOCS_FILES = "/docs-files"

_HOST = re.compile(r"(?:\[([0-9a-f:]+)\]|([a-z0-9.]+))(?::[0-9]+)?")


def too_large(what: str) -> HTTPException:
    return HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"{what} Send it in parts, or use the mtscore command.")


class Guard:
    """Plain ASGI, since Starlette's own base class for middleware costs more than scoring a sentence."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        try:
            self._admit(scope, Headers(scope=scope))
        except HTTPException as refusal:
            return await JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)(
                scope, receive, send
            )
        received = 0

        async def counting() -> Message:
            """A body that comes in chunks declares no length."""
            nonlocal received
            message = await receive()
            _check_size(received := received + len(message.get("body", b"")))
            return message

        return await self._app(scope, counting, send)

    def _admit(self, scope: Scope, headers: Headers) -> None:
        if self._token is None:
            _check_local(headers)
        elif scope["path"] not in ("/docs", "/openapi.json") and not scope["path"].startswith(f"{DOCS_FILES}/"):
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not compare_digest(given.strip().encode(), self._token.encode()):
                advice = "Send the server's token, as Authorization: Bearer TOKEN."
                raise HTTPException(HTTPStatus.UNAUTHORIZED, advice, {"WWW-Authenticate": "Bearer"})
        # A page may post a form or plain text anywhere. For JSON its browser asks first, and is never told yes.
        media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        if scope["method"] == "POST" and media_type != "application/json":
            raise HTTPException(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send JSON, with Content-Type: application/json.")
        _check_size(int(headers.get("content-length", 0)))


def _check_local(headers: Headers) -> None:
    """With no token, a page in the user's browser could reach this server, even under the page's own host name."""
    host = headers.get("host", "").lower()
    if not (parts := _HOST.fullmatch(host)) or not is_loopback(parts[1] or parts[2]):
        raise HTTPException(HTTPStatus.FORBIDDEN, "Call this server as localhost, or start it with a token.")
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        raise HTTPException(HTTPStatus.FORBIDDEN, "Pages from other origins may not call this server.")


def _check_size(size: int) -> None:
    if size > LARGEST_BODY:
        raise too_large(f"The request has over {LARGEST_BODY:,} bytes.")

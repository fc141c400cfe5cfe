"""LibreTranslate's API. Its makers' client has neither batches nor time-outs, so this is a plain POST."""

import json
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, build_opener

from mtscore.selection.services.client import TransientError, error_of_status, malformed
from mtscore.selection.services.direction import Direction
from mtscore.selection.services.service import Service


class LibreTranslateClient:
    def __init__(self, service: Service, key: str | None) -> None:
        self._url, self._timeout = f"{str(service.url).rstrip('/')}/translate", service.timeout
        self._credentials = {"api_key": key} if key else {}
        self._opener = build_opener()

    def translate(self, lines: list[str], direction: Direction) -> list[object]:
        body = {"q": lines, **direction._asdict(), "format": "text", **self._credentials}
        request = Request(self._url, json.dumps(body).encode(), {"Content-Type": "application/json"})
        try:
            try:
                with self._opener.open(request, timeout=self._timeout) as reply:
                    translations = _field(reply.read(), "translatedText")
            except HTTPError as error:
                with error:
                    detail = str(_field(error.read(), "error") or "")
                raise error_of_status(error.code, detail, error.headers.get("Retry-After")) from None
        except (OSError, HTTPException) as error:
            raise TransientError(f"no answer: {getattr(error, 'reason', error)}") from None
        if not isinstance(translations, list):
            raise malformed()
        return translations

    def close(self) -> None:
        self._opener.close()


def _field(body: bytes, name: str) -> object:
    try:
        return json.loads(body)[name]
    except (ValueError, LookupError, TypeError):
        return None

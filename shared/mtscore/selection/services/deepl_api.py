"""DeepL's API, through DeepL's client."""

import deepl

from mtscore.selection.services.client import TransientError, UnusableError, error_of_status, malformed
from mtscore.selection.services.direction import Direction
from mtscore.selection.services.service import Service

# DeepL takes these as targets only with a region.
_REGIONAL = {"en": "en-US", "pt": "pt-PT"}


class DeepLClient:
    def __init__(self, service: Service, key: str) -> None:
        self._timeout = service.timeout
        url = service.url and f"{service.url.rstrip('/')}/"  # Without one, the key decides: free or paid.
        self._client = deepl.DeepLClient(key, server_url=url, send_platform_info=False)

    def translate(self, lines: list[str], direction: Direction) -> list[object]:
        # The client has these only as settings of the whole process.
        deepl.http_client.max_network_retries, deepl.http_client.min_connection_timeout = 0, self._timeout
        source, target = direction.source.partition("-")[0], _REGIONAL.get(direction.target, direction.target)
        try:
            results = self._client.translate_text(lines, source_lang=source, target_lang=target)
        except deepl.QuotaExceededException:
            raise UnusableError("HTTP 456: the account's quota is used up") from None
        except deepl.DeepLException as error:
            if error.http_status_code:
                raise error_of_status(error.http_status_code, str(error)) from None
            raise TransientError(f"no answer: {error}") from None
        except (AttributeError, TypeError, ValueError):
            raise malformed() from None
        if not results or not isinstance(results, list):  # The client reads what is not JSON as no translations.
            raise malformed()
        return [result.text for result in results]

    def close(self) -> None:
        self._client.close()  # type: ignore[no-untyped-call]

"""The way to one service: its client, and the limits that all requests to it share."""

import threading
import time

from mtscore.extras import needing_extra
from mtscore.selection.services.client import Client
from mtscore.selection.services.service import Kind, Service

_LONGEST_REASON = 200


class Channel:
    def __init__(self, service: Service) -> None:
        """Refuses a missing key or package, before anything is sent to anyone."""
        self.service = service
        self._key = service.read_key()
        self.client = _open_client(service, self._key)
        self.slots = threading.Semaphore(service.concurrency)
        self.resumes_at = 0.0
        """By the monotonic clock. One request's rate limit holds back the others too."""

    def hold(self, seconds: float) -> None:
        self.resumes_at = max(self.resumes_at, time.monotonic() + seconds)

    def explain(self, error: Exception) -> str:
        """A service's own words as one short, printable line, without the key."""
        reason = str(error).replace(self._key, "[key]") if self._key else str(error)
        return "".join(filter(str.isprintable, " ".join(reason[:_LONGEST_REASON].split()))).rstrip(".")


class Channels:
    """Opens each service's channel once, so that a server's requests share its connections and limits."""

    def __init__(self) -> None:
        self._open: dict[Service, Channel] = {}
        self._lock = threading.Lock()

    def to(self, service: Service) -> Channel:
        with self._lock:
            if service not in self._open:
                self._open[service] = Channel(service)
            return self._open[service]

    def close(self) -> None:
        for channel in self._open.values():
            channel.client.close()


def _open_client(service: Service, key: str | None) -> Client:
    match service.kind:
        case Kind.COMMAND:
            from mtscore.selection.services.command import CommandClient

            return CommandClient(service)
        case Kind.LIBRETRANSLATE:
            from mtscore.selection.services.libretranslate import LibreTranslateClient

            return LibreTranslateClient(service, key)
        case Kind.OPENAI:
            with needing_extra("openai", f"The service {service.name}"):
                from mtscore.selection.services.openai_chat import ChatClient
            return ChatClient(service, key)
        case Kind.DEEPL:
            with needing_extra("deepl", f"The service {service.name}"):
                from mtscore.selection.services.deepl_api import DeepLClient
            return DeepLClient(service, str(key))

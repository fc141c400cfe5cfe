"""Loopback servers that answer as the documentation of OpenAI's chat, LibreTranslate and DeepL says they do."""

import json
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

KEY = "k3y-of-the-loopback-servers"
KINDS = ["openai", "libretranslate", "deepl"]
_PATHS = {"openai": "/v1/chat/completions", "libretranslate": "/translate", "deepl": "/v2/translate"}


class Reply(NamedTuple):
    status: int
    body: object = b""
    headers: tuple = ()
    delay: float = 0


class Received(NamedTuple):
    lines: list
    body: dict
    headers: object
    time: float


def python_filter(expression):
    """A command that writes this expression of each `line` that it reads."""
    program = f"import sys\nfor line in map(str.strip, sys.stdin): print({expression})"
    return [sys.executable, "-S", "-X", "utf8", "-c", program]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        reply = self.server.answer(self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"])))
        time.sleep(reply.delay)
        content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for header in [("Content-Type", "application/json"), ("Content-Length", len(content)), *reply.headers]:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


class Translator(ThreadingHTTPServer):
    """Replies in `script` come first. After them it applies `translate`, and refuses a line for which that is None."""

    request_queue_size = 64

    def __init__(self, kind, translate=str.upper, delay=0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.kind, self.translate, self.delay = kind, translate, delay
        self.script, self.received = deque(), []
        url = f"http://127.0.0.1:{self.server_port}{'/v1' * (kind == 'openai')}"
        self.settings = {"url": url, "key_variable": "TRANSLATOR_KEY"} | (
            {"model": "small"} if kind == "openai" else {}
        )
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    @property
    def options(self):
        """For `mtscore services add`."""
        return ["--kind", self.kind, *(f"--{key.replace('_', '-')}={value}" for key, value in self.settings.items())]

    @property
    def lines_received(self):
        return [line for request in self.received for line in request.lines]

    def close(self):
        self.shutdown()
        self.server_close()

    def refusal(self, status, message, code=None, headers=()):
        chat = {"error": {"message": message, "type": code or "invalid_request_error", "param": None, "code": code}}
        bodies = {"openai": chat, "libretranslate": {"error": message}, "deepl": {"message": message}}
        return Reply(status, bodies[self.kind], headers)

    def success(self, texts, finish_reason="stop"):
        if self.kind == "libretranslate":
            body = {"translatedText": texts}
        elif self.kind == "deepl":
            body = {
                "translations": [{"detected_source_language": "EN", "text": t, "billed_characters": 1} for t in texts]
            }
        else:
            messages = ({"role": "assistant", "content": text} for text in texts)
            choices = [{"index": 0, "message": message, "finish_reason": finish_reason} for message in messages]
            body = {"id": "chatcmpl-1", "object": "chat.completion", "created": 0, "model": "small", "choices": choices}
        return Reply(200, body, delay=self.delay)

    def answer(self, path, headers, content):
        if path != _PATHS[self.kind]:
            return self.refusal(404, "Not found")
        body = json.loads(content)
        if self.kind == "openai":
            lines, key = [body["messages"][-1]["content"]], headers["Authorization"].removeprefix("Bearer ")
        elif self.kind == "deepl":
            lines, key = body["text"], headers["Authorization"].removeprefix("DeepL-Auth-Key ")
        else:
            lines, key = body["q"], body.get("api_key")
        self.received.append(Received(lines, body, headers, time.monotonic()))
        with suppress(IndexError):
            return self.script.popleft()
        if key != KEY:
            return self.refusal(401 if self.kind == "openai" else 403, f"Incorrect API key provided: {key}")
        if self.kind == "deepl" and (len(lines) > 50 or len(content) > 128 * 1024):
            return self.refusal(413, "Request Entity Too Large")
        texts = [*map(self.translate, lines)]
        return self.refusal(400, "Cannot translate text") if None in texts else self.success(texts)

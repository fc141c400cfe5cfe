"""Calling a running `mtscore serve`."""

import json
import re
from contextlib import closing
from http.client import HTTPConnection

from tests.servers import wait_for


class Api:
    def __init__(self, process):
        """Waits for the process to say where it listens."""
        self.process = process
        found = wait_for(lambda: re.search(r"http://127.0.0.1:(\d+) ", process.output) or process.popen.poll(), 300)
        assert process.popen.poll() is None, process.output
        self.port = int(found[1])
        self.url = f"http://127.0.0.1:{self.port}"

    def call(self, path, body=None, status=200, **headers):
        """A GET, or with a body a POST. A dict is sent as JSON, and a list of bytes in chunks."""
        content = json.dumps(body) if isinstance(body, dict) else body
        sent = {key.replace("_", "-"): value for key, value in ({"content_type": "application/json"} | headers).items()}
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request("GET" if body is None else "POST", path, content, sent)
            reply = connection.getresponse()
            text = reply.read().decode()
        assert reply.status == status, text + self.process.output
        assert not reply.getheader("access-control-allow-origin")
        return json.loads(text)

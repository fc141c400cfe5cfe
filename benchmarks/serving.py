"""The time that `mtscore serve` takes to score one sentence, beside sacreBLEU behind the same FastAPI."""

import json
import socket
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks import report
from benchmarks.corpora import data_folder
from tests.api import Api
from tests.oracles import read_lines
from tests.servers import Process
from tests.site import Site

WARMING, TURN = 37, 100
_HEAD = b"POST /score HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"


def _timed(connection, body):
    """Milliseconds from the first byte sent to the last received, and the three scores.

    On a bare socket, so that the time is the server's and not that of Python's HTTP client.
    """
    request, reply = _HEAD % len(body) + body, b""
    start = time.perf_counter()
    connection.sendall(request)
    while not reply.endswith(b"}"):
        reply += (received := connection.recv(65536))
        assert received, reply
    elapsed = time.perf_counter() - start
    return 1000 * elapsed, *(score for [score] in json.loads(reply.partition(b"\r\n\r\n")[2])["segments"].values())


def main():
    report.heading("serve: BLEU, chrF and TER of one sentence, on a kept connection")
    wmt = data_folder() / "wmt22-en-de"
    pairs = zip(read_lines(wmt / "systems/Online-A.txt"), read_lines(wmt / "reference-A.txt"), strict=True)
    bodies = [json.dumps({"hypotheses": said, "references": expected}).encode() for said, expected in pairs]
    with tempfile.TemporaryDirectory() as folder, closing(Site(Path(folder))) as site:
        site.start("serve", "--port", 0)
        site.processes.append(Process([sys.executable, "-m", "benchmarks.sacrebleu_server"], site.folder / "peer.log"))
        ports = [Api(process).port for process in site.processes]
        rows = {socket.create_connection(("127.0.0.1", port)): [] for port in ports}
        for first in range(0, len(bodies), TURN):  # In turns, so that both meet the same machine.
            for connection, measured in rows.items():
                measured += [_timed(connection, body) for body in bodies[first : first + TURN]]
    ours, theirs = (np.array(measured[WARMING:]) for measured in rows.values())
    np.testing.assert_allclose(ours[:, 1:], theirs[:, 1:], atol=1e-9)
    for percentile in (50, 99):
        us, them = np.percentile(ours[:, 0], percentile), np.percentile(theirs[:, 0], percentile)
        report.line(f"p{percentile} of {len(ours):,} sentences", f"{us:.2f} ms against {them:.2f} ms", them / us, 2)


if __name__ == "__main__":
    main()

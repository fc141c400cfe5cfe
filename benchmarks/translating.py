"""`mtscore translate` with four services, beside the slowest of them called alone and without mtscore."""

import argparse
import json
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.request import Request, urlopen

from benchmarks import report
from benchmarks.corpora import data_folder
from tests.oracles import read_lines
from tests.site import Site
from tests.translators import KEY, Translator

APERTIUM = ["apertium", "-u", "eng-spa"]
SECONDS_A_REQUEST = {"openai": 0.25, "libretranslate": 0.5, "deepl": 0.3}
CHATS_AT_ONCE = 8


def _seconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def _chat_alone(server, lines):
    def ask(line):
        body = json.dumps({"messages": [{"role": "user", "content": line}]}).encode()
        request = Request(f"{server.settings['url']}/chat/completions", body, {"Authorization": f"Bearer {KEY}"})
        with urlopen(request) as reply:
            return reply.read()

    with ThreadPoolExecutor(CHATS_AT_ONCE) as pool:
        return list(pool.map(ask, lines))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, choices=[100, 1000], help="only this size")
    only = parser.parse_args().lines
    report.heading("translate: Apertium and three loopback services that take a set time, judged by consensus")
    distinct = list(dict.fromkeys(read_lines(data_folder() / "wmt22-en-de/source.txt")))
    with tempfile.TemporaryDirectory() as folder, closing(Site(Path(folder))) as site, ExitStack() as stack:
        site.variables["TRANSLATOR_KEY"] = KEY
        site.run("services", "add", "apertium", "-l", "en-es", "--paragraphs", "--", *APERTIUM)
        servers = {kind: Translator(kind, delay=delay) for kind, delay in SECONDS_A_REQUEST.items()}
        for kind, server in servers.items():
            site.run("services", "add", kind, *stack.enter_context(closing(server)).options)
        command = ["translate", "source.txt", "-l", "en-es", "-o", "best.txt"]
        site.write("source.txt", distinct[-1:])
        site.run(*command)  # Compiles the kernels, if need be.
        for lines in (distinct[:100], distinct[100:1100]):
            if only not in (None, len(lines)):
                continue
            site.write("source.txt", lines)
            apertium = _seconds(subprocess.run, APERTIUM, input="\n\n".join(lines).encode(), capture_output=True)
            slowest = max(apertium, _seconds(_chat_alone, servers["openai"], lines))
            us = _seconds(site.run, *command)
            measured = f"{us:.1f} s against {slowest:.1f} s"
            report.line(f"{len(lines):,} lines", measured, us / slowest, must=1.2, at_most=True)
        report.line("  again, from the store", f"{_seconds(site.run, *command):.1f} s")


if __name__ == "__main__":
    main()

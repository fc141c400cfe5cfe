"""A local program that reads lines and writes as many, in UTF-8."""

import os
import signal
from contextlib import suppress
from subprocess import PIPE, Popen, TimeoutExpired

from mtscore.selection.services.client import RejectedError, TransientError, UnusableError
from mtscore.selection.services.direction import Direction
from mtscore.selection.services.service import Service


class CommandClient:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._running: set[Popen[bytes]] = set()

    def translate(self, lines: list[str], direction: Direction) -> list[object]:
        if not self._service.paragraphs:
            return list(self._run("\n".join([*lines, ""])))
        replies = self._run("\n\n".join([*lines, ""]))
        if any(map(str.strip, replies[1::2])):
            raise RejectedError("it did not keep the blank lines between paragraphs")
        return list(replies[::2])

    def _run(self, text: str) -> list[str]:
        service = self._service
        try:
            # In a process group of its own, so that a whole pipeline can be ended.
            process = Popen(service.command, stdin=PIPE, stdout=PIPE, stderr=PIPE, cwd=service.folder, process_group=0)
        except OSError as error:
            raise UnusableError(f"cannot run it: {error}") from None
        self._running.add(process)
        with process:
            try:
                output, messages = process.communicate(text.encode(), service.timeout)
            except TimeoutExpired:
                _kill(process)
                raise TransientError(f"timed out after {service.timeout:g} s") from None
            finally:
                self._running.discard(process)
        if process.returncode:
            last_message = messages.decode(errors="replace").strip().rpartition("\n")[2]
            raise RejectedError(f"exit status {process.returncode}: {last_message}".removesuffix(": "))
        # Bytes that are not UTF-8 spoil only the line that they are in.
        return output.decode("utf-8-sig", "surrogateescape").removesuffix("\n").split("\n")

    def close(self) -> None:
        for process in self._running.copy():
            _kill(process)


def _kill(process: Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)

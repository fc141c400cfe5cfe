"""An installation as its users see it: a folder, some settings, and the `mtscore` command."""

import json
import os
import subprocess
from contextlib import closing
from itertools import count

from sqlalchemy import text

from mtscore.store.database import Database
from tests.servers import MTSCORE, Process, wait_for


class Site:
    def __init__(self, folder, **settings):
        self.folder = folder
        self.settings = {"db": str(folder / "store.sqlite"), **settings}
        self.variables = {}
        self.processes = []
        self._numbers = count(1)

    def environment(self, **settings):
        inherited = {key: value for key, value in os.environ.items() if key == "MTSCORE_CACHE" or "MTSCORE" not in key}
        return (
            inherited
            | self.variables
            | {f"MTSCORE_{key.upper()}": str(value) for key, value in (self.settings | settings).items()}
        )

    def write(self, name, lines):
        """Write a list of lines, or exact bytes."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(lines if isinstance(lines, bytes) else "".join(f"{line}\n" for line in lines).encode())
        return name

    def run(self, *arguments, status=0, stdin=None, **settings):
        options = {"cwd": self.folder, "env": self.environment(**settings), "input": stdin or "", "timeout": 600}
        done = subprocess.run([MTSCORE, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--format", "json", **options).stdout)

    def start(self, *arguments, prefix=(), stdin=subprocess.DEVNULL, **settings):
        log = self.folder / f"{arguments[0]}-{next(self._numbers)}.log"
        options = {"cwd": self.folder, "env": self.environment(**settings), "stdin": stdin}
        self.processes.append(Process([*prefix, MTSCORE, *arguments], log, **options))
        return self.processes[-1]

    def start_workers(self, workers=1, processes=1, **options):
        started = [self.start("worker", "--concurrency", processes, **options) for _ in range(workers)]
        for worker in started:
            wait_for(lambda worker=worker: " ready." in worker.output or worker.popen.poll(), 180, "a worker")
            assert worker.popen.poll() is None, worker.output
        return started

    def sql(self, statement, **parameters):
        with closing(Database(self.settings["db"])) as database:
            transaction = database.reading if statement.startswith("SELECT") else database.writing
            with transaction() as connection:
                result = connection.execute(text(statement), parameters)
                return [tuple(row) for row in result] if result.returns_rows else result.rowcount

    def close(self):
        for process in self.processes:
            process.kill()

"""Real Redis, PostgreSQL and mtscore processes on free loopback ports, for tests and benchmarks."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import psutil
import psycopg
import redis

MTSCORE = str(Path(sys.executable).with_name("mtscore"))
PASSWORD = "s3cret-" + uuid4().hex


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=60, what=None):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what or condition.__name__}"
        time.sleep(0.02)
    return value


def postgres_programs():
    """Debian keeps them off the PATH."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(path).resolve().parent for path in found if path), None)


class Process:
    """A process group of our own, with its output in a file."""

    def __init__(self, command, log, **options):
        self.log = Path(log)
        with self.log.open("ab") as output:
            options = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output, **options}
            self.popen = subprocess.Popen([*map(str, command)], start_new_session=True, **options)
        self.pid = self.popen.pid

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    def family(self):
        with suppress(psutil.NoSuchProcess):
            return [psutil.Process(self.pid), *psutil.Process(self.pid).children(recursive=True)]
        return []

    def cpu_seconds(self):
        """Of the process and its descendants, living and dead."""
        total = 0.0
        for member in self.family():
            with suppress(psutil.NoSuchProcess):
                total += sum(member.cpu_times()[:4])
        return total

    def signal_all(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.pid, number)

    def stop(self, number=signal.SIGTERM, seconds=60):
        self.popen.send_signal(number)
        return self.popen.wait(seconds)

    def kill(self):
        self.signal_all(signal.SIGKILL)
        self.popen.wait()


class Redis:
    """It keeps nothing on disk, so it restarts empty."""

    def __init__(self, folder, hosts=("127.0.0.1",)):
        self.folder, self.hosts, self.port = Path(folder), hosts, free_port()
        self.url = f"redis://:{PASSWORD}@{hosts[0]}:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)
        self.start()

    def start(self):
        options = ["--bind", *self.hosts, "--port", self.port, "--requirepass", PASSWORD, "--save", ""]
        self.process = Process(["redis-server", *options], self.folder / "redis.log", cwd=self.folder)
        wait_for(self._answers)

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()

    def stop(self):
        self.process.kill()


class Postgres:
    def __init__(self, hosts=("127.0.0.1",)):
        self.folder, self.hosts, self.port = Path(tempfile.mkdtemp(prefix="mtscore-postgres-")), hosts, free_port()
        self.as_owner = {"user": "nobody"} if os.geteuid() == 0 else {}  # PostgreSQL refuses to run as root.
        (self.folder / "password").write_text(PASSWORD)
        if self.as_owner:
            shutil.chown(self.folder, **self.as_owner)
        options = ["-D", "data", "-U", "mtscore", "--pwfile", "password", "-A", "scram-sha-256", "-E", "UTF8", "-N"]
        command = [postgres_programs() / "initdb", *options, "--no-locale"]
        subprocess.run(command, check=True, capture_output=True, cwd=self.folder, **self.as_owner)
        (self.folder / "data/pg_hba.conf").write_text("host all all samenet scram-sha-256\n")
        self.start()

    def url(self, database="postgres"):
        return f"postgresql://mtscore:{PASSWORD}@{self.hosts[0]}:{self.port}/{database}"

    def start(self):
        command = [
            postgres_programs() / "postgres",
            "-D",
            "data",
            "-h",
            ",".join(self.hosts),
            "-p",
            self.port,
            "-k",
            "",
        ]
        self.process = Process(command, self.folder / "postgres.log", cwd=self.folder, **self.as_owner)
        wait_for(self._answers)

    def _answers(self):
        with suppress(psycopg.OperationalError):
            self.execute("SELECT 1")
            return True

    def execute(self, statement):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self, options=""):
        name = f"store_{uuid4().hex[:8]}"
        self.execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def stop(self):
        """As a crash would: with no checkpoint, so that the next start must recover."""
        self.process.stop(signal.SIGQUIT)

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

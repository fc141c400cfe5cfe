"""Install mtscore outside the checkout, with no extra, and run the demo and a worker from there.

It takes minutes, so it is `make wheel` and not a test. With --git it installs the last commit from a git URL.
"""

import argparse
import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.servers import Process, Redis, wait_for

CHECKOUT = Path(__file__).resolve().parent.parent


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, timeout=900, check=False, **options)
    if done.returncode:
        sys.exit(f"{' '.join(done.args)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def build_wheel(folder):
    """By way of the source distribution, so that a file missing from either shows."""
    run(sys.executable, "-m", "build", "--outdir", folder, CHECKOUT)
    return next(folder.glob("*.whl"))


def install(python, what, venv):
    run(python, "-m", "venv", "--without-pip", venv)
    pins = CHECKOUT / "constraints.txt"
    run(sys.executable, "-m", "pip", "--python", venv, "install", "--no-compile", "--constraint", pins, what)
    sizes = [path.stat().st_size for path in venv.glob("lib/**/*") if path.is_file()]
    print(f"Installed {what}: {sum(sizes) / 1e6:.0f} MB")


def try_out(folder, venv):
    variables = {key: value for key, value in os.environ.items() if not key.startswith(("MTSCORE", "PYTHON"))}
    variables |= {"MTSCORE_DB": str(folder / "store.sqlite"), "MTSCORE_CACHE": str(folder / "cache")}
    outside, mtscore = {"cwd": folder, "env": variables}, venv / "bin" / "mtscore"
    package = Path(run(venv / "bin" / "python", "-c", "import mtscore; print(mtscore.__path__[0])", **outside).strip())
    assert package.is_relative_to(venv), package
    assert (package / "py.typed").exists()
    assert "bleu|nrefs:1" in run(mtscore, "demo", **outside)
    print("The demo ran.")

    (folder / "reference.txt").write_text("the boat left late\n" * 2)
    (folder / "mine.txt").write_text("the boat left early\n" * 2)
    with ExitStack() as started:
        redis = Redis(folder)
        started.callback(redis.stop)
        variables["MTSCORE_BROKER"] = redis.url
        worker = Process([mtscore, "worker", "--concurrency", 1], folder / "worker.log", **outside)
        started.callback(worker.kill)
        wait_for(lambda: " ready." in worker.output or worker.popen.poll() is not None, 600, "the worker")
        assert worker.popen.poll() is None, worker.output
        job = json.loads(run(mtscore, "score", "-r", "reference.txt", "mine.txt", "--format", "json", **outside))
    assert job["systems"][0]["scores"]["wer"] == 25
    run(mtscore, "report", job["job"], "report.html", **outside)
    print("A worker scored a job, and its report was written.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--git", action="store_true")
    options = parser.parse_args()
    with TemporaryDirectory(prefix="mtscore-installed-") as name:
        folder = Path(name).resolve()
        if options.git:
            what = f"git+{CHECKOUT.as_uri()}@{run('git', 'rev-parse', 'HEAD', cwd=CHECKOUT).strip()}"
        else:
            what = build_wheel(folder)
        install(options.python, what, folder / "venv")
        try_out(folder, folder / "venv")


if __name__ == "__main__":
    main()

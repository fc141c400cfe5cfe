"""Everyday commands on a store of 10,000 jobs and 10 million segment rows, beside a store of one job."""

import argparse
import statistics
import tempfile
from pathlib import Path

from benchmarks import report
from benchmarks.command import timed
from benchmarks.corpora import write_corpus
from mtscore.store.jobs import JOBS
from mtscore.store.removal import JOB_TABLES
from tests.servers import MTSCORE
from tests.site import Site

JOB_COUNT, SEGMENTS, SYSTEMS = 10_000, 250, 4
AT_ONCE, ROUNDS = 500, 5


def fill(site):
    """Copy job 1, with all of its rows, until there are enough."""
    described = ", ".join(name for name in JOBS.c.keys() if name != "id")  # noqa: SIM118 (it iterates over columns)
    while (count := site.sql("SELECT count(*) FROM job")[0][0]) < JOB_COUNT:
        [(last,)] = site.sql("SELECT max(id) FROM job")
        site.sql(f"INSERT INTO job ({described}) SELECT {described} FROM job LIMIT {min(AT_ONCE, JOB_COUNT - count)}")
        for table in JOB_TABLES:
            names = [f'"{column.name}"' for column in table.c if column.name != "job_id"]
            site.sql(
                f"INSERT INTO {table.name} (job_id, {', '.join(names)}) "
                f"SELECT job.id, {', '.join(f'first.{name}' for name in names)} "
                f"FROM job CROSS JOIN {table.name} AS first WHERE job.id > {last} AND first.job_id = 1"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--stores",
        nargs=2,
        metavar=("EMPTY", "FULL"),
        help="two SQLite files or PostgreSQL URLs, for this alone. The second gets 3 GB, and can be used again",
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sites = [Site(folder, db=db) for db in options.stores or (f"{name}/empty.sqlite", f"{name}/full.sqlite")]
        score = ["score", *write_corpus(folder, SEGMENTS, SYSTEMS)]
        for site in sites:
            site.run(*score)
        fill(sites[1])
        jobs, rows = (sites[1].sql(f"SELECT count(*) FROM {table}")[0][0] for table in ("job", "segment_score"))
        report.heading(f"A store of {jobs:,} jobs and {rows:,} segment rows, beside a nearly empty one")
        for what, command in (
            ("jobs", ["jobs"]),
            ("results last", ["results", "last"]),
            ("A new job of 1,000 pairs", score),
        ):
            rounds = [[timed([MTSCORE, *command], site.environment())[0] for site in sites] for _ in range(ROUNDS)]
            empty, full = map(statistics.median, zip(*rounds, strict=True))
            report.line(what, f"{full:.2f} s against {empty:.2f} s", full / empty, must=1.5, at_most=True)


if __name__ == "__main__":
    main()

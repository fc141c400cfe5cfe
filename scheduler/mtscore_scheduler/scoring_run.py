"""One run of `mtscore score`: of one corpus, of an earlier job with more systems, or of a suite."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mtscore.errors import InputError
from mtscore.jobs.scoring.choices import ScoringChoices, parse_tags
from mtscore.jobs.scoring.extend import submit_extension
from mtscore.jobs.scoring.submit import submit_scoring
from mtscore.store.tables import Job
from mtscore_scheduler.output import Column, Format, Table, show
from mtscore_scheduler.session import Session
from mtscore_scheduler.terminal import progress, say
from mtscore_scheduler.views.job import show_submitted
from mtscore_scheduler.views.skipped_lines import say_skipped


class ScoringRun:
    """Making one refuses whatever can be refused before the store is opened."""

    def __init__(
        self,
        typed: Mapping[str, Any],
        suite: Path | None,
        extend: str | None,
        segments: str | None,
        *,
        no_store: bool,
        detach: bool,
    ) -> None:
        for clash, reason in (
            (no_store and detach, "--no-store runs the job here and keeps nothing, so it cannot be detached."),
            (no_store and extend, "--extend reads a stored job, so it cannot go with --no-store."),
            (suite and extend, "--extend adds to one job, so it cannot go with --suite."),
            (segments and detach, "--segments needs the finished job. After --detach, use `mtscore export`."),
        ):
            if clash:
                raise InputError(reason)
        self._is_suite, self._extend, self._detach = bool(suite), extend, detach
        given = {name: value for name, value in typed.items() if name in ScoringChoices.model_fields}
        if suite:
            from mtscore.jobs.scoring.suite import read_suite

            self._choices = read_suite(suite, given)
        else:
            self._choices = {"": ScoringChoices(**given)}
        self._exports = self._destinations(segments) if segments else []

    def submit(self, session: Session) -> list[Job]:
        store, first = session.store, next(iter(self._choices.values()))
        with progress("Reading", "pairs") as report:
            if self._is_suite:
                from mtscore.jobs.scoring.suite import submit_suite

                jobs = submit_suite(store, {name: each.scoring() for name, each in self._choices.items()}, report)
            elif self._extend:
                jobs = [submit_extension(store, first.extension(session.scored_job(self._extend)), report)]
            else:
                jobs = [submit_scoring(store, first.scoring(), report)]
        for test_set, job in zip(self._choices, jobs, strict=True):
            say_skipped(store, job)
            for warning in job.spec["warnings"]:
                say(f"Warning{f' for {test_set}' * self._is_suite}: {warning['message']}")
            if lacking := job.spec.get("lacking"):
                say(f"New systems have no {', '.join(lacking)} yet. Run `import-scores` or `combine` on job {job.id}.")
            if outdated := job.spec.get("outdated"):
                say(f"Consensus has changed, so job {job.id} has no {', '.join(outdated)}. Run `combine` on it again.")
        return jobs

    def conclude(self, session: Session, jobs: list[Job], format_name: Format) -> None:
        for job, path in zip(jobs, self._exports, strict=False):
            from mtscore.jobs.scoring.export import export_table

            with progress("Exporting", "segments", job.spec["segments"]) as report:
                say(f"Wrote {export_table(session.store, job, path, on_progress=report).total:,} rows to {path}.")
        if not self._is_suite:
            show_submitted(session, jobs[0], format_name, detached=self._detach)
        elif not self._detach:
            from mtscore_scheduler.views.history import show_test_sets

            show_test_sets(session.store, jobs, format_name)
        elif format_name is Format.TABLE:
            print(*(job.id for job in jobs))
        else:
            rows: list[dict[str, Any]] = [
                {"job": job.id, "test_set": name} for job, name in zip(jobs, self._choices, strict=True)
            ]
            show(format_name, {"jobs": rows}, Table([Column(key, [row[key] for row in rows]) for key in rows[0]]))

    def _destinations(self, segments: str) -> list[Path]:
        from mtscore.jobs.scoring.suite import fill_in_tags
        from mtscore.tabular import check_destination

        paths = []
        for choices in self._choices.values():
            paths.append(Path(fill_in_tags(segments, parse_tags(choices.tags)) if self._is_suite else segments))
            check_destination(paths[-1], choices.paths())
        if len(set(paths)) < len(paths):
            raise InputError("Each test set needs a file of its own, as in --segments 'scores-{test-set}.tsv'.")
        return paths

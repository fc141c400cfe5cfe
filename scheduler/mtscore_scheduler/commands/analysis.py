"""Significance, the analysis of metrics, and the report."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mtscore.analysis.choices import Correction, Method
from mtscore.corpus.levels import Level
from mtscore.errors import InputError
from mtscore_scheduler.commands.parameters import (
    BrokerOption,
    ByOption,
    DbOption,
    DetachOption,
    FormatOption,
    JobArgument,
    ThreadsOption,
)
from mtscore_scheduler.output import Format
from mtscore_scheduler.terminal import say

_MetricsOption = Annotated[
    list[str] | None,
    Option("--metrics", "-m", metavar="NAMES", help="With commas. Judgments are 'human'.", show_default="all"),
]
_ResampleOption = Annotated[Level, Option(help="What to draw. Documents suit sentences that depend on each other.")]
_SeedOption = Annotated[int, Option(help="The same seed gives the same result.")]
_AlphaOption = Annotated[float, Option(help="The significance level.")]


def compare(
    job: JobArgument,
    baseline: Annotated[
        str | None,
        Option(metavar="[JOB:]NAME", help="The system to compare the others with.", show_default="all pairs"),
    ] = None,
    metrics: _MetricsOption = None,
    by: ByOption = None,
    max_drops: Annotated[
        list[str] | None,
        Option(
            "--max-drop",
            metavar="METRIC=MARGIN",
            help="Exit 3 if a system is significantly worse than the baseline, and by more than this. Repeat for more.",
        ),
    ] = None,
    test: Annotated[Method, Option(help="As sacreBLEU's --paired-ar or --paired-bs.")] = Method.RANDOMIZATION,
    samples: Annotated[
        int | None, Option(help="How many to draw.", show_default="1,000, or more for many pairs")
    ] = None,
    resample: _ResampleOption = Level.SEGMENT,
    seed: _SeedOption = 0,
    alpha: _AlphaOption = 0.05,
    correction: Annotated[Correction, Option(help="For testing many pairs.")] = Correction.HOLM,
    format_name: FormatOption = Format.TABLE,
    detach: DetachOption = False,
    threads: ThreadsOption = None,
    db: DbOption = None,
    broker: BrokerOption = None,
) -> None:
    """Test which systems really differ, with intervals.

    Example: mtscore compare last --baseline old -m bleu,chrf

    Example: mtscore compare last --baseline release-7:prod --max-drop chrf=0.5 --by domain
    """
    from mtscore.analysis.gate import read_margins
    from mtscore.jobs.comparing.guests import find_baseline, read_shared_offer
    from mtscore.jobs.comparing.plan import Plan
    from mtscore.jobs.comparing.sources import Guest, read_offer
    from mtscore.jobs.comparing.submit import submit_comparison
    from mtscore_scheduler.session import connect
    from mtscore_scheduler.views.job import show_submitted

    margins = read_margins(max_drops or [])
    if margins and baseline is None:
        raise InputError("--max-drop measures the drop from a baseline. Name one with --baseline.")
    if margins and detach:
        raise InputError("--max-drop answers through the exit status, so it has to wait. Leave out --detach.")
    choices = {"test": test, "samples": samples, "seed": seed, "alpha": alpha, "correction": correction}
    with connect(db, broker) as session:
        store, scored = session.store, session.scored_job(job)
        session.check_can_run(detach=detach)
        found = None if baseline is None else find_baseline(store, scored, baseline, session.scored_job)
        if isinstance(found, Guest):
            offer = read_shared_offer(store, scored, found, metrics, [*margins])
        else:
            offer, baseline = read_offer(store, scored, metrics, [*margins]), found
        submitted = submit_comparison(Plan(store, scored, offer, resample, baseline=baseline, **choices), by, margins)
        ran = session.run(submitted, detach=detach, threads=threads)
        show_submitted(session, ran, format_name, detached=detach)


def analyze(
    job: JobArgument,
    system: Annotated[
        str | None, Option(metavar="NAME", help="Whose output to study.", show_default="the first")
    ] = None,
    families: Annotated[
        list[str] | None,
        Option(
            "--family", metavar="NAMES", help="Metrics, with commas. Repeat for more.", show_default="the paper's three"
        ),
    ] = None,
    pooled: Annotated[
        bool, Option("--pooled", help="Judge by Tukey's test with pooled error, as the paper does.")
    ] = False,
    alpha: _AlphaOption = 0.05,
    listed: Annotated[int, Option("--list", help="How many of the best, worst and outlying sentences.")] = 5,
    format_name: FormatOption = Format.TABLE,
    db: DbOption = None,
) -> None:
    """Find the metrics that add nothing, and the sentences that stand out.

    Example: mtscore analyze last --family bleu,chrf
    """
    from mtscore.jobs.scoring.study import study_system
    from mtscore_scheduler.session import connect
    from mtscore_scheduler.views.study import show_study

    with connect(db) as session:
        scored = session.scored_job(job)
        studied = study_system(session.store, scored, system, families, pooled=pooled, alpha=alpha, listed=listed)
    show_study(scored, studied, format_name)


def report(
    job: JobArgument,
    file: Annotated[Path, Argument(help="Ends in .html.")],
    metrics: _MetricsOption = None,
    by: ByOption = None,
    tags: Annotated[
        list[str] | None,
        Option(
            "--tag",
            metavar="KEY[=VALUE]",
            help="The jobs of the trend, as for results. A bare KEY is its axis.",
            show_default="the job's own tags",
        ),
    ] = None,
    resample: _ResampleOption = Level.SEGMENT,
    seed: _SeedOption = 0,
    db: DbOption = None,
) -> None:
    """Write a report as one HTML file, which works offline.

    Example: mtscore report last report.html --by domain
    """
    from mtscore.drafts import replacing
    from mtscore_scheduler.report.contents import ReportRequest
    from mtscore_scheduler.report.page import build_page
    from mtscore_scheduler.session import connect

    if file.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is a web page, so end its name in .html, unlike {file}.")
    with connect(db) as session:
        scored = session.scored_job(job)
        with replacing(file) as draft:
            size = draft.write(
                build_page(session.store, scored, ReportRequest(metrics, resample, seed, by, tags or ()))
            )
    say(f"Wrote {file} ({size / 1e6:.1f} MB).")

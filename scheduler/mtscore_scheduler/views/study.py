"""Munkova's study of one system."""

from dataclasses import asdict, fields
from typing import Any

from rich.cells import cell_len, set_cell_size

from mtscore.analysis.repeated_measures import Anova, Contrast
from mtscore.analysis.sentences import Group
from mtscore.analysis.study import Family
from mtscore.jobs.scoring.study import StudiedSystem
from mtscore.store.tables import Job
from mtscore_scheduler.output import Column, Format, Table, plain_line, show

_TEXT_WIDTH = 60
_LISTS = {"best": "best", "worst": "worst", "outliers": "outlier"}


def show_study(job: Job, studied: StudiedSystem, format_name: Format) -> None:
    study = studied.study
    document: dict[str, Any] = {"job": job.id, "system": studied.name, **asdict(study)}
    for key in _LISTS:
        for sentence in document["sentences"][key]:
            sentence["output"] = studied.outputs[sentence["segment"]]
    pairs = [pair for family in study.families for pair in family.contrasts]
    others = " --system chooses another." * (job.spec["systems"] > 1)
    data = Table(
        [Column(field.name, [getattr(pair, field.name) for pair in pairs]) for field in fields(Contrast)],
        f"Job {job.id}, system {studied.name}, {study.segments:,} segments.{others}",
        [*study.cautions, "", *(f"{', '.join(family.means)}: {family.verdict}" for family in study.families)],
        is_for_programs=True,
    )
    tables = [data, _anovas(study.families), *map(_contrasts, study.families), _groups(study.sentences.groups)]
    show(format_name, document, *tables, _sentences(studied, with_text=format_name is not Format.LATEX))


def _p(name: str, values: list[float | None]) -> Column:
    return Column(name, values, 4, is_probability=True)


def _anovas(families: list[Family]) -> Table:
    tests: list[Anova] = [family.anova for family in families]
    columns = [
        Column("family", [",".join(family.means) for family in families]),
        Column("F", [test.f for test in tests]),
        Column("df", [f"{test.df[0]}, {test.df[1]}" for test in tests], holds_figures=True),
        _p("p", [test.p for test in tests]),
        Column("Mauchly W", [test.sphericity.w if test.sphericity else None for test in tests], 4),
        _p("its p", [test.sphericity.p if test.sphericity else None for test in tests]),
        Column("GG eps", [test.greenhouse_geisser_epsilon for test in tests], 4),
        _p("GG p", [test.greenhouse_geisser_p for test in tests]),
        Column("HF eps", [test.huynh_feldt_epsilon for test in tests], 4),
        _p("HF p", [test.huynh_feldt_p for test in tests]),
        Column("partial eta2", [test.partial_eta_squared for test in tests], 3),
        Column("generalized eta2", [test.generalized_eta_squared for test in tests], 3),
    ]
    note = "Where Mauchly's p is small, read the p corrected by Greenhouse-Geisser (GG) or Huynh-Feldt (HF)."
    return Table(columns, "Repeated-measures ANOVA", [note])


def _contrasts(family: Family) -> Table:
    pairs = family.contrasts
    columns = [
        Column("pair", [f"{pair.first} - {pair.second}" for pair in pairs]),
        Column("difference", [pair.difference for pair in pairs]),
        _p("Tukey p", [pair.p for pair in pairs]),
        _p("pooled p", [pair.p_pooled for pair in pairs]),
        Column("Cohen's dz", [pair.cohens_dz for pair in pairs]),
        Column("Pearson", [pair.pearson for pair in pairs], 3),
        Column("Spearman", [pair.spearman for pair in pairs], 3),
    ]
    means = ", ".join(f"{name} {mean:.2f} ({family.deviations[name]:.2f})" for name, mean in family.means.items())
    return Table(columns, f"Mean (standard deviation): {means}")


def _groups(groups: list[Group]) -> Table:
    columns = [
        Column("group", list(range(1, len(groups) + 1))),
        Column("sentences", [group.size for group in groups]),
        *(Column(name, [group.means[name] for group in groups], 1) for name in groups[0].means),
        Column("typical segments", [", ".join(map(str, group.typical)) for group in groups]),
    ]
    return Table(columns, "Sentences of like quality, best first, with their mean scores")


def _excerpt(text: str) -> str:
    plain = plain_line(text[: 4 * _TEXT_WIDTH])
    return plain if cell_len(plain) <= _TEXT_WIDTH else set_cell_size(plain, _TEXT_WIDTH - 3) + "..."


def _sentences(studied: StudiedSystem, *, with_text: bool) -> Table:
    """LaTeX gets no text, since plain LaTeX cannot set most scripts."""
    found = studied.study.sentences
    rows = [(label, sentence) for key, label in _LISTS.items() for sentence in getattr(found, key)]
    columns = [
        Column("sentence", [f"{label} {each.segment}" for label, each in rows]),
        Column("quality", [each.quality for _, each in rows]),
        Column("distance", [each.distance for _, each in rows], 1),
        *(Column(name, [each.scores[name] for _, each in rows], 1) for name in found.best[0].scores),
        *[Column("output", [_excerpt(studied.outputs[each.segment]) for _, each in rows])] * with_text,
    ]
    notes = [
        "Quality is the mean standard score. Distance (Mahalanobis) is how unusual the pattern of scores is.",
        f"Outliers, with a distance past the 0.1% point of chi-squared: {found.outlier_count:,}.",
    ]
    return Table(columns, "The best, worst and outlying sentences, by segment number", notes)

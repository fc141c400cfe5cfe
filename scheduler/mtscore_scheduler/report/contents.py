"""Everything that a report shows, as data for its scripts."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from mtscore.analysis.families import PAPER_FAMILIES
from mtscore.corpus.levels import Level
from mtscore.jobs.comparing.plan import Plan
from mtscore.jobs.comparing.sources import Offer, read_offer
from mtscore.jobs.scoring.settings import settings_of
from mtscore.metrics.options import Script, Tokenizer
from mtscore.store.jobs import job_tags
from mtscore.store.labels import Labels, read_labels, require_labels
from mtscore.store.schema import Store
from mtscore.store.summary import Summary, read_summary
from mtscore.store.tables import Job
from mtscore_scheduler.report import breakdowns
from mtscore_scheduler.report.figures import decimals_for
from mtscore_scheduler.report.reading import Reader
from mtscore_scheduler.report.sentences import LONGEST_LINE, choose_sentences
from mtscore_scheduler.report.trend import describe_trend
from mtscore_scheduler.report.words import count_words

_SAMPLED_PAIRS = 200_000
_MOST_SYSTEMS_IN_ALL_PAIRS = 25
_LANGUAGE_OF = {Script.CHINESE: "zh", Script.JAPANESE: "ja"}
"""A browser chooses between the forms of a Han character by language."""


class ReportRequest(NamedTuple):
    metrics: Sequence[str] | None = None
    resample: str = Level.SEGMENT
    seed: int = 0
    by: str | None = None
    """A label to slice by."""
    tags: Sequence[str] = ()
    """Those of the trend, as for `find_history`. By default, the job's own."""


def gather_contents(store: Store, job: Job, request: ReportRequest) -> dict[str, Any]:
    offer, summary, seed = read_offer(store, job, request.metrics), read_summary(store, job.id), request.seed
    slices = None if request.by is None else require_labels(store, job.id, request.by)
    trend = describe_trend(store, job, request.tags, [*offer.signatures])
    plan = Plan(store, job, offer, request.resample, baseline=_baseline(summary, offer), seed=seed)
    # Resampling releases the GIL, which the rest mostly holds.
    with ThreadPoolExecutor(1) as aside:
        comparison = aside.submit(plan.run_here)
        contents = _survey(Reader(store, job, offer), slices, seed) | {"trend": trend}
        if offer.signatures.keys() - summary.metrics.keys():
            from mtscore_scheduler.report.judgments import describe_agreement
            from mtscore_scheduler.report.selection import describe_selection

            contents["agreement"] = describe_agreement(store, job, seed)
            contents["selection"] = describe_selection(store, job)
    facts = {
        "id": job.id,
        "name": job.name,
        "scored": f"{job.created_at:%Y-%m-%d}",
        "tags": job_tags(store, job.id),
        **{key: job.spec[key] for key in ("segments", "references", "language")},
    }
    return contents | {"job": facts, "systems": summary.systems, "comparison": comparison.result().as_document()}


def _baseline(summary: Summary, offer: Offer) -> str | None:
    """Where there are too many pairs to show, the leader by the job's first metric that is reported."""
    if len(summary.systems) <= _MOST_SYSTEMS_IN_ALL_PAIRS:
        return None
    name = next(name for name in [*offer.signatures, *summary.metrics] if name in summary.metrics)
    scores = {system: own[name] for system, own in summary.scores.items() if name in own}
    return (max if summary.metrics[name].higher_is_better else min)(scores, key=scores.__getitem__)


def _survey(reader: Reader, slices: Labels | None, seed: int) -> dict[str, Any]:
    spec, measures, random = reader.job.spec, reader.offer.measures, np.random.default_rng(seed)
    options, documents = settings_of(reader.job)[0], read_labels(reader.store, reader.job.id)
    size = min(spec["segments"], _SAMPLED_PAIRS // spec["systems"] + 1)
    sample = np.sort(random.choice(spec["segments"], size, replace=False))
    scores = dict(zip(reader.offer.signatures, reader.scores(sample, measures).swapaxes(0, 1), strict=True))
    decimals = {name: decimals_for(values) for name, values in scores.items()}
    lengths, words = count_words(reader.texts(sample), options)
    families = {title: [name for name in family if name in scores] for title, family in PAPER_FAMILIES.items()}
    return {
        "metrics": [
            {
                "name": measure.name,
                "higherIsBetter": measure.higher_is_better,
                "signature": reader.offer.signatures[measure.name],
                "decimals": decimals[measure.name],
                "distribution": breakdowns.distribution(scores[measure.name], decimals[measure.name]),
            }
            for measure in measures
        ],
        "families": {title: family for title, family in families.items() if len(family) > 2},
        "sampled": size,
        "token": "characters" if options.tokenize in (Tokenizer.CHINESE, Tokenizer.CHARACTER) else "words",
        "textLanguage": _LANGUAGE_OF.get(options.script, ""),
        "longestLine": LONGEST_LINE,
        "words": words,
        "lengths": breakdowns.by_length(reader, sample, lengths, decimals),
        "documents": documents and breakdowns.by_label(reader, documents, decimals, random),
        "sentences": choose_sentences(reader, documents, decimals, random),
        "slices": slices and breakdowns.by_label(reader, slices, decimals, random),
    }

"""Training strategies on stored jobs' judgments, and comparing them on the first job."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from mtscore.combination.features import Doubles
from mtscore.corpus.levels import Level
from mtscore.errors import InputError
from mtscore.jobs.fitting.rated import load_rated
from mtscore.jobs.selecting.candidates import load_candidates
from mtscore.selection import PAPER, Selector, Weighted
from mtscore.selection.comparison import Strategy, compare_strategies, held_out_merit
from mtscore.selection.training import BEST_SYSTEM, TRAINERS, TWO_PHASE, WEIGHTS, Trainer
from mtscore.selection.training_set import judged_sets
from mtscore.store.fits import fits_of
from mtscore.store.schema import Store
from mtscore.store.tables import Job


@dataclass(frozen=True)
class Comparison:
    strategies: list[Strategy]
    """The best first."""
    systems: Sequence[str]
    segments: int
    """Those with at least two rated outputs."""
    folds: int
    rules: list[str]
    """Of the two-phase selector that was trained on all the judgments."""
    notes: list[str]
    """What `weights` stands for, and how the trained strategies fared against the best single system."""


class Study:
    """The judged segments of some jobs, and what can be learned from them."""

    def __init__(
        self, store: Store, jobs: Sequence[Job], metrics: Sequence[str] = (), within: Collection[str] = ()
    ) -> None:
        """By default it uses each metric that all the jobs have for all rated outputs, or those of them `within`."""
        loaded = [load_rated(store, job, Level.SEGMENT, metrics) for job in jobs]
        self.notices = [f"{gap} It is left out." for each in loaded for gap in each.gaps.values()]
        self._store, self._job, self._rated = store, jobs[0], loaded[0].rated
        shared = [name for name in self._rated.scores if all(name in each.rated.scores for each in loaded)]
        # Saved weights may have been fitted on these very judgments, which would leak into every fold.
        fitted = [name for name in shared if "|combination:" in self._rated.scores[name].signature]
        self.notices += [
            f"{name} is a combination, and is not held out if it was fitted on this job." for name in fitted
        ]
        self.metrics = list(metrics) or [name for name in shared if name not in fitted and name in (within or shared)]
        if not self.metrics:
            raise InputError("The jobs have no metric in common. Score them with the same metrics.")
        rated = [each.rated for each in loaded]
        candidates = [load_candidates(store, job, each.scores) for job, each in zip(jobs, rated, strict=True)]
        self.candidates, self._sets = candidates[0], judged_sets(list(zip(candidates, rated, strict=True)))
        self.notices += [
            f"Job {job.id} has no source text, so {TWO_PHASE} has nothing to make rules of. Score with --source."
            for job, each in zip(jobs, candidates, strict=True)
            if not each.attributes
        ]
        self._trainers: dict[str, Trainer] = {}
        self._stored_weights = self._find_fit()

    def _find_fit(self) -> tuple[int, Weighted, Doubles] | None:
        """The newest fit that held these judgments out and uses no other metrics: its id, weights and merits."""
        from mtscore.jobs.fitting.results import load_fit  # Loads Numba, which picking without judgments is spared.

        for job in fits_of(self._store, self._job.id):
            if job.spec["level"] == Level.SEGMENT and set(job.spec["metrics"]) <= set(self.metrics):
                fit = load_fit(self._store, job)
                with suppress(InputError):  # The judgments or scores have changed since.
                    return job.id, Weighted(fit.combination), fit.held_out_scores(self._rated)[self._sets[0].segments]
        return None

    def _trainer(self, strategy: str) -> Trainer:
        if strategy not in self._trainers:
            self._trainers[strategy] = TRAINERS[strategy](self._sets, self.metrics)
        return self._trainers[strategy]

    def train(self, strategy: str) -> Selector:
        """On all the judgments."""
        if strategy == WEIGHTS and self._stored_weights:
            return self._stored_weights[1]
        return self._trainer(strategy).train(None)

    def compare(self, given: Mapping[str, Selector] | None = None) -> Comparison:
        """With the paper's preset, if the job has what that needs, and any `given` selectors."""
        judged, selectors = self._sets[0], dict(given or {})
        if set(PAPER.metrics) <= set(judged.candidates.scores) and judged.candidates.attributes:
            selectors["paper"] = PAPER
        folds, held_out, notes = len(np.unique(judged.folds)), {}, []
        if folds < 2:
            notes.append("Too few segments are rated to hold any out, so the trained strategies are not compared.")
        else:
            stored = {WEIGHTS: self._stored_weights[2]} if self._stored_weights else {}
            held_out = {
                name: stored[name] if name in stored else held_out_merit(self._trainer(name), judged)
                for name in TRAINERS
            }
            origin = f", from fit {self._stored_weights[0]}" if self._stored_weights else ""
            notes.append(f"{WEIGHTS}: {self.train(WEIGHTS).describe()[0]}{origin}.")
        merits = {name: selector.choose(judged.candidates).merit for name, selector in selectors.items()}
        strategies = compare_strategies(judged, held_out, merits)
        notes += [each.verdict for each in strategies if each.kind == "held-out" and each.name != BEST_SYSTEM]
        rules = self.train(TWO_PHASE).describe()
        return Comparison(strategies, judged.candidates.systems, len(judged.human), folds, rules, notes)

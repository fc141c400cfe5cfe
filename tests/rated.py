"""A made-up corpus with ratings, and a store in which the tests' own process can score it."""

import random

import numpy as np

import mtscore
from mtscore.corpus.files import CorpusFiles
from mtscore.jobs.scoring.submit import ScoringRequest, submit_scoring
from mtscore.settings import Settings
from mtscore.store.schema import Store
from tests.corpora import Corpus
from tests.in_process import run_job

METRICS = ["bleu", "nist", "wer", "chrf", "per"]


def open_store(site):
    return Store(Settings.load(db=site.settings["db"]))


def score_files(store, files, metrics, **request):
    return run_job(store, submit_scoring(store, ScoringRequest(files, metrics, **request)).id)


class RatedCorpus:
    """Its ratings follow chrF and WER loosely, with ties and gaps."""

    def __init__(self, segments=40, names=("alpha", "NA", "007", "Tür"), seed=0):
        corpus, chance = Corpus(segments, len(names), references=1, seed=seed), random.Random(seed)
        self.references, self.systems = corpus.references, dict(zip(names, corpus.systems.values(), strict=True))
        self.documents = [f"doc{segment // 4}" for segment in range(segments)]
        scored = mtscore.score_systems(self.systems, self.references, METRICS).values()
        self.scores = {metric: np.stack([each.segments[metric] for each in scored], axis=1) for metric in METRICS}
        noise = np.reshape([chance.gauss(0, 15) for _ in range(segments * len(names))], (segments, -1))
        self.human = np.round((self.scores["chrf"] - self.scores["wer"] / 2 + noise) / 10) / 2
        self.human[::7, 1] = np.nan

    def files(self, site):
        def write(name, lines):
            return str(site.folder / site.write(name, lines))

        systems = {name: write(f"{name}.txt", lines) for name, lines in self.systems.items()}
        return CorpusFiles(
            [write("ref.txt", self.references[0])], systems, labels={"document": write("docs.txt", self.documents)}
        )

    def score(self, site, store, **request):
        return score_files(store, self.files(site), METRICS, batch_size=9, **request)

    def table(self, values=None):
        rows = np.ndenumerate(self.human if values is None else values)
        names = list(self.systems)
        lines = [f"{segment + 1}\t{names[system]}\t{value}" for (segment, system), value in rows if not np.isnan(value)]
        return ["segment\tsystem\tscore", *lines]

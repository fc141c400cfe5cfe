"""Made-up corpora for tests of jobs, and what scoring them in memory gives."""

import csv
import random

import mtscore
from tests.strategies import edited

ALL_METRICS = "bleu,chrf,ter,nist,wer,per,cder,precision,recall,f1,bleu1,bleu2,bleu3,bleu4,chrf++,cer,consensus"
MARKER = "zugluft"
"""A word in every corpus, to look for where no text should be."""


class Corpus:
    def __init__(self, segments, systems=3, references=2, seed=0, longest=25):
        chance = random.Random(seed)
        words = [MARKER, "und", "Tür", "дверь", ",", "3.5", *(f"wort{number}" for number in range(40))]
        base = [chance.choices(words, k=chance.randint(0, longest)) for _ in range(segments)]

        def version():
            return [" ".join(edited(tokens, words, chance)) for tokens in base]

        self.references = [version() for _ in range(references)]
        self.systems = {f"system{number}": version() for number in range(systems)}

    def write(self, site):
        """Returns the arguments of `mtscore score`."""
        references = [site.write(f"ref{number}.txt", lines) for number, lines in enumerate(self.references)]
        systems = [site.write(f"{name}.txt", lines) for name, lines in self.systems.items()]
        return [*(argument for path in references for argument in ("-r", path)), *systems]

    def assert_scored(self, site, document):
        """The job's corpus scores and exported rows are exactly those of scoring in memory, each row once."""
        metrics = list(document["signatures"])
        expected = mtscore.score_systems(self.systems, self.references, metrics)
        assert document["state"] == "done"
        assert document["systems"] == [{"name": name, "scores": result.corpus} for name, result in expected.items()]
        site.run("export", document["job"], "rows.csv")
        with (site.folder / "rows.csv").open(encoding="utf-8", newline="") as file:
            heading, *rows = csv.reader(file)
        assert heading == ["system", "segment", *metrics]
        assert [[row[0], *map(float, row[1:])] for row in rows] == [
            [name, at + 1, *(result.segments[metric][at] for metric in metrics)]
            for at in range(len(self.references[0]))
            for name, result in expected.items()
        ]
        assert site.sql("SELECT count(*) FROM scores_by_segment WHERE job = :job", job=document["job"]) == [
            (len(rows),)
        ]

from contextlib import closing

import numpy as np
import pytest

import mtscore
from mtscore.jobs.scoring.settings import settings_of
from mtscore.jobs.scoring.statistics import grouped_statistics
from mtscore.settings import Settings
from mtscore.store.jobs import get_job
from mtscore.store.labels import read_labels
from mtscore.store.schema import Store

REFERENCE = ["the boat left early", "we ate all the bread", "it rained for days", "she sold the house", "no one came"]
OUTPUT = ["the boat left late", "we ate the bread", "it rained for many days", "she sold a house", "nobody came"]


def test_statistics_sum_by_label_across_batches(site):
    files = ["-r", site.write("ref", REFERENCE), site.write("out", OUTPUT), "--documents", site.write("docs", "bbbab")]
    site.run("score", *files, "-m", "bleu,ter", "--batch-size", 2)
    with closing(Store(Settings.load(db=site.settings["db"]))) as store:
        job, labels = get_job(store, 1), read_labels(store, 1)
        assert read_labels(store, 1, "domain") is None
        sums = grouped_statistics(store, job, ["bleu", "ter"], labels.codes)
        some = grouped_statistics(store, job, ["ter"], np.array([-1, -1, -1, 0, -1]))
    assert (labels.codes.tolist(), labels.names) == ([0, 0, 0, 1, 0], ["b", "a"])
    assert np.array_equal(some["ter"], sums["ter"][1:])
    options, metrics = settings_of(job)
    expected = mtscore.score(OUTPUT[:3] + OUTPUT[4:], REFERENCE[:3] + REFERENCE[4:], "bleu,ter").corpus
    assert {each.name: each.score_sums(sums[each.name], options)[0, 0] for each in metrics} == pytest.approx(expected)

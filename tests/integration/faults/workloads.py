"""A job of each kind to disturb, and the means to catch it in the middle."""

import signal
import time
from contextlib import closing
from pathlib import Path

import mtscore
from mtscore.jobs.attaching.judgments import JudgmentRequest, attach_judgments
from tests.corpora import MARKER, Corpus
from tests.rated import RatedCorpus, open_store
from tests.servers import wait_for

LEASE = 2


def inject(site, fault="none"):
    """Slow every shard a little, shorten the lease, and add a fault from `injected`."""
    site.settings["lease_seconds"] = LEASE
    site.variables |= {"PYTHONPATH": str(Path(__file__).with_name("injected")), "FAULT": fault, "QUOTED_TEXT": MARKER}


class Scoring:
    corpus = Corpus(90)
    failing_part = "segments 4-6"

    def command(self, site):
        return ["score", *self.corpus.write(site), "--batch-size", 3]

    def check(self, site, document):
        self.corpus.assert_scored(site, document)


class Fitting:
    corpus = RatedCorpus()
    metrics = ("bleu", "nist", "wer")
    failing_part = "grid share 2 of 60"

    def command(self, site):
        with closing(open_store(site)) as store:
            scored = self.corpus.score(site, store)
            attach_judgments(
                store, scored, JudgmentRequest(str(site.folder / site.write("h.tsv", self.corpus.table())))
            )
        return ["fit", scored.id, "-m", ",".join(self.metrics), "--step", 0.02, "--shards", 60]

    def check(self, _site, document):
        rated = mtscore.RatedSet(self.corpus.human, self.corpus.scores, self.corpus.documents)
        expected = mtscore.fit(rated, self.metrics, step=0.02)
        assert (document["weights"], document["satisfied"]) == (expected.weights, expected.satisfied)
        assert document["heldout"]["accuracy"] == expected.heldout.accuracy


def submit(site, work):
    return int(site.run(*work.command(site), "--detach").stdout)


def finish(site, work, job):
    work.check(site, site.json("status", job, "--wait"))
    assert site.sql("SELECT count(*) FROM shard WHERE job_id = :job", job=job) == [(0,)]


def held_tokens(site):
    return {token for (token,) in site.sql("SELECT token FROM shard WHERE token IS NOT NULL")}


def freeze_mid_shard(site, processes, shards=1):
    """Stop the processes at a moment when they hold that many shards, and return the shards' tokens."""

    def frozen_with_leases():
        wait_for(lambda: len(held_tokens(site)) >= shards, what="leases")
        for process in processes:
            process.signal_all(signal.SIGSTOP)
        time.sleep(0.2)  # A commit that was already sent still goes through.
        if len(tokens := held_tokens(site)) >= shards:
            return tokens
        for process in processes:
            process.signal_all(signal.SIGCONT)
        return None

    return wait_for(frozen_with_leases)

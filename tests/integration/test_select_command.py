import csv
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from mtscore.corpus.files import CorpusFiles
from mtscore.jobs.attaching.judgments import JudgmentRequest, attach_judgments
from mtscore.jobs.attaching.scores import ImportRequest, import_scores
from mtscore.jobs.fitting.submit import FitRequest, submit_fit
from mtscore.jobs.selecting.selection import select_outputs
from tests.in_process import run_job
from tests.rated import METRICS, RatedCorpus, open_store, score_files
from tests.site import Site

CORPUS = RatedCorpus()
NAMES = list(CORPUS.systems)


def score(site, store, name, *, source=True, ratings=None, metrics=METRICS):
    files = CORPUS.files(site)
    files = replace(files, source=files.references[0] if source else None)
    job = score_files(store, files, metrics, batch_size=9, name=name)
    if ratings:
        attach_judgments(store, job, JudgmentRequest(str(site.folder / site.write("ratings.tsv", ratings))))
    return job


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    with closing(Site(tmp_path_factory.mktemp("select"))) as site, closing(open_store(site)) as store:
        score(site, store, "rated", ratings=CORPUS.table())
        score(site, store, "unrated")
        score(site, store, "bare", source=False, metrics=["bleu", "chrf"])
        yield site


def read_winners(site):
    with (site.folder / "winners.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_every_strategy_is_compared_and_the_picks_are_written(scored):
    found = scored.json("select", "rated", "--by", "wer", "-o", "best.txt", "--winners", "winners.csv")
    strategies = {each["name"]: each for each in found["strategies"]}
    trained = ["chance", "best-system", "two-phase", "weights", "learned", "oracle", "paper"]
    assert sorted(strategies) == sorted([*NAMES, *METRICS, *trained])
    picks = np.where(np.isnan(CORPUS.human), -1, CORPUS.scores["chrf"]).argmax(axis=1)
    human, top = CORPUS.human[np.arange(40), picks], np.nanmax(CORPUS.human, axis=1)
    assert strategies["chrf"]["average_score"] == pytest.approx(human.mean())
    assert strategies["chrf"]["hit_rate"] == pytest.approx((human == top).mean())
    assert list(strategies["chrf"]["picks"].values()) == np.bincount(picks).tolist()
    assert strategies["learned"]["average_score"] > strategies["chance"]["average_score"]

    winners = [NAMES[system] for system in CORPUS.scores["wer"].argmin(axis=1)]
    expected = "".join(f"{CORPUS.systems[name][line]}\n" for line, name in enumerate(winners))
    assert (scored.folder / "best.txt").read_bytes().decode() == expected
    assert [row["system"] for row in read_winners(scored)] == winners


@pytest.mark.parametrize("strategy", ["learned", "two-phase"])
def test_a_saved_selector_picks_as_the_trained_one_did(scored, strategy):
    scored.run("select", "unrated", "rated", "--by", strategy, "--save", "saved.json", "--winners", "winners.csv")
    trained = read_winners(scored)
    printed = scored.run("select", "rated", "--by", "saved.json", "--winners", "winners.csv").stdout
    assert read_winners(scored) == trained
    assert "saved.json" in printed
    assert "Picks per system" in printed


def test_without_judgments_the_preset_or_a_metric_picks(scored):
    found = scored.json("select", "unrated")
    assert (found["strategies"], found["selector"]["name"]) == ([], "paper")
    assert sum(found["selector"]["picks"].values()) == 40
    assert scored.json("select", "bare")["selector"]["name"] == "chrf"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("unrated --by learned", "mtscore judge 2 FILE"),
        ("rated unrated", "Job 2 has no human judgments"),
        ("bare --by paper", "needs wer, nist"),
        ("rated --by nowhere.json", "Cannot read the selector"),
        ("rated --by ref.txt", "ref.txt cannot be used"),
        ("rated -m blue", "Did you mean 'bleu'"),
        ("rated --winners winners.xls", "Cannot tell the format"),
        ("rated -o same.tsv --winners same.tsv", "same file"),
        ("unrated -o no/folder.txt", "Cannot write"),
    ],
)
def test_bad_input_is_refused(scored, arguments, message):
    assert message in scored.run("select", *arguments.split(), status=2).stderr


@pytest.mark.parametrize("place", ["site", "cluster"])
def test_imported_scores_and_stored_fits_take_part(request, place):
    site = request.getfixturevalue(place)
    with closing(open_store(site)) as store:
        job = score(site, store, "job", source=False, ratings=CORPUS.table())
        penalties = str(site.folder / site.write("penalties.tsv", CORPUS.table(-CORPUS.human)))
        import_scores(store, job, ImportRequest(penalties, "penalty", higher_is_better=False))
        fit = run_job(store, submit_fit(store, FitRequest([job], ["chrf", "per"])).id)
        result = select_outputs(store, [job])
    found = {each.name: each for each in result.comparison.strategies}
    assert found["penalty"].hit_rate == found["two-phase"].hit_rate == 1
    assert any(f"from fit {fit.id}" in note for note in result.comparison.notes)
    assert any("no source text" in notice for notice in result.notices)


def test_one_rated_segment_holds_nothing_out(site):
    with closing(open_store(site)) as store:
        job = score(site, store, "job", ratings=["segment\tsystem\tscore", "1\talpha\t1", "1\t007\t5"])
        comparison = select_outputs(store, [job]).comparison
    assert "held-out" not in {each.kind for each in comparison.strategies}
    assert "Too few segments" in comparison.notes[0]


def test_real_ratings_reach_the_marks_without_a_reference(site, data):
    folder = data / "wmt24-en-cs"
    systems = {path.stem: str(path) for path in sorted(folder.glob("systems/*.txt"))}
    with closing(open_store(site)) as store:
        files = CorpusFiles([], systems, str(folder / "source.txt"), {"document": str(folder / "documents.txt")})
        job = score_files(store, files, ["consensus"])
        attach_judgments(store, job, JudgmentRequest(str(folder / "judgments.tsv")))
        found = {each.name: each.average_score for each in select_outputs(store, [job]).comparison.strategies}
    known = [found[name] for name in ("chance", "consensus", "best-system")]
    assert known == pytest.approx([88.07, 92.19, 92.37], abs=0.005)
    assert found["learned"] >= 94.17

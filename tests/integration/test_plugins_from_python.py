"""The example plugin package, through the Python interface."""

import pickle
import tomllib
from pathlib import Path

import pytest

import mtscore
from mtscore.plugins import installed_plugins

EXAMPLE = Path(__file__).parents[2] / "examples" / "plugin"
SOURCE = [f"Raum {n}, 55 und 777" for n in range(47)]
REFERENCE = [f"room {n}, 55 and 777" for n in range(47)]
SYSTEMS = {"cut": [line[: 6 + n % 13] for n, line in enumerate(REFERENCE)], "exact": REFERENCE}


@pytest.fixture
def example_installed(site, monkeypatch):
    entries = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"]["mtscore.metrics"]
    site.write("example-1.dist-info/METADATA", ["Name: example", "Version: 1"])
    site.write("example-1.dist-info/entry_points.txt", ["[mtscore.metrics]", *map(" = ".join, entries.items())])
    site.variables = {"PYTHONPATH": f"{site.folder}:{EXAMPLE}"}
    for folder in (site.folder, EXAMPLE):
        monkeypatch.syspath_prepend(folder)
    installed_plugins.cache_clear()
    yield
    installed_plugins.cache_clear()


@pytest.mark.usefixtures("example_installed")
def test_plugins_give_the_numbers_and_signatures_of_a_job(site):
    metrics = "numbers-kept,wer,length-gap"
    for name, lines in {"source": SOURCE, "ref": REFERENCE, **SYSTEMS}.items():
        site.write(f"{name}.txt", lines)
    job = site.json("score", "-r", "ref.txt", "--source", "source.txt", "cut.txt", "exact.txt", "-m", metrics)
    scorer = pickle.loads(pickle.dumps(mtscore.Scorer(REFERENCE, metrics, source=SOURCE)))
    for results in (mtscore.score_systems(SYSTEMS, REFERENCE, metrics, source=SOURCE), scorer.score_systems(SYSTEMS)):
        assert {name: each.corpus for name, each in results.items()} == {s["name"]: s["scores"] for s in job["systems"]}
        assert results["cut"].signatures == job["signatures"]
        gaps = [len(whole) - len(cut) for whole, cut in zip(REFERENCE, SYSTEMS["cut"], strict=True)]
        assert results["cut"].segments["length-gap"].tolist() == gaps

    assert mtscore.score(["1 and 3"], [], "numbers-kept", source=["1 und 2"]).corpus == {"numbers-kept": 50}
    assert mtscore.Scorer(["abc"], "length-gap").score(["a"]).corpus == {"length-gap": 2}
    for source, message in [(None, "needs the source"), (["a", "b"], "source has 2"), ([None], r"source\[0\] is miss")]:
        with pytest.raises(mtscore.InputError, match=message):
            mtscore.score(["a"], ["a"], "numbers-kept", source=source)

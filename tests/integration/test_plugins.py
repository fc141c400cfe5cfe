"""The example plugin package, installed by pip."""

import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from tests.servers import wait_for

SEGMENTS = 50
CORPUS = ["-r", "ref.txt", "--source", "source.txt", "exact.txt", "short.txt", "--batch-size", 30]
EXPECTED = {"exact": {"length-gap": 0, "numbers-kept": 100}, "short": {"length-gap": 4, "numbers-kept": 50}}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    example = Path(__file__).parents[2] / "examples" / "plugin"
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--target", folder, example], check=True)
    return {"PYTHONPATH": str(folder)}


def write_corpus(site):
    site.write("source.txt", [f"Raum {n} und 777" for n in range(SEGMENTS)])
    for name, ending in [("ref", " 777"), ("exact", " 777"), ("short", ""), ("long", " 777 88")]:
        site.write(f"{name}.txt", [f"room {n} and{ending}" for n in range(SEGMENTS)])


def plugin_scores(result):
    return {each["name"]: {name: each["scores"][name] for name in EXPECTED["exact"]} for each in result["systems"]}


def test_a_plugin_runs_embedded_and_later_commands_do_not_need_it(site, installed):
    write_corpus(site)
    site.variables = installed
    done = site.run("score", *CORPUS, "-m", "chrf,length-gap,numbers-kept", "--threads", 2)
    assert done.stderr.count("Loading numbers-kept") == 1
    extended = site.json("score", "--extend", 1, "long.txt")
    assert plugin_scores(extended) == EXPECTED | {"long": {"length-gap": 3, "numbers-kept": 100}}

    site.variables = {}
    assert "Lower is better for length-gap" in site.run("results", 2).stdout
    [compared] = site.json("compare", 1, "--baseline", "exact", "-m", "length-gap")["comparisons"]
    assert compared["delta"] == 4
    site.run("export", 2, "scores.tsv")
    assert pl.read_csv(site.folder / "scores.tsv", separator="\t")["length-gap"].to_list() == [0, 4, 3] * SEGMENTS
    assert "has no such plugin" in site.run("score", "--extend", 1, "long.txt", status=1).stderr


def test_a_plugin_waits_for_a_worker_of_its_queue_which_loads_it_once(cluster, installed):
    write_corpus(cluster)
    cluster.variables = installed
    [plain] = cluster.start_workers()
    submitter = cluster.start("score", *CORPUS, "-m", "length-gap,numbers-kept")
    wait_for(lambda: "mtscore worker --queue gpu" in submitter.output, 60, "the advice")
    assert "--queue gpu" in cluster.run("doctor").stdout
    costly = cluster.start("worker", "--queue", "gpu", "--concurrency", 1)
    assert submitter.popen.wait(120) == 0, submitter.output
    assert plugin_scores(cluster.json("results", "last")) == EXPECTED
    assert [each.output.count("Loading numbers-kept") for each in (plain, costly)] == [0, 1]
    assert costly.output.count("(after plugin)") == 5
    assert "(after score)" not in costly.output


def test_a_faulty_plugin_is_named(site):
    write_corpus(site)
    site.write("faulty-1.dist-info/METADATA", ["Name: faulty", "Version: 1"])
    entries = ["[mtscore.metrics]", "absent = nowhere:X", "nan = faulty:NAN", "needy = faulty:NEEDY"]
    site.write("faulty-1.dist-info/entry_points.txt", entries)
    plugin = "Plugin(lambda: lambda outputs: [float('nan')] * len(outputs.hypotheses)"
    site.write(
        "faulty.py", ["from mtscore.plugins import Plugin", f"NAN = {plugin})", f"NEEDY = {plugin}, needs_source=True)"]
    )
    site.variables = {"PYTHONPATH": str(site.folder)}
    for options, status, message in [
        (["absent"], 1, "cannot be imported"),
        (["nan"], 1, "The plugin nan must return a number"),
        (["needy"], 2, "needy needs the source"),
        (["nan", "--queue", "bleu=gpu"], 2, "Only a plugin metric"),
    ]:
        assert message in site.run("score", "-r", "ref.txt", "exact.txt", "-m", *options, status=status).stderr

import shutil
import signal
from contextlib import ExitStack, closing

import polars as pl
import pytest
from sacrebleu import sentence_chrf

from mtscore.selection.services.service import Service
from mtscore.settings import Settings
from mtscore.store.schema import Store
from mtscore.store.services import add_service
from tests.in_process import printed
from tests.oracles import read_lines
from tests.plugged import plug_in
from tests.servers import wait_for
from tests.translators import KEY, KINDS, Reply, Translator, python_filter

SOURCE = ["the boat left early", "", "it rained all night long", "the boat left early", "nobody came to see it"]
TRANSLATE = ["translate", "source.txt", "-l", "en-es", "-o", "best.txt", "--winners", "winners.jsonl"]


@pytest.fixture
def start():
    """Starts a loopback service, and registers it at a site."""
    with ExitStack() as stack:

        def start_one(site, name, kind, translate=str.upper, **settings):
            server = stack.enter_context(closing(Translator(kind, translate)))
            site.variables["TRANSLATOR_KEY"] = KEY
            register(site, name, kind, **server.settings, **settings)
            return server

        yield start_one


def register(site, name, kind="command", **settings):
    with closing(Store(Settings(db=site.settings["db"]))) as store:
        add_service(store, Service.define(name, kind, **{"languages": ["en-es"]} | settings))


def chosen(site):
    return read_lines(site.folder / "best.txt"), pl.read_ndjson(site.folder / "winners.jsonl")["system"].to_list()


def test_services_are_added_listed_and_removed_and_the_store_has_no_key(site):
    site.variables["TRANSLATOR_KEY"] = KEY
    site.write("source.txt", SOURCE)
    with closing(Translator("deepl")) as server:
        site.run("services", "add", "paid", *server.options)
        assert "already" in site.run("services", "add", "paid", *server.options, status=2).stderr
        site.run("services", "add", "copy", "-l", "en-fr", "--", "cat", "-u")
        listed = site.json("services", "list")["services"]
        assert [(each["name"], each["command"]) for each in listed] == [("paid", []), ("copy", ["cat", "-u"])]
        assert site.json(*TRANSLATE)["job"] is None
    assert chosen(site) == ([line.upper() for line in SOURCE], ["paid", None, "paid", "paid", "paid"])
    assert not any(KEY.encode() in path.read_bytes() for path in site.folder.glob("store.sqlite*"))
    assert "its 3 translations" in site.run("services", "remove", "paid", "--forget").stderr
    assert site.sql("SELECT name FROM service") == [("copy",)]


@pytest.mark.parametrize("where", ["site", "cluster"])
def test_consensus_leaves_out_a_failure_and_a_rerun_sends_only_that(request, where, start):
    site = request.getfixturevalue(where)
    if where == "cluster":
        site.start_workers()
    site.write("source.txt", SOURCE)
    register(site, "backwards", command=python_filter("line.upper()[::-1]"))
    ways = [
        lambda line: None if "rained" in line else line.upper(),
        lambda line: line.upper()[2:],
        lambda x: x.upper()[:-4],
    ]
    servers = [start(site, kind, kind, way) for kind, way in zip(KINDS, ways, strict=True)]
    register(site, "broken", command=["false"])

    first = site.json(*TRANSLATE)
    lines, winners = chosen(site)
    assert winners == ["openai", None, "libretranslate", "openai", "openai"]
    assert lines == ["THE BOAT LEFT EARLY", "", "RAINED ALL NIGHT LONG", lines[0], "NOBODY CAME TO SEE IT"]
    _, chat, libre, _, broken = first["services"]
    assert (chat["translated"], chat["failed"], chat["picks"], chat["failures"][0]["first_line"]) == (3, 1, 3, 3)
    assert (libre["characters_sent"], broken["failed"], broken["latency"]) == (64, 4, None)
    assert libre["latency"] > 0
    others = [SOURCE[2].upper()[::-1], SOURCE[2].upper()[:-4]]
    assert site.sql("SELECT score FROM outside_scores_by_segment WHERE segment = 3 AND system = 'libretranslate'") == [
        (pytest.approx(sum(sentence_chrf(lines[2], [other]).score for other in others) / 2),)
    ]
    results = site.json("results", first["job"])
    assert [system["name"] for system in results["systems"]] == ["backwards", *KINDS]
    assert results["services"] == first["services"]

    servers[0].translate = str.upper
    again = site.run(*TRANSLATE)
    assert "broken failed on 4 lines, the first being line 1: exit status 1." in again.stderr
    assert [len(server.lines_received) for server in servers] == [4, 3, 3]
    assert chosen(site)[1][2] == "openai"
    site.run(*TRANSLATE, "--fresh", "-s", "deepl")
    assert [len(server.lines_received) for server in servers] == [4, 3, 6]


def test_apertium_is_judged_by_a_reference_or_by_round_trip(site):
    if not shutil.which("apertium"):
        pytest.skip("Apertium is not installed")
    # Read as running text, the first two lines would make one phrase, and trade words.
    site.write("source.txt", ["I see the red", "house", "", "The cat is black.", "We have a dog."])
    site.write("reference.txt", ["Veo el rojo", "casa", "", "El gato es negro.", "Un perro."])
    for name, language, mode in [("apertium", "en-es", "eng-spa"), ("back", "es-en", "spa-eng")]:
        register(site, name, command=["apertium", "-u", mode], paragraphs=True, languages=[language])
    register(site, "stuck", command=python_filter("'Un perro.'"))

    assert site.json(*TRANSLATE, "-r", "reference.txt", "--by", "paper")["judged_by"] == ["wer", "nist", "bleu"]
    lines, winners = chosen(site)
    assert [line.lower() for line in lines] == ["veo el rojo", "casa", "", "el gato es negro.", "un perro."]
    assert winners == ["apertium", "apertium", None, "apertium", "stuck"]

    by_round_trip = site.json(*TRANSLATE)
    assert (by_round_trip["back"]["name"], by_round_trip["services"][0]["requests"]) == ("back", 0)
    assert chosen(site)[0][3:] == ["El gato es negro.", "Tenemos un perro."]
    assert "round-trip" in site.json("results", "last")["signatures"]


def test_a_later_selection_passes_over_failed_lines(site, start):
    """By WER a blank line, at 100, would beat these long ones."""
    site.write("source.txt", SOURCE)
    start(site, "gappy", "libretranslate", lambda line: None if "rained" in line else "a " * 20)
    start(site, "whole", "libretranslate", lambda _: "b " * 30)
    site.run(*TRANSLATE, "-r", "source.txt")
    printed(site, "select", "last", "--by", "wer", "--winners", site.folder / "winners.jsonl")
    assert chosen(site)[1] == ["gappy", None, "whole", "gappy", "gappy"]
    site.run("score", "--extend", "last", site.write("added.txt", ["c " * 40 * bool(line) for line in SOURCE]))
    printed(site, "select", "last", "--by", "wer", "--winners", site.folder / "winners.jsonl")
    assert chosen(site)[1] == ["gappy", None, "whole", "gappy", "gappy"]


def test_a_plugin_judges_in_its_own_direction(site, start):
    site.write("source.txt", SOURCE)
    plug_in(site)
    start(site, "long", "libretranslate", lambda line: line * 3)
    start(site, "near", "libretranslate", lambda line: None if "rained" in line else f"{line}!")
    done = site.json(*TRANSLATE, "--by", "gap")
    assert chosen(site)[1] == ["near", None, "long", "near", "near"]
    assert done["services"][1]["quality"] == {"gap": 1}


def test_lines_that_nobody_translated_are_blank_and_fail_the_command(site, start):
    site.write("source.txt", SOURCE)
    server = start(site, "only", "libretranslate", lambda _: None)
    assert "best.txt was not written" in site.run(*TRANSLATE, status=1).stderr
    assert not (site.folder / "best.txt").exists()
    server.translate = lambda line: None if "rained" in line else line.upper()
    assert "the first being line 3. They are blank" in site.run(*TRANSLATE, status=1).stderr
    assert chosen(site)[0] == ["" if "rained" in line else line.upper() for line in SOURCE]


def test_an_interrupted_run_keeps_what_came_back(site, start):
    site.write("source.txt", SOURCE)
    server = start(site, "slow", "libretranslate", batch_size=1, concurrency=1)
    server.script += [server.success(["first"]), Reply(200, delay=100)]
    running = site.start(*TRANSLATE)
    wait_for(lambda: len(server.received) == 2)
    assert running.stop(signal.SIGTERM, 20) == 130
    assert site.json(*TRANSLATE)["services"][0]["requests"] == 2
    assert chosen(site)[0][0] == "first"


def test_bad_input_is_refused_before_anything_is_sent(site, start):
    site.write("source.txt", SOURCE)
    site.write("short.txt", SOURCE[:3])
    servers = [start(site, kind, kind) for kind in KINDS[1:]]
    for options, message in [
        ([], "add a service for es-en"),
        (["-r", "short.txt"], "one line per segment"),
        (["-o", "source.txt"], "would be overwritten"),
        (["-s", "deeple"], "Did you mean 'deepl'"),
        (["--by", "bleu"], "needs a reference"),
    ]:
        assert message in site.run(*TRANSLATE, *options, status=2).stderr
    del site.variables["TRANSLATOR_KEY"]
    assert "TRANSLATOR_KEY, which is not set" in site.run(*TRANSLATE, "-s", "deepl", status=2).stderr
    assert not any(server.received for server in servers)

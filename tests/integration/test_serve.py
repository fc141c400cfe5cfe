import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sacrebleu

from mtscore.selection import PAPER, selector_to_json
from tests.api import Api
from tests.browser import chromium, tab  # noqa: F401
from tests.plugged import plug_in
from tests.servers import wait_for
from tests.site import Site
from tests.translators import KEY, Reply, Translator, python_filter

BOAT, SHIP, EARLY = "The boat left.", "The ship left.", "The boat left early."
PAIR = {"hypotheses": BOAT, "references": EARLY}
TOKEN = "a-token-that-is-long-enough"


@pytest.fixture(scope="module")
def translator():
    with closing(Translator("libretranslate")) as server:
        yield server


@pytest.fixture(scope="module")
def served(tmp_path_factory, translator):
    with closing(Site(tmp_path_factory.mktemp("served"))) as site:
        site.variables["TRANSLATOR_KEY"] = KEY
        site.run("services", "add", "libre", *translator.options)
        for name, expression in [("head", "line.upper()[:-3]"), ("tail", "line.upper()[3:]")]:
            site.run("services", "add", name, "-l", "en-de", "--", *python_filter(expression))
        site.write("saved.json", selector_to_json(PAPER).encode())
        plug_in(site)
        yield site


@pytest.fixture(scope="module")
def api(served):
    return Api(served.start("serve", "--port", 0, "--selector", "mine=saved.json", "--timeout", 3))


def test_a_sentence_or_a_list_gets_sacrebleus_scores(api):
    one = api.call("/score", PAIR)
    for metric in ("bleu", "chrf", "ter"):
        assert one["segments"][metric] == [pytest.approx(getattr(sacrebleu, f"sentence_{metric}")(BOAT, [EARLY]).score)]
    hypotheses, references = [BOAT, SHIP] * 200, [[EARLY, BOAT] * 200, [SHIP, EARLY] * 200]
    many = api.call("/score", {"hypotheses": hypotheses, "references": references, "metrics": ["chrf"]})
    assert many["corpus"] == {"chrf": pytest.approx(sacrebleu.corpus_chrf(hypotheses, references).score)}


def test_candidates_are_chosen_by_consensus_reference_or_saved_selector(api):
    candidates = {"odd": ["Rain", None, None], "ship": [SHIP, None, None], "boat": [BOAT, "Two\nlines", None]}
    choices = api.call("/select", {"candidates": candidates})["choices"]
    assert [choice["system"] for choice in choices][1:] == ["boat", None]
    assert choices[0]["text"] in (SHIP, BOAT)
    assert choices[0]["quality"] > 1
    request = {"candidates": {"ship": SHIP, "boat": BOAT}, "references": EARLY, "source": "Das Boot fuhr ab."}
    for selector, metric in [(None, "chrf"), ("mine", "wer")]:
        [choice] = api.call("/select", request | {"selector": selector})["choices"]
        assert choice["text"] == BOAT
        assert metric in choice["rule"]


def test_a_sentence_is_translated_and_paid_for_once(api, translator):
    [choice] = api.call("/translate", {"source": "the boat\nleft early", "language": "en-de"})["choices"]
    assert (choice["system"], choice["text"]) == ("libre", "THE BOAT LEFT EARLY")
    assert list(choice["candidates"]) == ["libre", "head", "tail"]
    again = api.call("/translate", {"source": ["", "the boat left early"], "language": "en-de"})
    assert again["choices"][0]["text"] is None
    assert again["choices"][1] == choice
    assert [service["characters_sent"] for service in again["services"]] == [0, 0, 0]
    back = api.call("/translate", {"source": "IT RAINED", "language": "en-de", "services": ["head", "libre"]})
    assert back["choices"][0]["candidates"]["libre"]["scores"] == {"round-trip": 100}
    assert translator.received[-1].body["source"] == "de"


def test_a_slow_service_is_left_out_and_holds_up_nothing_else(api, translator):
    translator.script.append(Reply(200, delay=30))
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(api.call, "/translate", {"source": "nobody came", "language": "en-de"})
        wait_for(lambda: not translator.script)
        api.call("/score", PAIR)
        assert not waiting.done()
    assert waiting.result()["choices"][0]["system"] == "head"
    assert waiting.result()["services"][0]["failures"][0]["reason"] == "it did not answer in time"
    translator.script.append(translator.refusal(403, "Invalid API key"))
    assert "check the key" in api.call("/translate", {"source": "alone", "language": "en-fr"}, 502)["detail"]


def test_services_and_metrics_are_listed_without_commands_or_addresses(api):
    assert api.call("/services")["services"][:2] == [
        {"name": "libre", "kind": "libretranslate", "languages": [], "model": None},
        {"name": "head", "kind": "command", "languages": ["en-de"], "model": None},
    ]
    listed = api.call("/metrics")
    assert {"name": "ter", "higher_is_better": False, "needs_references": True, "needs_source": False} in listed[
        "metrics"
    ]
    assert {"paper", "mine", "round-trip"} < set(listed["selectors"])


def test_a_plugin_scores_and_selects(api):
    gap = {"name": "gap", "higher_is_better": False, "needs_references": False, "needs_source": True}
    assert api.call("/metrics")["metrics"][-1] == gap
    assert api.call("/score", {"hypotheses": EARLY, "source": BOAT, "metrics": ["gap"]})["corpus"] == {"gap": 6}
    assert "needs the source" in api.call("/score", PAIR | {"metrics": ["gap"]}, 422)["detail"]
    assert "store" not in api.call("/score", PAIR | {"metrics": ["absent"]}, 500)["detail"]
    request = {"candidates": {"none": [None], "long": EARLY, "near": SHIP}, "source": BOAT, "selector": "gap"}
    assert api.call("/select", request)["choices"][0]["system"] == "near"


def test_a_jobs_status_and_results(api, served):
    scored = served.json("score", "-r", served.write("r.txt", [EARLY]), served.write("h.txt", [BOAT]), "--name", "a b")
    assert api.call("/jobs/a%20b")["progress"] == 1
    assert api.call(f"/jobs/{scored['job']}/results")["systems"] == scored["systems"]
    served.sql("UPDATE job SET state = 'cancelled'")
    assert "cancelled" in api.call("/jobs/last/results", status=409)["detail"]
    assert "sqlite" not in api.call("/jobs/99", status=404)["detail"]


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        ("/services", {"name": "new", "command": ["cat"]}, 405, "Not Allowed"),
        ("/translate", {"source": "a", "language": "en-de", "command": ["cat"]}, 422, "command: Extra"),
        ("/translate", {"source": "a", "language": "en-de", "services": ["cat"]}, 422, "Unknown service"),
        ("/translate", {"source": "a", "language": "en-de", "selector": "saved.json"}, 422, "Unknown selector"),
        ("/translate", {"source": "a", "language": "../x"}, 422, "not a language pair"),
        ("/translate", {"source": [], "language": "en-de"}, 422, "source is empty"),
        ("/translate", {"source": "\ud83d", "language": "en-de"}, 422, "source"),
        ("/translate", {"source": ["a"] * 1001, "language": "en-de"}, 413, "1,000 segments"),
        ("/select", {"candidates": {"a": "x", "b": "y"}}, 422, "3 candidates"),
        ("/select", {"candidates": {"a": ["x"], "b": ["y", "z"]}}, 422, "candidates.b has 2"),
        ("/score", PAIR | {"metrics": ["blue"]}, 422, "Did you mean 'bleu'"),
        ("/score", PAIR | {"hypotheses": ["a", 3]}, 422, "hypotheses.1: "),
        ("/score", PAIR | {"hypotheses": "a" * 200_001}, 413, "200,000 characters"),
        ("/score", b'{"hypotheses": ', 422, "The body: JSON"),
        ("/score", b" " * 4_000_001, 413, "4,000,000 bytes"),
        ("/score", [b" " * 100_000] * 41, 413, "4,000,000 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_refused_with_its_reason(api, path, body, status, message):
    assert message in api.call(path, body, status)["detail"]
    assert "Traceback" not in api.process.output


def test_what_a_web_page_could_send_is_refused(api):
    for host in ("rebound.test", f"localhost.rebound.test:{api.port}", "127.0.0.1.rebound.test", ""):
        api.call("/services", status=403, host=host)
    for origin in ("http://page.test", "null", "http://127.0.0.1:1"):
        api.call("/score", PAIR, 403, origin=origin)
    for media_type in ("text/plain", "application/x-www-form-urlencoded", "text/plain; application/json", ""):
        api.call("/score", PAIR, 415, content_type=media_type)
    for host in (f"localhost:{api.port}", f"[::1]:{api.port}"):
        api.call("/score", PAIR, host=host, origin=f"http://{host}", content_type="application/json; charset=utf-8")


def test_the_page_of_documentation_works_with_no_other_host(api, tab):  # noqa: F811
    tab.page.route(lambda url: not url.startswith(api.url), lambda route: route.abort())
    tab.page.goto(f"{api.url}/docs")
    tab.page.get_by_text("/select", exact=True).click()
    tab.page.get_by_role("button", name="Try it out").click()
    with tab.page.expect_response(f"{api.url}/select") as answer:
        tab.page.get_by_role("button", name="Execute").click()
    assert answer.value.json()["choices"][0]["text"] == BOAT
    assert all(url.startswith((api.url, "data:")) for url in tab.requests)
    assert not tab.errors


def test_another_address_needs_a_token_and_a_token_is_then_needed_by_all(site):
    assert "MTSCORE_SERVE_TOKEN" in site.run("serve", "--host", "0.0.0.0", status=2).stderr
    assert "16 or more" in site.run("serve", status=2, serve_token="short").stderr
    api = Api(site.start("serve", "--port", 0, serve_token=TOKEN))
    for path, body in [("/score", PAIR), ("/services", None), ("/jobs/1", None)]:
        for given in ({}, {"authorization": f"Bearer {TOKEN}x"}, {"authorization": "Bearer é"}):
            api.call(path, body, 401, **given)
    api.call("/score", PAIR, authorization=f"Bearer {TOKEN}", host="broker.test")
    assert api.call("/openapi.json")["security"] == [{"token": []}]
    assert api.process.stop() == 0
    assert TOKEN not in api.process.output


def test_a_missing_extra_is_named(site):
    program = "import sys; sys.modules['uvicorn'] = None; from mtscore_scheduler.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", program, "serve"], capture_output=True, text=True, env=site.environment()
    )
    assert done.returncode == 2
    assert "pip install '.[serve]'" in done.stderr

import sys
import threading
import time
from contextlib import closing

import psutil
import pytest

from mtscore.errors import InputError
from mtscore.selection.services import delivery
from mtscore.selection.services.channel import Channel, Channels
from mtscore.selection.services.delivery import Delivery, await_receipts
from mtscore.selection.services.direction import Direction
from mtscore.selection.services.service import Service
from tests.servers import wait_for
from tests.translators import KEY, KINDS, Reply, Translator, python_filter

LINES = ["one", "zwölf", "三", "four"]
UPPER = {line: line.upper() for line in LINES}
every_kind = pytest.mark.parametrize("server", KINDS, indirect=True)


@pytest.fixture(autouse=True)
def _key_and_short_pauses(monkeypatch):
    monkeypatch.setenv("TRANSLATOR_KEY", KEY)
    monkeypatch.setattr(delivery, "FIRST_PAUSE_SECONDS", 0.01)


@pytest.fixture
def server(request):
    with closing(Translator(request.param)) as started:
        yield started


def remote(server, **settings):
    return Service.define("remote", server.kind, **server.settings | {"concurrency": 1} | settings)


def local(command, **settings):
    return Service.define("local", "command", command=command, languages=["en-de"], **settings)


def send(service, lines=LINES, pair="en-de", keep=lambda *_: None, seconds=None):
    with closing(Channels()) as channels:
        started = Delivery(channels.to(service), Direction.parse(pair), lines, keep)
        [receipt] = await_receipts([started], lambda _: None, seconds)
    assert sorted([*receipt.translations, *receipt.failures]) == sorted(lines)
    return receipt


def reason_of(receipt):
    [reason] = set(receipt.failures.values())
    return reason


@every_kind
def test_lines_come_back_and_are_kept_and_counted(server):
    kept = {}
    receipt = send(remote(server), keep=lambda texts, _: kept.update(texts))
    assert receipt.translations == kept == UPPER
    assert (receipt.requests, receipt.characters_sent) == (len(server.received), 13)


@every_kind
def test_each_kind_is_told_the_languages_in_its_own_way(server):
    send(remote(server), ["um"], "pt_BR-en")
    body = server.received[0].body
    if server.kind == "openai":
        assert "code pt-BR into the language with the code en." in body["messages"][0]["content"]
    elif server.kind == "deepl":
        assert (body["source_lang"], body["target_lang"]) == ("PT", "EN-US")
    else:
        assert (body["source"], body["target"], body["format"]) == ("pt-BR", "en", "text")


@every_kind
def test_a_rate_limit_is_waited_out_with_growing_pauses_and_no_retry_spent(server):
    server.script += [server.refusal(429, "Slowdown")] * 4
    assert send(remote(server, retries=0)).translations == UPPER
    assert server.received[4].time - server.received[3].time >= 0.08


@pytest.mark.parametrize("server", ["openai", "libretranslate"], indirect=True)
def test_retry_after_is_obeyed_unless_it_is_too_far_off(server):
    server.script.append(server.refusal(429, "Slowdown", headers=[("Retry-After", "0.4")]))
    assert send(remote(server)).translations == UPPER
    assert server.received[1].time - server.received[0].time >= 0.4
    server.script.append(server.refusal(429, "Slowdown", headers=[("Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT")]))
    assert reason_of(send(remote(server))) == "its rate limit lasts too long: HTTP 429: Slowdown"


@every_kind
def test_outages_time_outs_and_malformed_replies_are_tried_again(server):
    malformed = [b"<html>Bad gateway</html>", b'{"choices": [', b"\xff", [], {}, {"choices": [3], "translations": [3]}]
    server.script += [server.refusal(503, "Down"), Reply(200, delay=5), *(Reply(200, body) for body in malformed)]
    receipt = send(remote(server, retries=1, timeout=0.5, batch_size=1), ["one"])
    assert reason_of(receipt).startswith("no answer")
    for _ in range(3):
        assert reason_of(send(remote(server, retries=1), ["one"])) == "its reply is malformed"
    server.script.append(server.refusal(500, "Down"))
    assert send(remote(server, retries=1)).translations == UPPER


@every_kind
def test_a_service_that_stays_down_is_given_up(server):
    server.script += [server.refusal(500, f"No room for {KEY}\x1b[2J")] * 100
    receipt = send(remote(server, retries=1, batch_size=1), [*map(str, range(50))])
    assert (len(receipt.failures), receipt.requests) == (50, 6)
    assert "No room for [key]" in reason_of(receipt)
    assert reason_of(receipt).isprintable()


@every_kind
def test_a_wrong_key_ends_it_at_once_and_is_not_quoted(server, monkeypatch):
    monkeypatch.setenv("TRANSLATOR_KEY", "wrong")
    receipt = send(remote(server, batch_size=1))
    assert receipt.requests == 1
    assert reason_of(receipt).endswith("access was refused, so check the key")


@pytest.mark.parametrize(("server", "status"), [("openai", 429), ("deepl", 456)], indirect=["server"])
def test_a_spent_quota_is_not_tried_again(server, status):
    server.script.append(server.refusal(status, "Quota exceeded", "insufficient_quota"))
    receipt = send(remote(server, batch_size=1))
    assert (receipt.requests, len(receipt.failures)) == (1, 4)
    assert "quota is used up" in reason_of(receipt)


@every_kind
def test_a_line_that_is_refused_or_spoiled_fails_alone(server):
    server.translate = {"one": None, "zwölf": " ", "三": "half \ud83d", "four": "two\nlines\u2028here\n"}.get
    receipt = send(remote(server))
    assert receipt.translations == {"four": "two lines here"}
    assert "Cannot translate text" in receipt.failures["one"]


@pytest.mark.parametrize("server", ["libretranslate", "deepl"], indirect=True)
def test_a_reply_with_a_line_missing_is_not_used(server):
    server.script.append(server.success(["ZWÖLF", "三", "FOUR"]))
    assert send(remote(server)).translations == UPPER


@pytest.mark.parametrize("server", ["deepl"], indirect=True)
def test_batches_keep_to_deepls_limits(server):
    lines = [*map(str, range(100)), *(f"{number}{'三' * 9_000}" for number in range(4))]
    assert not send(remote(server), lines).failures
    assert [len(request.lines) for request in server.received] == [50, 50, 2, 2]


@pytest.mark.parametrize("server", ["openai"], indirect=True)
def test_a_chat_reply_that_was_cut_short_is_no_translation(server):
    server.script.append(server.success(["ON"], finish_reason="length"))
    assert send(remote(server)).failures == {"one": "the reply was cut short (length)"}


@pytest.mark.parametrize("server", ["openai"], indirect=True)
def test_openais_own_variables_do_not_reach_another_server(server, monkeypatch):
    for variable in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, "private")
    send(remote(server, key_variable=None))
    assert "private" not in str(server.received[0].headers)


def test_services_and_their_requests_run_at_once():
    together = threading.Barrier(6, timeout=20)
    with closing(Channels()) as channels:
        servers = [Translator(kind, lambda line: f"{together.wait()}") for kind in KINDS]
        services = [remote(server, batch_size=1, concurrency=2, retries=0) for server in servers]
        started = [Delivery(channels.to(each), Direction("en", "de"), LINES, lambda *_: None) for each in services]
        assert [len(receipt.translations) for receipt in await_receipts(started, lambda _: None)] == [4, 4, 4]
    for server in servers:
        server.close()


@pytest.mark.parametrize("server", ["libretranslate"], indirect=True)
def test_nothing_more_is_sent_once_a_reply_cannot_be_kept(server):
    with pytest.raises(ZeroDivisionError):
        send(remote(server, batch_size=1), keep=lambda *_: 1 / 0)
    assert len(server.received) == 1


@pytest.mark.parametrize("fault", ["'two\\nlines'", "sys.exit('cannot parse')"])
def test_a_command_that_trips_on_a_line_shifts_no_other(fault):
    receipt = send(local(python_filter(f"{fault} if line == '三' else line.upper()")))
    assert receipt.translations == {line: line.upper() for line in LINES if line != "三"}
    assert reason_of(receipt) in ("it returned 2 lines for 1", "exit status 1: cannot parse")


def test_a_command_that_joins_paragraphs_shifts_no_line():
    assert send(local(["grep", "."], paragraphs=True), LINES[:2]).translations == {line: line for line in LINES[:2]}


def test_a_command_that_always_fails_is_given_up():
    assert send(local(["false"]), [*map(str, range(500))]).requests == 20


def test_a_command_gets_its_arguments_without_a_shell():
    assert send(local(["echo", "$HOME; *"]), ["one"]).translations == {"one": "$HOME; *"}


@pytest.mark.parametrize(("timeout", "seconds", "reason"), [(0.5, None, "timed out"), (60, 0.5, "not answer in time")])
def test_a_command_that_hangs_is_ended_with_its_children(tmp_path, timeout, seconds, reason):
    start = time.monotonic()
    command = ["sh", "-c", f"sleep 60 & echo $! > {tmp_path}/child; wait"]
    assert reason in reason_of(send(local(command, timeout=timeout), seconds=seconds))
    child = int((tmp_path / "child").read_text())
    wait_for(lambda: all(p.pid != child or p.info["status"] == "zombie" for p in psutil.process_iter(["status"])), 10)
    assert time.monotonic() - start < 50


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        ("deepl", {}, "needs --key-variable"),
        ("deeple", {}, "Did you mean 'deepl'"),
        ("deepl", {"key_variable": "sk_secret"}, "never the key"),
        ("deepl", {"key_variable": "K", "batch_size": 51}, "is 50"),
        ("deepl", {"key_variable": "K", "command": ["cat"]}, "does not take a command"),
        ("libretranslate", {"url": "http://me:secret@127.0.0.1"}, "no password"),
        ("libretranslate", {"url": "http://127.0.0.1/?key=secret"}, "or query"),
        ("libretranslate", {"url": "127.0.0.1:5000"}, "must be http"),
        ("openai", {"model": "small"}, "--url for a compatible server"),
        ("command", {"command": ["cat"]}, "one pair of languages"),
        ("command", {"command": ["cat"], "languages": ["german"]}, "not a language pair"),
        ("command", {"command": ["cat | rev"], "languages": ["en-de"]}, "No shell"),
    ],
)
def test_a_bad_definition_is_refused_without_quoting_a_secret(kind, settings, message):
    with pytest.raises(InputError, match=message) as refusal:
        Service.define("name", kind, **settings)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(("server", "module"), [("openai", "openai_chat"), ("deepl", "deepl_api")], indirect=["server"])
def test_a_missing_client_is_named(server, module, monkeypatch):
    monkeypatch.delitem(sys.modules, f"mtscore.selection.services.{module}", raising=False)
    monkeypatch.setitem(sys.modules, server.kind, None)
    with pytest.raises(InputError, match=rf"pip install '\.\[{server.kind}\]'"):
        Channel(remote(server))

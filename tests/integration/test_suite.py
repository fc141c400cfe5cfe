"""`score --suite`, and the input warnings of `score`."""

import pytest

from mtscore.errors import InputError
from mtscore.jobs.scoring.suite import read_suite

SUITE = """
metrics = "wer"
reference = "{test-set}/ref.txt"
systems = { prod = "{test-set}/prod.txt" }

[test-sets.news]

[test-sets.chat]
lowercase = true
"""


def write_suite(site, text=SUITE):
    (site.folder / "sets").mkdir()
    for name, prod in [("news", "a b c x"), ("chat", "A B x x")]:
        site.write(f"sets/{name}/ref.txt", ["a b c d"])
        site.write(f"sets/{name}/prod.txt", [prod])
        site.write(f"step-7/{name}.txt", ["a b c d"])
    return site.write("sets/weekly.toml", text.encode())


def test_a_suite_makes_a_tagged_job_for_each_test_set_and_reattaches(site):
    command = [
        "score",
        "--suite",
        write_suite(site),
        "new=step-{step}/{test-set}.txt",
        "--tag",
        "step=7",
        "--name",
        "w",
    ]
    for _ in range(2):
        table = site.run(*command, "--segments", "{test-set}.tsv").stdout
    assert all(figure in table for figure in ("25.00", "50.00", "37.50"))
    assert site.sql("SELECT job_name, system, score FROM scores_by_system ORDER BY job, system") == [
        ("w/news", "new", 0),
        ("w/news", "prod", 25),
        ("w/chat", "new", 0),
        ("w/chat", "prod", 50),
    ]
    assert site.json("results", "w/chat")["tags"] == {"suite": "weekly", "test-set": "chat", "step": "7"}
    assert "50" in (site.folder / "chat.tsv").read_text()


def test_one_bad_test_set_leaves_no_job(site):
    suite = write_suite(site)
    site.write("sets/chat/prod.txt", ["one", "two"])
    assert "Test set 'chat': sets/chat/prod.txt has 2 lines" in site.run("score", "--suite", suite, status=2).stderr
    assert site.sql("SELECT id FROM job") == []


def test_a_detached_suite_runs_on_workers(cluster):
    assert cluster.run("score", "--suite", write_suite(cluster), "--detach").stdout == "1 2\n"
    cluster.start_workers()
    assert "37.50" in cluster.run("score", "--suite", "sets/weekly.toml").stdout
    assert cluster.json("status", 2, "--wait")["systems"][0]["scores"] == {"wer": 50}


def test_the_command_line_overrides_a_suite_saved_on_windows(site):
    path = site.folder / write_suite(site)
    path.write_bytes(SUITE.replace("\n", "\r\n").encode("utf-16"))
    chat = read_suite(path, {"metrics": ["bleu"]})["chat"]
    assert (chat.metrics, chat.lowercase, chat.references) == (["bleu"], True, [str(path.parent / "chat/ref.txt")])


def test_a_listed_system_may_have_a_name_or_an_equals_sign_in_its_path(site):
    site.write("sets/lr=3/a.txt", ["x"])
    text = 'systems = ["prod={test-set}.txt", "lr={lr}/{test-set}.txt"]\ntags = ["lr=1"]\n[test-sets.a]'
    path = site.folder / site.write("sets/suite.toml", [text])
    choices = read_suite(path, {"tags": ["lr=3"]})["a"]
    assert choices.systems == [f"prod={path.parent}/a.txt", f"{path.parent}/lr=3/a.txt"]
    assert choices.tags == ["lr=3", "suite=suite", "test-set=a"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("metrics = 'bleu'", "has no test sets"),
        ("[test-sets.a]\nrefrences = 'x'", "test set 'a': Unknown key 'refrences'. Did you mean 'references'"),
        ("[test-sets.a]\nsource = 3", "test set 'a': source: Input should be a valid string"),
        ("[test-sets.a]\nsystems = 'out/{step}.txt'", "Add --tag step=VALUE"),
        ("[test-sets.a]\ntags = ['test-set=b']", "test-set is given as both 'b' and 'a'"),
        ("[test-sets.a\n", "not valid TOML.*line 1"),
        pytest.param("a = " + "[" * 2000, "not valid TOML", id="deep"),
        pytest.param("batch-size = " + "9" * 5000, "not valid TOML", id="huge"),
        ('[test-sets.a]\nsource = "a\\u0000"', "cannot be a path"),
        ("[test-sets.a]\nsource = '~no-such-user/{step}'", "~no-such-user/{step} needs the tag"),
    ],
)
def test_a_faulty_suite_is_refused(site, text, message):
    with pytest.raises(InputError, match=message):
        read_suite(site.folder / site.write("suite.toml", [text]), {})


def test_warnings_name_the_line_and_strict_refuses(site, data):
    folder = data / "wmt22-en-de"
    lines = (folder / "systems" / "Online-W.txt").read_bytes().splitlines(keepends=True)
    site.write("cut.txt", b"".join([b"\xff\n", *lines[1:1000], *[b"\n"] * (len(lines) - 1000)]))
    command = ["score", "-r", folder / "reference-A.txt", "cut.txt", "-m", "bleu", "--bad-lines", "skip"]
    assert "cut has many blank lines from line 1,001" in site.run(*command, "--strict", status=2).stderr
    assert site.sql("SELECT id FROM job") == []
    assert "Warning: cut has many blank lines from line 1,001" in site.run(*command).stderr
    assert "Check the input of cut (blank, line 1,001)" in site.run("results", "last").stdout

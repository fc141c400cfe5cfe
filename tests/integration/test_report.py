import base64
import gzip
import json
import random
import re
from collections import Counter
from contextlib import closing
from xml.etree import ElementTree

import pytest

import mtscore
from tests.browser import chromium, tab  # noqa: F401
from tests.oracles import read_lines, sacrebleu_tokenizer
from tests.servers import wait_for
from tests.site import Site

# ruff: noqa: F811

MARKUP = "</script><script>alert(1)</script><img src=x onerror=alert(2)>"
NAMES = ["<script>alert(3)</script>", "<b>{a}&amp;", "plain"]


def write_report(site, *options):
    site.run("report", "last", "report.html", *options)
    return site.folder / "report.html"


def contents_of(path):
    encoded = re.search(r'id="data"[^>]*>([^<]*)<', path.read_text(encoding="utf-8"))[1]
    return json.loads(gzip.decompress(base64.b64decode(encoded)))


def visit(tab, path):
    tab.page.goto(path.as_uri())
    tab.page.wait_for_selector("body[data-ready]")
    return tab.page


def tooltip(page, target, section, about):
    """Hover until the right one shows: after a click, the page is still scrolling under the pointer."""

    def shown():
        page.mouse.move(0, 0)
        target.hover(force=True)
        page.wait_for_timeout(200)
        return "".join(text for text in page.locator(f"{section} .tip").all_inner_texts() if about in text)

    return wait_for(shown)


def assert_clean(tab, path):
    assert (tab.errors, tab.requests) == ([], [path.as_uri()])
    assert tab.page.locator("figure:not(:has(svg, canvas))").count() == 0
    assert not re.search(r"NaN|undefined|\bnull\b|\[object", tab.page.locator("main").text_content())


@pytest.fixture(scope="module")
def talks(data):
    folder = data / "ted-en-de"
    systems = {
        name: read_lines(folder / f"systems/{file}.txt")
        for name, file in zip(NAMES, ["Facebook-AI", "Nemo", "UEdin"], strict=True)
    }
    systems[NAMES[0]][0] += f" {MARKUP}"
    return folder, read_lines(folder / "reference.txt"), systems


@pytest.fixture(scope="module")
def report(talks, tmp_path_factory):
    folder, _, systems = talks
    with closing(Site(tmp_path_factory.mktemp("report"))) as site:
        files = [f"{name}={site.write(f'{at}.txt', lines)}" for at, (name, lines) in enumerate(systems.items())]
        documents = site.write("documents.txt", [f"<i>{name}" for name in read_lines(folder / "documents.txt")])
        options = [
            "--documents",
            documents,
            "--source",
            folder / "source.txt",
            "--name",
            "<u>talks",
            "--batch-size",
            200,
        ]
        site.run("score", "-r", folder / "reference.txt", *files, *options)
        ratings = (folder / "judgments.tsv").read_text().replace("Facebook-AI", NAMES[0]).replace("Nemo", NAMES[1])
        site.run(
            "judge", "last", site.write("ratings.tsv", ratings.replace("UEdin", NAMES[2]).encode()), "--skip-unknown"
        )
        return write_report(site)


@pytest.mark.parametrize("width", [1280, 360])
def test_it_loads_offline_without_errors_and_fits_the_window(tab, report, width):
    tab.page.set_viewport_size({"width": width, "height": 800})
    page = visit(tab, report)
    sections = ["Leaderboard", "Breakdown", "Words", "Icon graphs", "Sentences", "Judgments", "Selection", "Method"]
    assert page.locator("h2").all_inner_texts() == sections
    for metric in ("TER", "human"):
        page.get_by_label("Metric").first.select_option(metric)
        page.get_by_role("heading", name=f"{metric} by document").wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert_clean(tab, report)


def test_markup_stays_text(tab, report):
    page = visit(tab, report)
    page.get_by_label("System A").select_option(index=0)
    page.get_by_label("Search").fill("onerror")
    assert MARKUP in page.locator("#sentences article").inner_text()
    assert NAMES[0] in page.locator("#leaderboard figure svg").first.text_content()
    label = page.locator("#stars svg").first.get_by_text("1", exact=True)
    label.click(force=True)
    assert NAMES[0] in page.locator("#stars article").inner_text()
    assert MARKUP in tooltip(page, label, "#stars", "Segment 1\n")
    by_document = tooltip(page, page.locator("#breakdown figure").last, "#breakdown", "<i>")
    assert all(text in by_document for text in NAMES)
    assert page.inner_text("h1") == "<u>talks"
    assert page.locator("main script, img, b, i, u").count() == 0
    assert_clean(tab, report)


def test_sentences_sort_and_show_their_differences(tab, report, talks):
    _, reference, systems = talks
    first, second = (mtscore.score(systems[name], reference, "chrf").segments["chrf"] for name in NAMES[:2])
    page = visit(tab, report)
    for label, index in (("Metric", 1), ("System A", 0), ("System B", 1)):
        page.locator("#choices").get_by_label(label).select_option(index=index)
    for order, key in (("Largest difference", -abs(first - second)), ("Worst first", first)):
        page.locator("#sentences").get_by_label("Sort").select_option(order)
        assert page.locator("#sentences article h3").first.inner_text().split()[1] == str(key.argmin() + 1)
    runs = page.evaluate(
        "differenceRuns('the old boat 左转', 'the boat sank 右转').map(run => [run.kind, run.text.trim()])"
    )
    assert runs == [
        ["same", "the"],
        ["del", "old"],
        ["same", "boat"],
        ["del", "左"],
        ["ins", "sank 右"],
        ["same", "转"],
    ]


def test_charts_are_saved_as_svg_and_png(tab, report):
    page = visit(tab, report)
    saved = {}
    for name in ("SVG", "PNG"):
        with page.expect_download() as download:
            page.get_by_role("button", name=name).first.click()
        saved[download.value.suggested_filename] = download.value.path().read_bytes()
    assert set(NAMES) <= {
        text.strip() for text in ElementTree.fromstring(saved["bleu-with-95-intervals.svg"]).itertext()
    }
    assert saved["bleu-with-95-intervals.png"].startswith(b"\x89PNG")
    assert len(saved["bleu-with-95-intervals.png"]) > 10_000


def test_its_figures_are_those_of_the_text(report, talks):
    (folder, reference, systems), contents = talks, contents_of(report)
    output = systems["plain"]

    def bleu(chosen):
        kept = [[line for line, wanted in zip(lines, chosen, strict=True) if wanted] for lines in (output, reference)]
        return round(mtscore.score(*kept, "bleu").corpus["bleu"], 2)

    tokens = sacrebleu_tokenizer("13a")
    for (low, high), scores in zip(contents["lengths"]["ranges"], contents["lengths"]["scores"]["bleu"], strict=True):
        assert scores[2] == bleu([low <= len(tokens(line)) <= high for line in reference])
    documents = read_lines(folder / "documents.txt")
    for name, scores in zip(contents["documents"]["names"], contents["documents"]["scores"]["bleu"], strict=True):
        assert scores[2] == bleu([f"<i>{each}" == name for each in documents])
    said, expected = (Counter(word for line in lines for word in tokens(line)) for lines in (output, reference))
    for direction, surplus in (("over", said - expected), ("under", expected - said)):
        listed = contents["words"][2][direction]
        assert [surplus[word] for word, *_ in listed] == [count for _, count in surplus.most_common(15)]
        assert all(counts == [said[word], expected[word]] for word, *counts in listed)
    grid = contents["agreement"]["grid"]
    assert {max(map(max, plane["satisfied"])) for plane in grid["planes"]} == {grid["satisfied"]}


@pytest.mark.parametrize(
    ("systems", "options"),
    [(1, ["-r", "blank.txt"]), (2, ["-m", "consensus"]), (30, ["-r", "0.txt", "-r", "1.txt", "-m", "ter"])],
    ids=["one system and a blank reference", "no reference", "too many for all pairs"],
)
def test_unusual_jobs(tab, site, systems, options):
    site.write("blank.txt", ["", "", "x"])
    site.run("score", *options, *(site.write(f"{at}.txt", [f"a b {at % 4}", "", "c " * at]) for at in range(systems)))
    visit(tab, path := write_report(site))
    assert_clean(tab, path)


def test_a_large_job_is_sampled_and_says_so(tab, site):
    """The text is random, so that it compresses badly."""
    chance = random.Random(0)
    reference = [f"same {base64.b64encode(chance.randbytes(270)).decode()}" for _ in range(16_000)]
    output = [f"same {base64.b64encode(chance.randbytes(270)).decode()}" for _ in reference]
    output[12_345] = "the worst of all"
    site.run("score", "-r", site.write("r", reference), site.write("s", output), "-m", "wer", "--tokenize", "none")
    page = visit(tab, path := write_report(site))
    assert path.stat().st_size < 10e6
    assert "of the 16,000 segments" in page.inner_text("#sentences .caution")
    assert "the worst of all" in page.locator("#sentences article").first.inner_text()


def test_the_selection_section_has_the_commands_comparison(report, tab):
    strategies = Site(report.parent).json("select", "last")["strategies"]
    rows = visit(tab, report).locator("#selection tbody tr").all()
    shown = [row.locator("td").all_text_contents() for row in rows]
    assert [cells[0] for cells in shown] == [each["name"] for each in strategies]
    averages = [float(cells[2].replace("−", "-")) for cells in shown]
    assert averages == pytest.approx([each["average_score"] for each in strategies], abs=0.0006)

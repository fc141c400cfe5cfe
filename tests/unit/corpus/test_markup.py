import gzip

import pytest

from mtscore.corpus.choices import BadLines, Columns
from mtscore.errors import InputError
from tests.saved_corpora import read_corpus

WMT = """<?xml version="1.0" encoding="utf-8"?>
<dataset id="test"><collection id="general">
<doc id="one" origlang="en" domain="news">
  <src lang="en"><p><seg id="1">Door</seg><seg id="2">A &amp; B</seg></p></src>
  <ref lang="de" translator="A"><p><seg id="1">Tür</seg><seg id="2">A &amp; B</seg></p></ref>
  <hyp lang="de" system="x"><p><seg id="2">A und
      B</seg><seg id="1">NA</seg></p></hyp>
  <hyp lang="de" system="y"><p><seg id="1"/><seg id="2"><![CDATA[<B>]]></seg></p></hyp>
</doc>
<doc id="suite" testsuite="idioms"><src lang="en"><p><seg id="1">Left out</seg></p></src></doc>
<doc id="unreferenced"><src lang="en"><p><seg id="1">Left out too</seg></p></src></doc>
<doc id="two" origlang="en" domain="chat">
  <src lang="en"><p><seg id="1">Hi</seg></p></src>
  <hyp lang="de" system="y"><p><seg id="1">Tag</seg></p></hyp>
  <hyp lang="de" system="x"><p><seg id="1">Hi</seg></p></hyp>
  <ref lang="de" translator="A"><p><seg id="1">Hallo</seg></p></ref>
</doc>
</collection></dataset>
"""
EXPECTED = {
    "systems": {"x": ["NA", "A und B", "Hi"], "y": ["", "<B>", "Tag"]},
    "references": [["Tür", "A & B", "Hallo"]],
    "source": [["Door", "A & B", "Hi"]],
    "labels": {"document": ["one", "one", "two"], "domain": ["news", "news", "chat"], "origlang": ["en"] * 3},
    "language": "en-de",
    "skipped": [],
}
TMX = """<tmx version="1.4"><header srclang="en-US"/><body>
<tu><tuv xml:lang="de-DE"><seg>Ein <bpt i="1">&lt;b></bpt>Wort<ept i="1">&lt;/b></ept>.</seg></tuv>
    <tuv xml:lang="EN-US"><prop type="x">no</prop><seg>A <hi>word</hi>.</seg></tuv></tu>
<tu><tuv xml:lang="en-US"><seg>Two</seg></tuv><tuv xml:lang="de-DE"><seg>Zwei</seg></tuv></tu>
</body></tmx>"""
XLIFF_1 = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file source-language="en-US" target-language="de-DE"><body><group>
<trans-unit id="0" translate="no"><source>Logo</source></trans-unit>
<trans-unit id="1"><source>A <g id="1">word</g>.</source><target>Ein <x id="2"/>Wort.</target>
  <alt-trans><source>Other</source><target>Anders</target></alt-trans></trans-unit>
<trans-unit id="2"><source>Two</source><target>Zwei</target></trans-unit>
</group></body></file></xliff>"""
SEGMENTED = """<xliff version="1.2"><file source-language="en" target-language="de"><body><trans-unit id="1">
<source>A word. Two</source>
<seg-source><mrk mtype="seg" mid="1">A word.</mrk> <mrk mtype="seg" mid="2">Two</mrk></seg-source>
<target><mrk mtype="seg" mid="1">Ein Wort.</mrk> <mrk mtype="seg" mid="2">Zwei</mrk></target>
</trans-unit></body></file></xliff>"""
XLIFF_2 = """<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="de"><file id="f">
<unit id="1"><segment><source>A <pc id="1">word</pc>.</source><target>Ein <ph id="2"/>Wort.</target></segment>
<ignorable><source> </source></ignorable><segment><source>Two</source><target>Zwei</target></segment></unit>
</file></xliff>"""


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("t.xml", WMT, "utf-8"),
        ("t.xml.gz", gzip.compress(WMT.encode()), "utf-8"),
        ("bom.xml", WMT.replace("\n", "\r\n").encode("utf-8-sig"), "utf-8"),
        ("declared.xml", WMT.replace("utf-8", "iso-8859-1").encode("latin-1"), "utf-8"),
        ("utf16.xml", WMT.replace("utf-8", "utf-16").encode("utf-16"), "utf-8"),
        ("resaved.xml", WMT.encode("utf-16"), "utf-8"),
        ("named.xml", WMT.encode("cp1252"), "cp1252"),
        (
            "entity.xml",
            WMT.replace("<dataset", '<!DOCTYPE d [<!ENTITY u "ü">]><dataset').replace("Tür", "T&u;r"),
            "utf8",
        ),
    ],
    ids=lambda value: str(value)[:12],
)
def test_wmt_xml_holds_everything(save, name, content, encoding):
    assert read_corpus(save(name, content), encoding=encoding) == EXPECTED


def test_wmt_xml_as_the_reference_of_line_files_or_with_chosen_systems(save):
    save("t.xml", WMT), save("out.txt", "a\nb\nc\n")
    assert read_corpus("out.txt", references=["t.xml"]) == EXPECTED | {"systems": {"out": ["a", "b", "c"]}}
    assert read_corpus("t.xml", columns=Columns(outputs=["new=y"]))["systems"] == {"new": EXPECTED["systems"]["y"]}


def mteval(kind, *documents):
    body = "".join(
        f'<DOC docid="{name}" sysid={system} genre="nw">\n<p>\n'
        + "".join(f"<seg id={at}> {text} </seg>\n" for at, text in enumerate(texts, 1))
        + "</p>\n</DOC>\n"
        for name, system, texts in documents
    )
    return f'<{kind} setid="t" srclang="any" trglang="de">\n{body}</{kind}>\n'


def test_sgml_files_are_matched_by_document(save):
    save("src.sgm", mteval("srcset", ("a", "s", ["AT&T", "1 < 2"]), ("b", "s", ["x"])))
    references = [("a", "P", ["P1", "P2"]), ("a", "Q", ["Q1", "Q2"]), ("b", "P", ["P3"]), ("b", "Q", ["Q3"])]
    save("ref.sgm", mteval("refset", *references))
    save("tst.sgm", mteval("tstset", ("b", "mine", ["three"]), ("a", "mine", ["&quot;one&quot;", "R&D &copy"])))
    read = read_corpus("tst.sgm", references=["ref.sgm"], source="src.sgm")
    assert read == {
        "systems": {"mine": ['"one"', "R&D &copy", "three"]},
        "references": [["P1", "P2", "P3"], ["Q1", "Q2", "Q3"]],
        "source": [["AT&T", "1 < 2", "x"]],
        "labels": {"document": ["a", "a", "b"], "genre": ["nw"] * 3},
        "language": "de",
        "skipped": [],
    }
    assert read_corpus("tst.sgm", "src.sgm", "ref.sgm") == read
    save("tst.sgm", mteval("tstset", ("a", "mine", ["one", "two"])))
    with pytest.raises(InputError, match="system 'mine' lacks 1 of 3 segments, first segment 1 of document 'b'"):
        read_corpus("tst.sgm", references=["ref.sgm"])


def test_what_an_sgml_comment_holds_is_not_read(save):
    texts = ["a <!-- b --> " + "c" * 100_000, "d <!-- e"]
    text = mteval("tstset", ("a", "mine", texts))
    comment = "<!-- " + "<seg id=9>old</seg>\n" * 10_000
    save("t.sgm", text.replace("<p>", f"<p>{comment}-->"))
    assert read_corpus("t.sgm")["systems"] == {"mine": texts}
    with pytest.raises(InputError, match="line 3, has a comment that is never closed"):
        read_corpus(save("t.sgm", text.replace("-->", "").replace("<p>", f"<p>{comment}")))


def test_mteval_xml_is_read_without_its_dtd(save):
    save("mteval.dtd", "This is no DTD, and would be refused if it were read.")
    text = """<!DOCTYPE mteval SYSTEM "mteval.dtd"><mteval>
        <refset srclang="Arabic" trglang="English" refid="r"><doc docid="d"><seg id="1">a</seg></doc></refset>
        <tstset trglang="English" sysid="s"><doc docid="d"><seg id="1">b</seg></doc></tstset></mteval>"""
    read = read_corpus(save("t.xml", text))
    assert (read["references"], read["systems"], read["labels"], read["language"]) == ([["a"]], {"s": ["b"]}, {}, None)
    with pytest.raises(InputError, match=r"line 3, .*nbsp"):
        read_corpus(save("t.xml", text.replace(">b<", ">b&nbsp;c<")))


@pytest.mark.parametrize(
    ("name", "text"), [("t.tmx", TMX), ("t.xlf", XLIFF_1), ("t.xlf", SEGMENTED), ("t.xliff", XLIFF_2)], ids=len
)
def test_a_bitext_gives_source_and_reference(save, name, text):
    read = read_corpus(save("out.txt", "a\nb\n"), references=[save(name, text)])
    assert (read["source"], read["references"]) == ([["A word.", "Two"]], [["Ein Wort.", "Zwei"]])
    assert read["language"] == "en-de"
    assert read_corpus(name, "out.txt") == read
    assert read_corpus(save("mt.xlf", XLIFF_2), references=[name])["systems"] == {"mt": ["Ein Wort.", "Zwei"]}


def test_a_memory_of_three_languages_needs_a_pair_and_a_translation_of_each_unit(save):
    save("t.tmx", TMX.replace("<seg>Zwei</seg></tuv>", '<seg>Zwei</seg></tuv><tuv xml:lang="fr"><seg>Deux</seg></tuv>'))
    with pytest.raises(InputError, match="-l en-de, out of: de-de, fr"):
        read_corpus("t.tmx")
    assert read_corpus("t.tmx", language="de-en")["references"] == [["A word.", "Two"]]
    with pytest.raises(InputError, match="line 2, has a unit with no translation"):
        read_corpus("t.tmx", language="fr")
    read = read_corpus("t.tmx", save("out.txt", "a\nb\n"), language="en-fr", bad_lines=BadLines.SKIP)
    assert (read["references"], read["systems"], read["skipped"]) == ([["Deux"]], {"out": ["b"]}, [1])


def test_an_entity_is_neither_read_from_a_file_nor_expanded_without_bound(save, tmp_path):
    save("other.txt", "text of another file")
    doubling = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "&e{n};&e{n};">' for n in range(24))
    included = '<!ENTITY % more SYSTEM "more.dtd">%more;'
    save("more.dtd", '<!ENTITY e24 "text of another file">')
    for entities in (f'<!ENTITY e24 SYSTEM "{tmp_path}/other.txt">', included, doubling):
        text = WMT.replace("<dataset", f"<!DOCTYPE d [{entities}]><dataset").replace("Tür", "&e24;")
        with pytest.raises(InputError, match="Entities are never fetched, nor expanded without bound"):
            read_corpus(save("t.xml", text))


def test_an_overlong_segment_can_be_skipped(save):
    save("t.xml", WMT.replace("Tür", "x" * 200_001))
    with pytest.raises(InputError, match=r"t\.xml, line 5, is longer"):
        read_corpus("t.xml")
    assert read_corpus("t.xml", bad_lines=BadLines.SKIP)["systems"]["x"] == ["A und B", "Hi"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.xml", "", "not XML that can be read"),
        ("t.xml", WMT[:-30], "line 17, is not XML"),
        ("t.xml", WMT.encode("cp1252"), "line 5, is not utf-8 text.*--encoding"),
        ("t.xml", WMT.replace("&amp;", "&"), "line 4, .*--input-format sgml"),
        ("t.xml", "<html/>", "starts with <html>"),
        ("t.xml", "<dataset/>", "no <seg> elements"),
        ("t.xml", WMT.replace('"two"', '"one"'), "line 13: segment 1 of document 'one' is there twice in the source"),
        ("t.xml", WMT.replace('"de" system="y"', '"fr" system="y"'), "Cannot tell the target language"),
        ("t.sgm", "<tstset>\n<seg id=1>a\n<seg id=2>b</seg>", "line 2, has a <seg> that is never closed"),
        ("t.sgm", "<tstset>\n<seg id=1>a</seg>\n<seg id=2>b", "line 3, has a <seg> that is never closed"),
        ("t.sgm", "<tstset>\n<seg id=1>a</seg>\n<seg id=2>\udcff</seg>", "line 3, is not utf-8"),
        ("t.sgm", "<seg>a</seg>", "outside any source"),
        ("t.tmx", "<tmx/>", "no <tu> elements"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unusable_markup_is_refused(save, name, content, message):
    with pytest.raises(InputError, match=message):
        read_corpus(save(name, content))


def xliff(*targets):
    units = "".join(f'<trans-unit id="1"><source>Open</source>{target}</trans-unit>' for target in targets)
    header = '<trans-unit restype="x-gettext-domain-header"><source>Id</source><target>Id</target></trans-unit>'
    return f'<xliff><file source-language="en" target-language="de"><body>{header}{units}</body></file></xliff>'


@pytest.mark.parametrize(
    "target",
    [
        'Ein <mrk mtype="x-sdl-deleted">Satz</mrk><mrk mtype="x-sdl-added">Wort</mrk>',
        'Ein<x ctype="lb"/>Wort',
        'Ein<x equiv-text="&#10;"/>Wo<x equiv-text="{0}"/>rt',
        "Ein<ph>&lt;br /></ph>Wort",
    ],
)
def test_tracked_changes_and_line_breaks_read_as_a_translator_sees_them(save, target):
    assert read_corpus(save("t.xlf", xliff(f"<target>{target}</target>")))["references"] == [["Ein Wort"]]


def test_a_target_that_waits_for_translation_is_no_reference(save):
    waiting = '<target state="new">Open</target>', "<target> </target>"
    save("t.xlf", xliff(*waiting, '<target state="new">Öffnen</target>', "<target>Open</target>"))
    assert read_corpus("t.xlf", bad_lines=BadLines.SKIP)["references"] == [["Öffnen", "Open"]]
    with pytest.raises(InputError, match="translates en-de, and not into en"):
        read_corpus("t.xlf", language="de-en")


def test_a_merged_memory_keeps_its_regional_units_and_tells_of_others(save, caplog):
    unit = '<tu><tuv xml:lang="{0}"><seg>{0}</seg></tuv><tuv xml:lang="{1}"><seg>{1}</seg></tuv></tu>'.format
    save("t.tmx", f"<tmx><body>{unit('en', 'de')}{unit('en-US', 'de-DE')}{unit('fr', 'it')}</body></tmx>")
    assert read_corpus("t.tmx", language="en-de")["references"] == [["de", "de-DE"]]
    assert "neither en nor de: 1." in caplog.text

import csv
import gzip
import random

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from mtscore.corpus import streams
from mtscore.corpus.choices import BadLines, Columns, InputFormat
from mtscore.corpus.tables import spool, text_pieces
from mtscore.errors import InputError
from tests.saved_corpora import delimited, json_lines, parquet, raw_tsv, read_corpus, workbook

OUTPUTS = ["NA", "null", "007", '"Hallo", sagte er.', '"Ganz zitiert."', '"Offen', "1,50; 2.0", "", "#N/A x", "a\\nb ü"]
REFERENCES = [f"Satz {number}, „so“" for number in range(len(OUTPUTS))]
SOURCES = [f"Sentence {number}" for number in range(len(OUTPUTS))]
DOCUMENTS = [f"doc{number // 4}" for number in range(len(OUTPUTS))]
SYSTEMS = {"007": OUTPUTS, "Online-B": OUTPUTS[::-1]}
EXPECTED = {"systems": SYSTEMS, "references": [REFERENCES], "source": [SOURCES], "labels": {"document": DOCUMENTS}}
EXPECTED |= {"language": None, "skipped": []}

_SHARED = [[str(at + 1), *cells] for at, cells in enumerate(zip(DOCUMENTS, SOURCES, REFERENCES, strict=True))]
WIDE = [["id", "doc", "source", "reference", *SYSTEMS]]
WIDE += [[*shared, *outputs] for shared, *outputs in zip(_SHARED, *SYSTEMS.values(), strict=True)]
LONG = [["segment", "doc_id", "src", "ref", "system", "hypothesis"]]
LONG += [[*shared, name, lines[at]] for name, lines in SYSTEMS.items() for at, shared in enumerate(_SHARED)]


def with_title(rows):
    return [["Translation"], ["Exported by", "a tool"], [], *rows[:3], [""] * len(rows[0]), *rows[3:], []]


SAVED_AS = {
    "raw.tsv": raw_tsv,
    "quoted.tsv": lambda rows: delimited(rows, delimiter="\t"),
    "unicode-text.tsv": lambda rows: delimited(rows, delimiter="\t").encode("utf-16"),
    "excel.csv": lambda rows: delimited(rows).encode("utf-8-sig"),
    "german.CSV": lambda rows: "sep=;\r\n" + delimited(rows, delimiter=";"),
    "all-quoted.csv": lambda rows: delimited(rows, quoting=csv.QUOTE_ALL),
    "mac.csv": lambda rows: delimited(rows, lineterminator="\r"),
    "doubled-returns.csv": lambda rows: delimited(rows, lineterminator="\r\r\n"),
    "joined.csv": lambda rows: (
        delimited(rows[:5]).encode("utf-8-sig") + delimited([rows[0], *rows[5:]]).encode("utf-8-sig")
    ),
    "notes.csv": lambda rows: delimited([["Source:", *"abcde"], ["Date:", *"abcde"], *rows]),
    "t.json": json_lines,
    "title.csv": lambda rows: delimited(with_title(rows)),
    "headings.csv": lambda rows: delimited([[f" {name.upper()} " for name in rows[0][:4]] + rows[0][4:], *rows[1:]]),
    "joined.tsv": lambda rows: raw_tsv([*rows[:5], rows[0], *rows[5:]]),
    "pandas.csv": lambda rows: delimited([["", *rows[0]], *([str(at), *row] for at, row in enumerate(rows[1:]))]),
    "t.tsv.gz": lambda rows: gzip.compress(raw_tsv(rows).encode()),
    "t.jsonl": json_lines,
    "windows.jsonl": lambda rows: json_lines(rows, ensure_ascii=False).replace("\n", "\r\n\r\n").encode("utf-16"),
    "t[1].parquet": parquet,
    "t.parquet.zst": lambda rows: zstandard.compress(parquet(rows)),
    "t.xlsx": lambda rows: workbook(About=[["Nothing here"]], Data=with_title(rows), Empty=[]),
}


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(text_pieces, "PIECE_BYTES", 20)
    monkeypatch.setattr(streams.InputFile.text, "__defaults__", (48,))


@pytest.mark.parametrize("rows", [WIDE, LONG], ids=["wide", "long"])
@pytest.mark.parametrize("name", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(save, name, rows):
    assert read_corpus(save(name, SAVED_AS[name](rows))) == EXPECTED


@settings(max_examples=150)
@given(
    st.lists(st.lists(st.text('ab ,;"\t\n', max_size=30).map("x{}".format), min_size=2, max_size=2), min_size=1),
    st.sampled_from(",;\t"),
)
def test_quoted_cells_survive_any_cut_into_pieces(save, small_pieces, rows, separator):
    text = delimited([["ref", "mt"], ['"a"', "b"], *rows], delimiter=separator, lineterminator="\n")
    read = read_corpus(save("t.csv", text))
    flat = [[cell.replace("\n", " ") for cell in column] for column in zip(*rows, strict=True)]
    assert [read["references"][0][1:], read["systems"]["t"][1:]] == flat


@pytest.mark.parametrize(
    "outputs",
    [['"Ja."', "Nein."], ['"Ja, gut."', "Nein, nie."], ['"Erst dies.', 'Dann das."'], ['"Ja" und "nein"', "b"], ['"']],
)
def test_quotation_marks_that_no_spreadsheet_would_write_are_text(save, outputs):
    table = raw_tsv([["ref", "mt"], *(["r", output] for output in outputs)])
    assert read_corpus(save("t.tsv", table))["systems"] == {"t": outputs}


def test_doubtful_quotation_marks_are_told_of_and_can_be_settled(save, caplog):
    save("t.tsv", 'ref\tmt\nr\t"Ja, gut."\n')
    assert read_corpus("t.tsv")["systems"] == {"t": ["Ja, gut."]}
    assert "--input-format raw-tsv" in caplog.text
    assert read_corpus("t.tsv", input_format=InputFormat.RAW_TSV)["systems"] == {"t": ['"Ja, gut."']}


@pytest.mark.parametrize("sorted_at_once", [1500, 1 << 25])
def test_a_long_table_may_be_in_any_order(save, small_pieces, monkeypatch, sorted_at_once):
    monkeypatch.setattr(spool, "_BYTES_SORTED_AT_ONCE", sorted_at_once)
    by_segment = sorted(LONG[1:], key=lambda row: int(row[0]))
    for body in (by_segment, by_segment[::-1], random.Random(1).sample(LONG[1:] * 2, 2 * len(by_segment))):
        table = delimited([LONG[0], *body])
        assert read_corpus(save("t.csv", table)) == EXPECTED
    assert read_corpus(save("t.csv", delimited([row[1:] for row in [LONG[0], *by_segment]]))) == EXPECTED
    per_document = [[str((int(row[0]) - 1) % 4), *row[1:]] for row in LONG[1:]]
    assert read_corpus(save("t.csv", delimited([LONG[0], *per_document[:10], *per_document[:9:-1]]))) == EXPECTED


def test_columns_are_chosen_by_option(save):
    save("t.csv", "en,A,B,x,y,Topic Area\ns,a,b,one,two,law\n")
    columns = Columns("en", ["a", "B"], ["new=y"], labels=["Topic Area", "kind=x"])
    read = read_corpus("t.csv", columns=columns)
    assert (read["source"], read["references"], read["systems"]) == ([["s"]], [["a"], ["b"]], {"new": ["two"]})
    assert read["labels"] == {"topicarea": ["law"], "kind": ["one"]}
    with pytest.raises(InputError, match=r"Unknown column 'yy'\. Did you mean 'y'"):
        read_corpus("t.csv", columns=Columns("en", ["A"], ["yy"]))
    save("long.csv", "who,n,text,gold\np,2,b,B\np,1,a,A\nq,1,c,A\nq,2,d,B\n")
    read = read_corpus("long.csv", columns=Columns(system="who", segment="n"))
    assert (read["systems"], read["references"]) == ({"p": ["a", "b"], "q": ["c", "d"]}, [["A", "B"]])


@pytest.mark.parametrize(
    ("text", "systems", "references"),
    [
        ("source,target,A,score,notes\ns,t,a,0.5,fine", {"A": ["a"]}, [["t"]]),
        ("source,target,reference\ns,t,r", {"t": ["t"]}, [["r"]]),
        ("ref1,Reference B,mt,other\nr,q,m,o", {"t": ["m"]}, [["r"], ["q"]]),
        (
            "ref,old,model\nr,a,It is so.\nq,b,It is not.",
            {"old": ["a", "b"], "model": ["It is so.", "It is not."]},
            None,
        ),
        ("ref,old,system\nOpen,a,b\nSave,c,d", {"old": ["a", "c"], "system": ["b", "d"]}, None),
        ("source,A\nOpen,x\nInput,Output\nClose,y", {"A": ["x", "Output", "y"]}, None),
        ("ref_de,A,comet,tags,__index_level_0__\nr,a,0.5,['x'],k\nq,b,NaN,[],l", {"A": ["a", "b"]}, [["r", "q"]]),
        ("ground_truth,mt\n[Music],[1] Note", {"t": ["[1] Note"]}, [["[Music]"]]),
        ("system,id,ref,mt\na,2.0,q,y\na,1.0,r,x", {"a": ["x", "y"]}, [["r", "q"]]),
        ("ref,A,Checked by\nr,a,\nq,b, ", {"A": ["a", "b"]}, None),
        ("ref,model,mt,locale\nr,,a,de\nq,,b,de", {"t": ["a", "b"]}, None),
        ("ref,A,lang_code,source_langs\nr,a,de,en\nq,b,de,fr", {"A": ["a", "b"]}, None),
        ("lp,ref,mt\nen-de,r,a\n,p,b\nEN_DE,q,c", {"t": ["a", "b", "c"]}, None),
        ("system,target\nrefA,r\nx,a", {"x": ["a"]}, [["r"]]),
    ],
)
def test_usual_names(save, text, systems, references):
    read = read_corpus(save("t.csv", text))
    assert read["systems"] == systems
    assert references in (None, read["references"])


def test_records_may_nest_and_mix_types(save):
    save(
        "t.jsonl",
        '{"translation": {"en": "s", "de": "t"}, "A": "x", "loss": NaN, "vector": [0.5]}\n'
        '{"translation": {"en": "u", "de": "v"}, "A": 7, "loss": 1.5}\n',
    )
    read = read_corpus("t.jsonl", language="en-de")
    assert (read["source"], read["references"], read["systems"]) == ([["s", "u"]], [["t", "v"]], {"A": ["x", "7"]})
    assert read_corpus(save("t.jsonl", '{"mt": "a", "loss": 1e999}'))["systems"] == {"t": ["a"]}
    read = read_corpus(save("t.jsonl", '{"references": ["a", "b"], "prediction": "p"}\n{"references": "c"}'))
    assert (read["references"], read["systems"]) == ([["a", "c"], ["b", ""]], {"t": ["p", ""]})


def test_objects_give_their_text_or_references_and_a_stray_one_is_told_of(save, caplog):
    save("t.jsonl", '{"references": {"A": "r", "B": "q"}, "output": {"text": "p", "tokens": [1]}, "meta": {"a": {}}}')
    read = read_corpus("t.jsonl")
    assert (read["references"], read["systems"]) == ([["r"], ["q"]], {"t": ["p"]})
    read = read_corpus(save("t.jsonl", '{"mt": "a"}\n{"mt": {"error": "timeout"}}'))
    assert read["systems"]["t"][0] == "a"
    assert "row 2: 'mt' looks like a list or an object" in caplog.text


def test_only_a_list_of_references_must_not_grow(save, small_pieces):
    text = '{"ref": "r", "mt": "a", "tags": ["x"]}\n' * 3 + '{"ref": "r", "mt": "b", "tags": ["x", "y"]}\n'
    assert read_corpus(save("t.jsonl", text))["systems"] == {"t": ["a", "a", "a", "b"]}
    with pytest.raises(InputError, match="row 4: 'refs' has more than the 1 items"):
        read_corpus(save("t.jsonl", text.replace("tags", "refs")))


def test_wide_tables_whose_ids_differ_in_order_are_refused(save):
    save("ref.csv", "id,ref\n1,A\n2,B\n")
    assert read_corpus(save("t.csv", "id,mt\n0,a\n1,b\n"), references=["ref.csv"])["systems"] == {"t": ["a", "b"]}
    with pytest.raises(InputError, match="ids in different orders"):
        read_corpus(save("t.csv", "id,mt\n2,b\n1,a\n"), references=["ref.csv"])


def test_several_languages_are_scored_together_only_when_asked(save, small_pieces):
    save("t.csv", "LP,target_lang,ref,mt\n" + "en-de,de,r,a\n" * 50 + "en-zh,zh,q,b\n")
    with pytest.raises(InputError, match=r"row 52: 'LP' changes from 'en-de' to 'en-zh'.*--label-column LP"):
        read_corpus("t.csv")
    assert read_corpus("t.csv", columns=Columns(labels=["LP"]))["labels"] == {"lp": ["en-de"] * 50 + ["en-zh"]}
    rows = [f"{lp},{at},{system},r{at},{lp}{at}" for lp in ("de", "ru") for at in (0, 1) for system in "pq"]
    for ordered in (rows, [*rows[:2], *rows[:1:-1]]):
        save("long.csv", "\n".join(["langs,id,system,ref,mt", *ordered]))
        read = read_corpus("long.csv", columns=Columns(labels=["langs"]))
        assert read["systems"] == {system: ["de0", "de1", "ru0", "ru1"] for system in "pq"}


def test_a_table_goes_with_other_files(save):
    save("set.tsv", "source\ttarget\tdomain\ns\tr\tnews\n\t\t\nt\tq\tchat\n"), save("out.txt", "a\n\nb\n")
    read = read_corpus("out.txt", references=["set.tsv"])
    assert (read["references"], read["labels"]) == ([["r", "", "q"]], {"domain": ["news", "", "chat"]})
    assert read_corpus("set.tsv", "out.txt") == read
    assert read_corpus("out.txt", source="set.tsv", labels={"domain": "out.txt"})["labels"] == {
        "domain": ["a", "", "b"]
    }

    save("a.csv", "ref,mt\nr,a\nq,b\n"), save("b.csv", "ref,mt\nr,c\nq,d\n"), save("c.csv", "ref,mt\nq,d\nr,c\n")
    read = read_corpus("a.csv", "new=b.csv")
    assert (read["systems"], read["references"]) == ({"a": ["a", "b"], "new": ["c", "d"]}, [["r", "q"]])
    with pytest.raises(InputError, match=r"Segment 1 has one reference in a\.csv and another in c\.csv"):
        read_corpus("a.csv", "c.csv")


def test_a_workbook_gives_cells_as_shown_and_asks_which_sheet(save):
    table = [[], [None, "ref", "mt"], [None, 2024, 1.5], [None, True, "a\r\nb"], [None, "r", "x" * 9, None]]
    save("t.xlsx", workbook(One=table, Two=[["ref", "mt"], ["a", "b"]]))
    with pytest.raises(InputError, match="--sheet, out of: One, Two"):
        read_corpus("t.xlsx")
    read = read_corpus("t.xlsx", columns=Columns(sheet="one"))
    assert (read["references"], read["systems"]) == ([["2024", "TRUE", "r"]], {"t": ["1.5", "a b", "x" * 9]})
    with pytest.raises(InputError, match="row 4: the system is missing"):
        read_corpus(save("t.xlsx", workbook(One=[[], [], [None, "system", "mt"], [None, None, "a"], [None, "x", "b"]])))


@pytest.mark.parametrize("name", ["raw.tsv", "excel.csv", "t.jsonl"])
@pytest.mark.parametrize("rows", [WIDE, LONG], ids=["wide", "long"])
@pytest.mark.parametrize("bad", ["\udcff", "x" * 200_001], ids=["undecodable", "overlong"])
def test_a_bad_cell_is_named_or_its_segment_dropped(save, name, rows, bad):
    text = {"raw.tsv": raw_tsv, "excel.csv": delimited, "t.jsonl": json_lines}[name](rows).replace("null", bad)
    with pytest.raises(InputError, match=rf"{name}, line {2 if name == 't.jsonl' else 3}, is (not utf-8|longer)"):
        read_corpus(save(name, text))
    read = read_corpus(name, bad_lines=BadLines.SKIP)
    assert (read["skipped"], read["references"]) == ([2, 9], [REFERENCES[:1] + REFERENCES[2:8] + REFERENCES[9:]])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "no header row"),
        ("t.csv", "ref,mt\n", "has no rows"),
        ("t.csv", "ref,mt\n,\n", "is empty"),
        ("t.csv", "ref,mt,mt\na,b,c\n", "two columns are named 'mt'"),
        ("t.csv", "ref,mt\na,b\nHello, you,c\n", "row 3: 'c' is under no heading"),
        ("t.csv", 'ref,mt\n"a, b",c\nd,"e" f "g"\n', "row 3: a quotation mark is out of place"),
        ("t.csv", 'ref,mt\n"a, b",c\nd,"e\nf,g\n', "row 3: a quotation mark is out of place"),
        ("t.csv", "ref,mt\na,b\n".encode("utf-16-le"), "line 1, is not utf-8 text.*--encoding"),
        ("t.csv", 'ref,mt\n"a, b"\rc,d,e\n', "row 2: a quotation mark is out of place"),
        ("t.csv", 'ref,mt\n"a \\"b\\" c",d\n', "row 2: a quotation mark is out of place"),
        ("t.csv", "Open,x\nSave,y\nInput,Output\nClose,z\n", "no header row"),
        ("t.csv", "references,mt\n\"['a', 'b']\",c\n", "lists or objects under 'references'"),
        ("t.jsonl", '{"prediction": [{"translation_text": "a"}], "x": "b"}', "lists or objects under 'prediction'"),
        ("t.parquet", parquet([["ref", "prediction"], ["a", [1, 2]]]), "lists or objects under 'prediction'"),
        ("t.csv", "id,score\n1,2\n", "holds no outputs"),
        ("t.csv", "id,system,mt\n1,a,x\n2,a,y\n1,b,z\n", "row 3: a has segment '2', but b does not"),
        ("t.csv", "id,system,mt\n1,a,x\n1,b,y\n2,b,z\n", "row 4: b has segment '2', but a does not"),
        ("t.csv", "id,system,mt\n1,a,x\n1,a,y\n", "row 3: a already has another output"),
        ("t.csv", "ref,system,mt\nr,a,x\nq,a,y\nq,b,y\nr,b,x\n", "row 4: its reference or source is not that of row 2"),
        ("t.csv", "system,A,B\nx,a,b\nx,c,d\n", "--output-column"),
        ("t.jsonl", '{"mt": "a"}\n\n{"mt": "b"\n', "line 3, is not a JSON object"),
        ("t.jsonl", '[{"mt": "a"}]\n', "line 1, is not a JSON object"),
        ("t.jsonl", "", "has no rows"),
        ("t.parquet", parquet(WIDE)[:-20], "not a whole Parquet file"),
        ("t.parquet", "", "not a whole Parquet file"),
        ("t.xlsx", "ref,mt\na,b\n", "not a whole xlsx workbook"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unusable_table_is_refused(save, name, content, message):
    with pytest.raises(InputError, match=message):
        read_corpus(save(name, content))


def test_a_broken_line_is_told_of(save, caplog):
    read_corpus(save("t.tsv", "ref\tmt\na\t\nb\tHalf a\nsentence\n"))
    read_corpus(save("t.csv", 'ref,mt\n"a\nb",\n"Cut, short"'))
    assert "t.tsv, row 4: it has fewer cells" in caplog.text
    assert "t.csv, row 3: it has fewer cells" in caplog.text

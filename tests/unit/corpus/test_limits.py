"""Input past a stated limit is refused, without being read to its end."""

import gzip
import io
import re
import zipfile

import pytest

from mtscore.corpus.tables import long
from mtscore.corpus.tables import workbook as workbook_reader
from mtscore.errors import InputError
from tests.saved_corpora import delimited, json_lines, read_corpus, workbook


def with_sheet(change):
    """A small workbook, whose sheet's XML is changed."""
    whole = zipfile.ZipFile(io.BytesIO(workbook(One=[["ref", "mt"], ["a", "b"]])))
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as changed:
        for name in whole.namelist():
            changed.writestr(name, change(whole.read(name).decode()) if "worksheets/" in name else whole.read(name))
    return saved.getvalue()


def with_last_cell(cell):
    return with_sheet(lambda xml: xml.replace("</sheetData>", f'<row r="1048576">{cell}</row></sheetData>'))


@pytest.mark.parametrize(
    ("name", "start", "filler", "message"),
    [
        ("t.txt", b"", b"x", "line 1, is longer than 200,000 characters"),
        ("t.csv", b"ref,mt\na,", b"x", "line 2, is longer than 32 MB"),
        ("t.csv", b'ref,mt\n"a, b",c\nd,"', b"x" * 1023 + b"\n", "row 3: a quotation mark is out of place"),
        ("t.jsonl", b'{"mt": "', b"x", "line 1, is longer than 32 MB"),
        ("t.sgm", b"<refset><doc><seg>", b"x", "never closed"),
        ("t.sgm", b"<refset><doc>", b"<seg>abc", "never closed"),
        ("t.tmx", b"<tmx><tu><tuv><seg>", b"x", "too long"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_ten_compressed_gigabytes_with_no_end_are_refused(save, name, start, filler, message):
    bomb = gzip.compress(start) + gzip.compress(filler * (2**23 // len(filler))) * 1280
    with pytest.raises(InputError, match=message):
        read_corpus(save(f"{name}.gz", bomb))


def wide(systems):
    return [["ref", *(f"s{at}" for at in range(systems))], ["a"] * (systems + 1)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", lambda: delimited(wide(2000)), "more than 2,000 columns"),
        ("t.jsonl", lambda: json_lines(wide(2000)), "more than 2,000 columns"),
        ("t.xlsx", lambda: workbook(One=wide(2000)), "more than 2,000 columns"),
        ("t.csv", lambda: delimited(wide(1001)), "more than 1,000 systems"),
        ("t.csv", lambda: "system,mt\n" + "".join(f"s{at},a\n" for at in range(1001)), "row 1,002: 's1000' is one"),
        ("t.xlsx", lambda: with_last_cell('<c r="ZZ1048576"><v>1</v></c>'), "reaches to ZZ1048576"),
    ],
)
def test_a_table_that_is_too_wide_is_refused(save, name, content, message):
    with pytest.raises(InputError, match=message):
        read_corpus(save(name, content()))


def test_formats_and_separators_beyond_a_table_do_not_count(save):
    stated = with_sheet(lambda xml: re.sub('dimension ref="[^"]*"', 'dimension ref="A1:XFD1048576"', xml))
    padded = "".join(row + "," * 16_382 + "\n" for row in ("ref,mt", "a,b"))
    for name, content in [("t.xlsx", stated), ("t.xlsx", with_last_cell('<c r="ZZ1048576"/>')), ("t.csv", padded)]:
        assert read_corpus(save(name, content))["systems"] == {"t": ["b"]}


def test_only_a_long_table_that_needs_sorting_has_a_limit_of_rows(save, monkeypatch):
    monkeypatch.setattr(long, "MOST_UNSORTED", 1)
    assert read_corpus(save("t.csv", "id,system,mt\n1,s,a\n2,s,b\n"))["systems"] == {"s": ["a", "b"]}
    with pytest.raises(InputError, match="Sort it by segment"):
        read_corpus(save("t.csv", "id,system,mt\n2,s,b\n1,s,a\n"))


def test_a_workbook_that_unpacks_too_far_is_refused(save, monkeypatch):
    monkeypatch.setattr(workbook_reader, "LARGEST_UNPACKED", 100_000)
    assert read_corpus(save("t.xlsx", with_sheet(str)))["systems"] == {"t": ["b"]}
    with pytest.raises(InputError, match="unpacks to more than"):
        read_corpus(save("t.xlsx", with_sheet(lambda xml: xml + " " * 100_000)))

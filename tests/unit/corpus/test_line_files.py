import bz2
import gzip
import lzma
import subprocess
import sys

import pytest
import zstandard
from hypothesis import assume, given
from hypothesis import strategies as st

from mtscore.corpus.choices import BadLines, InputFormat
from mtscore.corpus.files import CorpusFiles, name_systems
from mtscore.errors import InputError
from tests.saved_corpora import read_corpus

texts = st.lists(
    st.text("a é\r\u2028\x85\x0c\ufeff", max_size=5).filter(lambda line: not line.endswith("\r")), min_size=1
)


@given(texts, st.sampled_from(["\n", "\r\n"]), st.booleans(), st.integers(0, 3), st.integers(1, 40), st.integers(1, 5))
def test_lines_survive_any_line_end_and_block_size(tmp_path, lines, end, ended, surplus, characters, segments):
    saved = end.join(lines) + (end * (1 + surplus) if ended or not lines[-1] else "")
    assume("\n" in saved or saved.count("\r") < 2)
    (tmp_path / "saved.txt").write_bytes(saved.encode("utf-8-sig"))
    (tmp_path / "plain.txt").write_text("x\n" * len(lines))
    files = CorpusFiles([str(tmp_path / "plain.txt")], {"saved": str(tmp_path / "saved.txt")})
    with files.open() as corpus:
        read = [batch.systems[0] for batch in corpus.batches(characters, segments)]
    assert [line for batch in read for line in batch] == lines
    assert max(map(len, read)) <= segments


@pytest.mark.parametrize("text", ["a\rb\rc", "a\rb\rc\r"])
def test_a_file_with_only_carriage_returns_is_not_one_segment(save, text):
    assert read_corpus(save("mac.txt", text))["systems"] == {"mac": ["a", "b", "c"]}


def test_a_segment_at_the_limit_is_read(tmp_path):
    (tmp_path / "long.txt").write_bytes(b"a\r\n" + "ü".encode() * 200_000 + b"\r\n")
    with CorpusFiles([], {"long": str(tmp_path / "long.txt")}).open() as corpus:
        assert [len(line) for batch in corpus.batches(10**6, 10) for line in batch.systems[0]] == [1, 200_000]


def test_a_system_is_named_by_its_file_or_its_prefix(tmp_path):
    (tmp_path / "lr=0.1.txt").touch()
    arguments = ["out/Claude-3.5.txt", "new=a=b.txt", "-", str(tmp_path / "lr=0.1.txt")]
    assert name_systems(arguments) == {
        "Claude-3.5": arguments[0],
        "new": "a=b.txt",
        "stdin": "-",
        "lr=0.1": arguments[3],
    }


LINES = [f"Zeile {number} über {number**3:x}" for number in range(9000)]
TEXT = "".join(f"{line}\n" for line in LINES)
COMPRESSORS = {"gz": gzip.compress, "xz": lzma.compress, "zst": zstandard.compress, "bz2": bz2.compress}


@pytest.mark.parametrize("extension", COMPRESSORS)
def test_a_compressed_file_is_read_whole_or_refused(save, extension):
    data = TEXT.encode()
    packed = b"".join(map(COMPRESSORS[extension], (data[:1001], data[1001:])))
    assert read_corpus(save(f"new.txt.{extension}", packed))["systems"] == {"new": LINES}
    with pytest.raises(InputError, match="cut short"):
        read_corpus(save(f"new.txt.{extension}", packed[:-9]))


@pytest.mark.parametrize(
    ("saved", "named"),
    [("utf-16", "utf-8"), ("utf-8-sig", "cp1252"), ("utf-16-le", "utf-16"), ("cp850", "cp850"), ("latin-1", "latin-1")],
)
def test_a_byte_order_mark_or_else_the_option_gives_the_encoding(save, saved, named):
    assert read_corpus(save("a", TEXT.replace("\n", "\r\n").encode(saved)), encoding=named)["systems"] == {"a": LINES}


def test_a_folder_gives_its_visible_files_but_for_the_reference(save):
    for name in ("b.txt", "a.txt", ".DS_Store", "Thumbs.db", "ref.txt", "old/c.txt"):
        save(f"run/{name}", name)
    assert read_corpus("run", references=["run/ref.txt"])["systems"] == {"a": ["a.txt"], "b": ["b.txt"]}
    save("steps/out.1", "x"), save("steps/out.2", "y")
    assert list(read_corpus("steps", "v1=run/old")["systems"]) == ["out.1", "out.2", "v1/c"]


def test_only_an_extension_or_the_option_makes_a_table(save):
    lines = ["reference\thypothesis", "a\tb"]
    assert read_corpus(save("out.txt", "\n".join(lines)))["systems"] == {"out": lines}
    assert read_corpus("out.txt", input_format=InputFormat.TSV)["systems"] == {"out": ["b"]}
    with pytest.raises(InputError, match=r"out\.tsv has no header row.*--input-format lines"):
        read_corpus(save("out.tsv", "One.\nTwo.\nOutput\nFour.\n"))
    assert len(read_corpus("out.tsv", input_format=InputFormat.LINES)["systems"]["out"]) == 4


def test_line_files_load_no_library_for_tables_or_xml(save):
    script = (
        "import sys; from mtscore_scheduler.cli import app;"
        f"app(['score', '--no-store', '-m', 'wer', '-r', {save('a.txt', 'a b')!r}, 'a.txt'], standalone_mode=False);"
        "print([name for name in ('polars', 'lxml', 'python_calamine') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.endswith("\n[]\n")


@pytest.mark.parametrize(
    "bad", ["a\udcffb", "x" * 200_001, "x" * 500_000, "x" * 300_000 + "\udcff", "\udcff" * 300_000], ids=len
)
@pytest.mark.parametrize("line", [1, 4321, 9000])
def test_a_bad_line_is_named_or_dropped_from_all_files(save, bad, line):
    files = {"references": [save("ref", TEXT)], "labels": {"topic": "ref"}}
    save("out", "\n".join([*LINES[: line - 1], bad, *LINES[line:]]))
    with pytest.raises(InputError, match=f"out, line {line:,}, is .*--bad-lines skip"):
        read_corpus("out", **files)
    read, kept = read_corpus("out", bad_lines=BadLines.SKIP, **files), LINES[: line - 1] + LINES[line:]
    assert (read["systems"]["out"], *read["references"], read["labels"]["topic"]) == (kept, kept, kept)
    assert read["skipped"] == [line]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_a_wrong_encoding_is_refused_and_never_skipped(save, encoding):
    with pytest.raises(InputError, match=r"line 1, is not utf-8 text.*--encoding.*too many to skip"):
        read_corpus(save("out", TEXT.encode(encoding)), references=[save("ref", TEXT)], bad_lines=BadLines.SKIP)


def test_batches_can_follow_those_of_an_earlier_job(save):
    def read(text):
        with CorpusFiles(inputs=[save("new", text)], bad_lines=BadLines.SKIP).open(left_out=[2, 6]) as corpus:
            return [batch.systems[0] for batch in corpus.batches_of([3, 1], "job 7")]

    assert read("a\n\udcff\nc\nd\ne\nf\n\n") == [["a", "c", "d"], ["e"]]
    for text in ("abc", "abcde", "abcdefg"):
        with pytest.raises(InputError, match=f"new has {len(text)} lines but job 7 has 6"):
            read("\n".join(text))
    with pytest.raises(InputError, match="line 3, is not utf-8"):
        read("a\nb\n\udcff\nd\ne\nf\n")

from hypothesis import given
from hypothesis import strategies as st

from mtscore.corpus.files import CorpusFiles, name_systems

texts = st.lists(
    st.text("a é\r\u2028\x85\x0c\ufeff", max_size=5).filter(lambda line: not line.endswith("\r")), min_size=1
)


@given(texts, st.sampled_from(["\n", "\r\n"]), st.booleans(), st.integers(0, 3), st.integers(1, 40), st.integers(1, 5))
def test_lines_survive_any_line_end_and_block_size(tmp_path, lines, end, ended, surplus, characters, segments):
    saved = end.join(lines) + (end * (1 + surplus) if ended or not lines[-1] else "")
    (tmp_path / "saved.txt").write_bytes(saved.encode("utf-8-sig"))
    (tmp_path / "plain.txt").write_text("x\n" * len(lines))
    files = CorpusFiles([str(tmp_path / "plain.txt")], {"saved": str(tmp_path / "saved.txt")})
    with files.open() as corpus:
        read = [batch.systems[0] for batch in corpus.batches(characters, segments)]
    assert [line for batch in read for line in batch] == lines
    assert max(map(len, read)) <= segments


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

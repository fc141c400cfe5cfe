"""A file's bytes and text, a block at a time, whatever its compression and encoding."""

import bz2
import codecs
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePath
from tempfile import NamedTemporaryFile

import webencodings
import zstandard

from mtscore.errors import InputError

STANDARD_INPUT = "-"
BLOCK = 1 << 16

# No text file holds a NUL, but UTF-16 read as UTF-8 does. Marking bad bytes with one lets one search find both.
NOT_TEXT = "\0"
_UNDECODED = "\udcff"  # Python finds this ten times as fast as a NUL, and no sound text has it either.
codecs.register_error("mtscore.mark", lambda error: (_UNDECODED, error.end))

_COMPRESSED = (".gz", ".xz", ".zst", ".zstd", ".bz2")
_ZSTD_STEP = 1 << 11  # Expands to 64 MB at the very most.


def without_compression(path: str) -> PurePath:
    pure = PurePath(path)
    return pure.with_suffix("") if pure.suffix.lower() in _COMPRESSED else pure


class InputFile:
    """Opened at once, so that a missing file is refused before anything is read."""

    def __init__(self, path: str, encoding: str) -> None:
        self.path, self.encoding = path, encoding
        self.name = "standard input" if path == STANDARD_INPUT else path
        self.may_hold_nul = False
        """Until this is true, the text so far need not be searched for `NOT_TEXT`."""
        self._decoder = webencodings.IncrementalDecoder(_look_up(encoding), "mtscore.mark")
        try:
            opened = sys.stdin.buffer if path == STANDARD_INPUT else Path(path).open("rb")  # noqa: SIM115
        except OSError as error:
            raise self.unreadable(error.strerror) from None
        self._raw = opened if isinstance(opened, io.BufferedReader) else io.BufferedReader(opened)  # type: ignore[type-var]

    def close(self) -> None:
        self._raw.close()

    def blocks(self, size: int = BLOCK) -> Iterator[bytes]:
        """Decompressed, and none longer than `size`."""
        try:
            start = self._raw.peek(10)
            if start.startswith((b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")):
                yield from _zstd_blocks(self._raw, size)
                return
            stream: io.BufferedIOBase = self._raw
            if start.startswith(b"\x1f\x8b"):
                stream = gzip.GzipFile(fileobj=self._raw)
            elif start.startswith(b"\xfd7zXZ"):
                stream = lzma.LZMAFile(self._raw)  # noqa: SIM115
            elif start.startswith(b"BZh") and start[4:10] == b"1AY&SY":
                stream = bz2.BZ2File(self._raw)
            yield from iter(partial(stream.read, size), b"")
        except EOFError:
            raise self.unreadable("it is cut short. Copy or compress it again") from None
        except (OSError, lzma.LZMAError, zlib.error, zstandard.ZstdError) as error:
            raise self.unreadable(error) from None

    def text(self, size: int = BLOCK) -> Iterator[str]:
        """A byte order mark overrides the encoding. Bytes that cannot be decoded become `NOT_TEXT`."""
        try:
            for block in self.blocks(size):
                yield self._decode(block)
            yield self._decode(b"", final=True)
        except UnicodeError as error:
            raise self.unreadable(error) from None

    def decode(self, data: bytes) -> str:
        """One cell of a binary column."""
        return str(webencodings.decode(data, _look_up(self.encoding), "mtscore.mark")[0]).replace(_UNDECODED, NOT_TEXT)

    def on_disk(self, stack: ExitStack) -> Path:
        """For a format that is read from its end. What is piped or compressed is first copied."""
        path = Path(self.path)
        if self.path != STANDARD_INPUT and path.is_file() and without_compression(self.path) == path:
            return path.resolve()
        copy = stack.enter_context(NamedTemporaryFile(prefix="mtscore-"))  # noqa: SIM115
        try:
            copy.writelines(self.blocks())
            copy.flush()
        except OSError as error:
            raise self.no_room(error) from None
        return Path(copy.name)

    def no_room(self, reason: object) -> InputError:
        return self.unreadable(f"its temporary copy could not be written ({reason}). Set TMPDIR to a larger disk")

    def _decode(self, block: bytes, *, final: bool = False) -> str:
        text: str = self._decoder.decode(block, final=final)
        self.may_hold_nul |= b"\0" in block or _UNDECODED in text
        return text.replace(_UNDECODED, NOT_TEXT) if self.may_hold_nul else text

    def unreadable(self, reason: object) -> InputError:
        return InputError(f"Cannot read {self.name}: {reason}.")


def _look_up(encoding: str) -> "webencodings.Encoding":
    """By Python's names. The web's lack some, such as latin-1 and cp850, and give others another meaning."""
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)  # Refuses codecs such as base64, too.
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16, cp1252 or gb18030.") from None
    name = codecs.lookup(encoding).name
    if name.startswith("utf-32"):
        raise InputError("UTF-32 cannot be read. Save the files as UTF-8.")
    return webencodings.Encoding(name, codecs.lookup("utf-16-le" if name == "utf-16" else name))


def _zstd_blocks(raw: io.BufferedIOBase, size: int) -> Iterator[bytes]:
    """The library's stream reader takes a file that is cut short for a whole one, so frames are followed here."""
    decompressor = zstandard.ZstdDecompressor(max_window_size=1 << 31)
    frame, held = decompressor.decompressobj(), bytearray()
    while data := frame.unused_data or raw.read(_ZSTD_STEP):
        if frame.eof:
            frame = decompressor.decompressobj()
        held += frame.decompress(data)
        while len(held) >= size:
            yield bytes(held[:size])
            del held[:size]
    if not frame.eof:
        raise EOFError
    yield bytes(held)

"""How an artifact's bytes are laid out. Each is one Zstandard frame with a checksum."""

import json
from collections.abc import Container
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray


def compress(data: bytes, *, transient: bool = False) -> bytes:
    """Data that only passes between two stages is compressed faster and less."""
    return zstandard.ZstdCompressor(level=-4 if transient else 1, write_checksum=True).compress(data)


def join_lines(lines: list[str]) -> bytes:
    """UTF-8, with a line feed after each line."""
    return "\n".join([*lines, ""]).encode()


def unpack_text(pieces: list[bytes]) -> str:
    return b"".join(map(zstandard.decompress, pieces)).decode()


def split_lines(text: str, files: int) -> list[list[str]]:
    """The reverse of several files' `join_lines`, one after another."""
    lines = text.split("\n")
    size = (len(lines) - 1) // files
    return [lines[file * size : (file + 1) * size] for file in range(files)]


def pack(notes: Any, arrays: dict[str, NDArray[Any]] | None = None, *, transient: bool = False) -> bytes:
    """A line of JSON that holds the notes and describes the arrays, and then each array's bytes.

    An array is stored as planes, the first byte of every item and then the second and so on, since small numbers
    compress much better so. An array of integers from 0 up is first narrowed to the bytes that it needs.
    """
    layout, planes = {}, []
    for name, array in (arrays or {}).items():
        stored = array
        if array.dtype.kind in "iu" and array.size and array.min() >= 0:
            stored = array.astype(np.min_scalar_type(array.max()), copy=False)
        layout[name] = [array.dtype.str, stored.dtype.str, array.shape]
        planes.append(np.ascontiguousarray(stored).reshape(-1).view(np.uint8).reshape(-1, stored.itemsize).T.tobytes())
    return compress(b"".join([json.dumps([notes, layout]).encode(), b"\n", *planes]), transient=transient)


def unpack(packed: bytes, names: Container[str] | None = None) -> tuple[Any, dict[str, NDArray[Any]]]:
    """The notes, and the arrays of these names, or else all."""
    data = zstandard.decompress(packed)
    offset = data.index(b"\n") + 1
    notes, layout = json.loads(data[:offset])
    arrays = {}
    for name, (dtype, stored_dtype, shape) in layout.items():
        stored = np.empty(shape, stored_dtype)
        if names is not None and name not in names:
            offset += stored.nbytes
            continue
        for plane in stored.reshape(-1).view(np.uint8).reshape(-1, stored.itemsize).T:
            plane[:] = np.frombuffer(data, np.uint8, stored.size, offset)
            offset += stored.size
        arrays[name] = stored.astype(dtype, copy=False)
    return notes, arrays

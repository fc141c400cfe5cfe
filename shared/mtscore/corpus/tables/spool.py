"""Frames that wait in a temporary file, under keys, and can be put in another order there."""

import io
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import IO

import polars as pl

_ROWS_AT_ONCE = 1 << 13
_BYTES_SORTED_AT_ONCE = 1 << 27
_PLACE, _BUCKET = "place", "bucket"


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._spans: dict[Hashable, list[tuple[int, int]]] = defaultdict(list)

    def add(self, key: Hashable, frame: pl.DataFrame) -> None:
        for piece in frame.iter_slices(_ROWS_AT_ONCE):
            # Arrow's oldest layout, since a slice in the newer one brings all the text of its frame along.
            data = piece.write_ipc_stream(None, compat_level=pl.CompatLevel.oldest()).getbuffer()
            self._spans[key].append((self._file.seek(0, io.SEEK_END), self._file.write(data)))

    def read(self, key: Hashable, columns: list[str] | None = None) -> Iterator[pl.DataFrame]:
        for start, size in self._spans[key]:
            self._file.seek(start)
            yield pl.read_ipc_stream(self._file.read(size), columns=columns)

    def reorder(self, key: Hashable, order: pl.Series, columns: list[str]) -> None:
        """Keep these columns of the rows at the positions `order`.

        A distribution sort: rows are dealt into buckets of neighbouring places, each of which fits in memory.
        """
        buckets = sum(size for _, size in self._spans[key]) // _BYTES_SORTED_AT_ONCE + 1
        if buckets == 1:
            rows = pl.concat(self.read(key, columns), rechunk=True)[order]
            del self._spans[key]
            self.add(key, rows)
            return
        wanted = pl.DataFrame({"position": order}).with_row_index(_PLACE).sort("position")
        start = 0
        for frame in in_groups(self.read(key, columns), _BYTES_SORTED_AT_ONCE):
            first, last = wanted["position"].search_sorted(pl.Series([start, start + len(frame)], dtype=order.dtype))
            places, positions = wanted[first:last]
            rows = frame[positions - start].with_columns(places, (places // (len(order) // buckets + 1)).alias(_BUCKET))
            for (bucket,), own in rows.partition_by(_BUCKET, as_dict=True, include_key=False).items():
                self.add((key, bucket), own)
            start += len(frame)
        del self._spans[key]
        for bucket in range(buckets):
            if (key, bucket) in self._spans:
                self.add(key, pl.concat(self.read((key, bucket)), rechunk=True).sort(_PLACE).drop(_PLACE))


def in_groups(frames: Iterator[pl.DataFrame], size: int) -> Iterator[pl.DataFrame]:
    """Joined into frames of about this many bytes."""
    held: list[pl.DataFrame] = []
    room: float = size
    for frame in frames:
        held.append(frame)
        if (room := room - frame.estimated_size()) <= 0:
            yield pl.concat(held, rechunk=False)
            held, room = [], size
    if held:
        yield pl.concat(held, rechunk=False)

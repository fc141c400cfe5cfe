"""Reading line-aligned files side by side, and cutting them into batches."""

from collections.abc import Iterator, Sequence

from mtscore.corpus.lines import LineFile
from mtscore.errors import InputError

_SURPLUS_STEP = 1 << 20


def read_batches(files: Sequence[LineFile], characters: int, segments: int) -> Iterator[list[list[str]]]:
    """Yield the same run of lines from each file: about `characters` from all together, and at most `segments`.

    Whether the files end together is known only after the last batch.
    """
    while True:
        for file in files:
            file.fill(characters // len(files) + 1, segments)
        size = min(segments, *(len(file.waiting) for file in files))
        if not size:
            break
        yield [file.take(size) for file in files]
    for file in files:
        if not file.count:
            raise InputError(f"{file.name} is empty. Each file needs one line per segment.")
    if any([_has_text_left(file) for file in files]):  # noqa: C419 (every file must be counted to its end)
        raise _unequal(files)


def _has_text_left(file: LineFile) -> bool:
    """Read to the end. Surplus lines are harmless if they are blank."""
    found = False
    while file.waiting or not file.ended:
        file.fill(_SURPLUS_STEP, _SURPLUS_STEP)
        found |= any(map(str.strip, file.take(_SURPLUS_STEP)))
    return found


def _unequal(files: Sequence[LineFile]) -> InputError:
    first = files[0]
    others = " and ".join(f"{file.name} has {_lines(file.count)}" for file in files if file.count != first.count)
    return InputError(f"{others} but {first.name} has {first.count:,}. Each file needs one line per segment.")


def _lines(count: int) -> str:
    return f"{count:,} line{'s' * (count != 1)}"

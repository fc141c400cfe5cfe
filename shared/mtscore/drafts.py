"""Writing a file or folder whole or not at all."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from mtscore.errors import InputError


def check_writable(path: Path) -> None:
    with _draft_beside(path) as draft:
        _require_plain(path)
        draft.touch()


def _require_plain(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write {path}: it is a folder, pipe or device. Name a plain file.")


@contextmanager
def _draft_beside(path: Path) -> Iterator[Path]:
    """A hidden name on the same file system. Whatever still has it at the end is removed."""
    target = path.resolve()
    draft = target.parent / f".{target.name[:40]}.{secrets.token_hex(4)}.part"
    try:
        try:
            yield draft
        finally:
            if draft.is_dir():
                shutil.rmtree(draft)
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only if the block ends well."""
    with _draft_beside(path) as draft:
        _require_plain(path)
        with draft.open("xb") as file:
            if path.exists():  # A file that was private stays so.
                shutil.copymode(path, draft)
            yield file
        draft.replace(path.resolve())


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A folder that appears as `path` only if the block ends well. It replaces nothing but an empty one."""
    with _draft_beside(path) as draft:
        if path.exists() and (not path.is_dir() or any(path.iterdir()) or path.samefile(".")):
            raise InputError(f"{path} exists already. Name a new folder, or remove this one first.")
        draft.mkdir()
        yield draft
        draft.replace(path.resolve())

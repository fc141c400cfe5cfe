"""Where compiled kernels and lookup tables are kept between runs."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

_LIBRARY = Path(__file__).parent.parent


@cache
def _root() -> Path:
    chosen = Path(os.environ.get("MTSCORE_CACHE") or user_cache_path("mtscore"))
    with suppress(OSError):
        chosen.mkdir(parents=True, exist_ok=True)
        if os.access(chosen, os.W_OK):
            return chosen
    # A read-only home, as in a container. Cached kernels are code, so the folder must be this user's alone.
    private = Path(tempfile.gettempdir(), f"mtscore-kernels-{os.getuid()}")
    private.mkdir(mode=0o700, exist_ok=True)
    status = private.lstat()
    if status.st_uid == os.getuid() and not status.st_mode & 0o077:
        return private
    return Path(tempfile.mkdtemp(prefix="mtscore-kernels-"))


@cache
def _package_folder(package: str) -> Path:
    digest = hashlib.sha256(f"{sys.version} {os.environ.get('NUMBA_BOUNDSCHECK')}".encode())
    for source in sorted([*(_LIBRARY / package).rglob("*.py"), *(_LIBRARY / "jit").glob("*.py")]):
        digest.update(source.read_bytes())
    folder = _root() / f"{package}-{digest.hexdigest()[:16]}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def cache_folder(module: str) -> Path:
    """The folder for a module's kernels, named by a hash of every source that they may call.

    Numba itself notices a change only in a kernel's own file. A kernel may call into its own subpackage and `jit`.
    """
    return _package_folder(module.split(".")[1])


def cached_table(name: str, build: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    """Load a lookup table that is slow to build, building and saving it the first time."""
    path = cache_folder(build.__module__) / f"{name}.npy"
    if not path.exists():
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            np.save(draft, build())
        Path(draft.name).replace(path)
    table: NDArray[Any] = np.load(path)
    return table

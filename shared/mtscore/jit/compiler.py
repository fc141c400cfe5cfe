"""The decorators that make kernels.

Kernels run without Numba's reference counting, which costs more than a short sentence does. They therefore cannot
allocate or return arrays: the caller passes in the output and any scratch space.
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.types.misc import unliteral

from mtscore.jit.cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, on first use, and keep its machine code on disk."""
    # Numba reads this setting when it decorates. Restoring it leaves the caller's own Numba code alone.
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder(function.__module__))
    try:
        compiled = numba.njit(cache=True, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = previous
    # The public method first imports Numba's whole compiler, and SciPy with it: a quarter of a small job's time.
    # Machine code that needs no run-time support loads without it.
    compiled._cache.load_overload = compiled._cache._load_overload
    return cast(Function, compiled)


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return _internal(function)


def inline(function: Function) -> Function:
    """Compile a small function that only kernels call, into each place that calls it."""
    return _internal(function, forceinline=True)


def _internal(function: Function, **options: bool) -> Function:
    compiled = numba.njit(no_cpython_wrapper=True, **_OPTIONS, **options)(function)
    # Numba would compile it again for each constant that a caller passes, which doubles the first run's wait.
    template_for = compiled.get_call_template
    compiled.get_call_template = lambda types, keywords: template_for(tuple(map(unliteral, types)), keywords)
    return cast(Function, compiled)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once. Numba raises the event only when its cache has no answer."""

    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith("mtscore."):
            self.given = True
            logging.getLogger("mtscore").warning("Compiling kernels for this machine. Later runs reuse them.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())

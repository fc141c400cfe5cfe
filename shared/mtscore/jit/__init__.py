"""Compiling Python functions to cached machine code that runs without the GIL."""

from mtscore.jit.compiler import inline, kernel, subroutine

__all__ = ["inline", "kernel", "subroutine"]

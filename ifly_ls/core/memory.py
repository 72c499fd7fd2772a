"""Keeping a long-running process small, and its collector out of the way."""

import ctypes
import gc
import sys
from functools import cache

_ARENA_MAX = -8  # an option of glibc's mallopt


def tune() -> None:
    """For the program's own process, before it starts threads."""
    gc.set_threshold(20_000)  # the default collects hundreds of times during the imports
    _ask_glibc("mallopt", _ARENA_MAX, 1)  # or each thread keeps a heap of its own


def release() -> None:
    """glibc keeps what was freed, hundreds of megabytes after a first index."""
    _ask_glibc("malloc_trim", 0)


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None)


def _ask_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(_libc(), name, None)):
        function(*arguments)

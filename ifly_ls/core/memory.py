"""Keeping a long-running process small, and its collector out of the way."""

import ctypes
import gc
import select
import sys
from typing import IO

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # options of glibc's mallopt
_IDLE_SECONDS = 1.0
_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None


def tune() -> None:
    """For the program's own process, before it starts threads."""
    gc.set_threshold(20_000)  # the default collects hundreds of times during the imports
    _ask_glibc("mallopt", _ARENA_MAX, 1)  # or each thread keeps a heap of its own
    # numpy asks for huge pages from 4 MiB on. In the heap they would fill what has been freed.
    _ask_glibc("mallopt", _MMAP_THRESHOLD, 4 << 20)
    _ask_glibc("mallopt", _TRIM_THRESHOLD, 8 << 20)


def release() -> None:
    """glibc keeps what was freed, hundreds of megabytes after a first index."""
    _ask_glibc("malloc_trim", 0)


def release_if_idle(jobs: IO[bytes]) -> None:
    """Waits a moment for the next job. A worker would else stay as large as its largest one."""
    if _LIBC and not select.select([jobs], [], [], _IDLE_SECONDS)[0]:
        release()


def _ask_glibc(name: str, *arguments: int) -> None:
    if function := getattr(_LIBC, name, None):
        function(*arguments)

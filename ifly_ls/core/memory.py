"""Giving memory back after a burst of work."""

import ctypes
import sys


def release() -> None:
    """glibc keeps what threads have freed, hundreds of megabytes after a first index."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)

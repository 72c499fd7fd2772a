"""Reading a file that may be anything: huge, a pipe, or gone."""

import os
import stat
from contextlib import suppress
from pathlib import Path

IRREGULAR = "not a regular file: a device, socket or pipe"


class Skipped(Exception):
    """A file is not read. The text is the reason."""


def state_of(file: Path) -> object:
    """It changes when the file does."""
    with suppress(OSError):
        status = file.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None


def read_bytes(path: Path, max_bytes: int) -> bytes:
    """At most one byte over the limit, and never waiting on a pipe. Raises Skipped."""
    flags = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise Skipped(IRREGULAR)
        with os.fdopen(os.open(path, flags), "rb") as file:
            size = os.fstat(file.fileno()).st_size
            return file.read(min(size, max_bytes) + 1) or b""
    except OSError as error:
        raise Skipped(f"unreadable: {error.strerror}") from None

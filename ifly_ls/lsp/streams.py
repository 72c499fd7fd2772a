"""Messages in and out of the standard streams."""

import queue
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

_LARGEST_MESSAGE = 1 << 30


class LockedWriter:
    """Whole messages, from any thread."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._lock = stream, threading.Lock()

    def write(self, data: bytes) -> None:
        with self._lock, suppress(OSError, ValueError):  # the reader finds that the client is gone
            self._stream.write(data)
            self._stream.flush()

    def close(self) -> None:
        """The stream ends with the process."""


def messages(stream: BinaryIO) -> Iterator[bytes]:
    """Until the client closes its end.

    A thread reads ahead, or a client that sends a flood before it reads would wait for us while
    we wait for it.
    """
    inbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()

    def read() -> None:
        try:
            while (body := _message(stream)) is not None:
                inbox.put(body)
        finally:
            inbox.put(None)

    threading.Thread(target=read, name="ifly-read", daemon=True).start()
    return iter(inbox.get, None)


def _message(stream: BinaryIO) -> bytes | None:
    length = None
    while line := stream.readline():
        # After a message that was longer than it said, the header follows its rest.
        name, _, value = line.rpartition(b":")
        if name.lower().endswith(b"content-length") and value.strip().isdigit():
            length = int(value.strip()[:20])
        elif not line.strip() and length is not None:
            return stream.read(length) if length < _LARGEST_MESSAGE else None
    return None

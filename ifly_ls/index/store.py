"""An index on disk: immutable segment files, and a manifest that names the current ones.

Every file is written whole and carries a checksum. A server reads segments into memory:
a mapped file that is cut short or overwritten would kill the process.
"""

import itertools
import json
import os
import threading
import time
import uuid
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from filelock import FileLock, Timeout

from ifly_ls.core.errors import Cancelled
from ifly_ls.core.files import state_of
from ifly_ls.core.folders import write_atomically
from ifly_ls.index.arrays import Array, Postings
from ifly_ls.index.parsed import File
from ifly_ls.index.reader import SegmentReader
from ifly_ls.index.segment import Segment

_MANIFEST = "manifest"
_STUCK_SECONDS = 10
_ALIGNMENT = 64
_POSTINGS = ("keys", "starts", "items")


class Corrupt(Exception):
    """The stored index cannot be used."""


class Store:
    maps = False  # for a command that ends in a moment: reading would be half of its time

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._manifest = folder / _MANIFEST
        self._seen: bytes | None = None
        # Each known segment's file: its name, and its size and time when it was last checked.
        self._files: WeakKeyDictionary[Segment, tuple[str, Any]] = WeakKeyDictionary()

    def load(self) -> list[SegmentReader] | None:
        """The stored segments; None if there are none, or none new since the last load or save."""
        try:
            data = self._manifest.read_bytes()
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return None
        except OSError as error:
            raise Corrupt(str(error)) from error
        if data == self._seen:
            return None
        try:
            held = {name: segment for segment, (name, _) in self._files.items()}
            parts = []
            for name, dead in json.loads(
                _verified(np.frombuffer(data, np.uint8), _MANIFEST).tobytes()
            ):
                part = SegmentReader.of(held.get(name) or self._read(name))
                part.live[dead] = False
                parts.append(part)
        except (OSError, ValueError) as error:
            raise Corrupt(str(error)) from error
        self._seen = data
        return parts

    def save(self, parts: Sequence[SegmentReader]) -> None:
        """Writes only what the disk lacks, a file that was damaged meanwhile included."""
        entries = [(self._write(s.segment), np.flatnonzero(~s.live).tolist()) for s in parts]
        data = b"".join(_checksummed([json.dumps(entries).encode()], _MANIFEST))
        if not self._manifest.is_file() or self._manifest.read_bytes() != data:
            write_atomically(self._manifest, [data])
        self._seen = data
        current = {name for name, _ in entries}
        for path in [*self.folder.glob("*.segment"), *self.folder.glob("*.tmp")]:
            if path.name not in current:
                with suppress(OSError):
                    path.unlink()

    @contextmanager
    def locked(self, cancelled: threading.Event, waiting: Callable[[], None]) -> Iterator[bool]:
        """Wait for a process that is doing the same work, but not for one that is stuck.

        Gives whether the lock is ours. Raises OSError where the folder cannot hold one.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / "lock")
        for attempt in itertools.count():
            with suppress(Timeout):
                lock.acquire(timeout=0.2, poll_interval=0.02)
            if lock.is_locked or abs(time.time() - self.folder.stat().st_mtime) > _STUCK_SECONDS:
                break
            if cancelled.is_set():
                raise Cancelled
            if attempt == 1:
                waiting()
        try:
            if lock.is_locked:
                self.touch()
            yield lock.is_locked
        finally:
            with suppress(OSError):
                lock.release()

    def touch(self) -> None:
        """Show the processes that wait for the lock that its holder is getting on."""
        with suppress(OSError):
            os.utime(self.folder)

    def _write(self, segment: Segment) -> str:
        name, state = self._files.get(segment, ("", None))
        if not name or state != state_of(self.folder / name):
            name = f"{uuid.uuid4().hex}.segment"
            write_atomically(self.folder / name, _checksummed(_encode(segment), name))
            self._files[segment] = name, state_of(self.folder / name)
        return name

    def _read(self, name: str) -> Segment:
        state = state_of(file := self.folder / name)
        data = np.memmap(file, np.uint8, "c") if self.maps else np.fromfile(file, np.uint8)
        segment = _decode(_verified(np.asarray(data), name))
        self._files[segment] = name, state
        return segment


def _encode(segment: Segment) -> list[bytes | memoryview]:
    arrays = segment.columns | {name: getattr(segment.terms, name) for name in _POSTINGS}
    header = {
        "files": [[getattr(file, field) for field in File.__slots__] for file in segment.files],
        "arrays": [(name, array.dtype.str, array.shape) for name, array in arrays.items()],
    }
    head = json.dumps(header).encode()
    parts: list[bytes | memoryview] = []
    for part in (
        len(head).to_bytes(8) + head,
        *(a.ravel().view(np.uint8).data for a in arrays.values()),
    ):
        parts += [part, bytes(-len(part) % _ALIGNMENT)]
    return parts


def _decode(data: Array) -> Segment:
    end = 8 + int.from_bytes(data[:8].tobytes())
    header, arrays = json.loads(data[8:end].tobytes()), {}
    for name, kind, shape in header["arrays"]:
        start = end + -end % _ALIGNMENT
        end = start + int(np.prod(shape)) * np.dtype(kind).itemsize
        arrays[name] = data[start:end].view(kind).reshape(shape)
    terms = Postings(*(arrays.pop(name) for name in _POSTINGS))
    return Segment([File(*fields) for fields in header["files"]], arrays, terms)


def _checksummed(parts: Sequence[bytes | memoryview], name: str) -> list[bytes | memoryview]:
    """The sum covers the name too, so that one sound file cannot pass for another."""
    checksum = zlib.crc32(name.encode())
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    return [*parts, checksum.to_bytes(4)]


def _verified(data: Array, name: str) -> Array:
    if _checksummed([data[:-4].data], name)[-1] != data[-4:].tobytes():
        raise ValueError("a checksum does not match")
    return data[:-4]

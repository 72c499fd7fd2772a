"""An index on disk: immutable segment files, and a manifest that names the current ones.

Every file is written whole and carries a checksum. Segments are read into memory, not mapped:
a mapped file that is cut short or overwritten would kill the process.
"""

import json
import uuid
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ifly_ls.core.folders import write_atomically
from ifly_ls.index.arrays import Array, Postings
from ifly_ls.index.segment import File, Segment
from ifly_ls.index.shards import Shard

_ALIGNMENT = 64
_POSTINGS = ("keys", "starts", "items")


class Corrupt(Exception):
    """The stored index cannot be used."""


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._manifest = folder / "manifest"
        self._seen = b""
        # Each known segment's file: its name, and its size and time when it was last checked.
        self._files: WeakKeyDictionary[Segment, tuple[str, Any]] = WeakKeyDictionary()

    def load(self) -> list[Shard] | None:
        """The stored shards; None if there are none, or none new since the last load or save."""
        try:
            if not self._manifest.exists() or (data := self._manifest.read_bytes()) == self._seen:
                return None
            held = {name: segment for segment, (name, _) in self._files.items()}
            shards = []
            for name, dead in json.loads(_verified(np.frombuffer(data, np.uint8)).tobytes()):
                shard = Shard.of(held.get(name) or self._read(name))
                shard.live[dead] = False
                shards.append(shard)
        except (OSError, ValueError) as error:
            raise Corrupt(str(error)) from error
        self._seen = data
        return shards

    def save(self, shards: Sequence[Shard]) -> None:
        """Writes only what the disk lacks, a file that was damaged meanwhile included."""
        entries = [(self._write(s.segment), np.flatnonzero(~s.live).tolist()) for s in shards]
        data = b"".join(_checksummed([json.dumps(entries).encode()]))
        if not self._manifest.is_file() or self._manifest.read_bytes() != data:
            write_atomically(self._manifest, [data])
        self._seen = data
        current = {name for name, _ in entries}
        for path in [*self.folder.glob("*.segment"), *self.folder.glob("*.tmp")]:
            if path.name not in current:
                with suppress(OSError):
                    path.unlink()

    def _write(self, segment: Segment) -> str:
        name, state = self._files.get(segment, ("", None))
        if not name or state != self._state(name):
            name = f"{uuid.uuid4().hex}.segment"
            write_atomically(self.folder / name, _checksummed(_encode(segment)))
            self._files[segment] = name, self._state(name)
        return name

    def _read(self, name: str) -> Segment:
        state = self._state(name)
        segment = _decode(_verified(np.fromfile(self.folder / name, np.uint8)))
        self._files[segment] = name, state
        return segment

    def _state(self, name: str) -> tuple[int, int] | None:
        with suppress(OSError):
            status = (self.folder / name).stat()
            return status.st_size, status.st_mtime_ns
        return None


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


def _checksummed(parts: Sequence[bytes | memoryview]) -> list[bytes | memoryview]:
    checksum = 1
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    return [*parts, checksum.to_bytes(4)]


def _verified(data: Array) -> Array:
    if len(data) < 4 or zlib.crc32(data[:-4].data, 1).to_bytes(4) != data[-4:].tobytes():
        raise ValueError("a checksum does not match")
    return data[:-4]

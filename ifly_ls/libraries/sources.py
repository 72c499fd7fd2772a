"""A library's file, parsed in a worker and stored by its content: once for all projects."""

import hashlib
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import lz4.frame
from msgspec import DecodeError, Struct, msgpack

from ifly_ls.core.folders import LIBRARIES, cache_folder, write_atomically
from ifly_ls.core.workers import WorkerFailed
from ifly_ls.index.batches import JOBS, PARSERS
from ifly_ls.index.index import index_format
from ifly_ls.index.parsed import Parsed, Task, skipped
from ifly_ls.libraries import disk
from ifly_ls.syntax.outline import Outline

_HUNG_SECONDS = 20.0
_UNUSED_SECONDS = 30 * 24 * 3600  # after which a stored parse is removed


class Source(Struct, frozen=True, array_like=True):
    outline: Outline
    packed_text: bytes  # for doc comments and inference; as in the index, credentials are hidden

    @property
    def text(self) -> str:
        return str(lz4.frame.decompress(self.packed_text), "utf-8")


def source_of(file: disk.FileVersion, name: str) -> Source:
    """`name` gives the file its language, and a module its namespace."""
    content = disk.content_of(file)
    key = hashlib.sha256(f"{index_format()} {name!a} ".encode() + content).hexdigest()[:32]
    stored = cache_folder() / LIBRARIES / key
    with suppress(OSError, RuntimeError, DecodeError):  # absent or damaged, so it is made anew
        source = msgpack.decode(lz4.frame.decompress(stored.read_bytes()), type=Source)
        with suppress(OSError):
            stored.touch()
        return source
    try:
        parsed = _parse(name, content)
    except WorkerFailed as failure:
        return _packed(skipped(name, "", str(failure)))
    source = _packed(parsed)
    with suppress(OSError):
        _clear_unused(stored.parent)
        write_atomically(
            stored, [lz4.frame.compress(msgpack.encode(source), content_checksum=True)]
        )
    return source


def _parse(name: str, content: bytes) -> Parsed:
    with PARSERS.worker() as worker:
        job, tasks = f"{JOBS}:parse_files", [Task(name, "", content)]
        parsed: list[Parsed] = worker.run(job, tasks, disk.MAX_BYTES, seconds=_HUNG_SECONDS)
    return parsed[0]


def _packed(parsed: Parsed) -> Source:
    return Source(parsed.outline, lz4.frame.compress(parsed.text.encode("utf-8", "replace")))


@cache
def _clear_unused(folder: Path) -> None:
    """Once in the life of a process."""
    for file in folder.glob("*"):
        with suppress(OSError):
            if time.time() - file.stat().st_mtime > _UNUSED_SECONDS:
                file.unlink()

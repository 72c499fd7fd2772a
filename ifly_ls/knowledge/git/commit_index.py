"""Which commits have which words. It holds hashes only, and is made again if it is lost."""

import time
from array import array
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import lru_cache
from io import BytesIO
from itertools import islice, pairwise
from pathlib import Path
from zipfile import BadZipFile
from zlib import crc32

import numpy as np

from ifly_ls.core.folders import write_atomically
from ifly_ls.index import words
from ifly_ls.index.arrays import Array, Postings, owners
from ifly_ls.knowledge.git.repository import Repository

MOST_COMMITS = 20_000
FILE_NAME = "history-2.npz"  # the number changes with what is stored
_BATCH = 500  # commits for one run of git
_WORKERS = 3
_SECONDS = 12.0  # of indexing for one question, well within a source's time limit
_LONGEST_MESSAGE, _LONGEST_PATCH = 20_000, 500_000
MOST_NAMES = 5000  # of one commit's changed lines
_FOLDED = words.NAMES_ONLY.lower()


class Part(IntEnum):
    """Where in a commit a word stands."""

    SUBJECT = 0
    BODY = 1
    PATHS = 2
    LINES = 3


def keys_of(message: str, paths: Iterable[str], lines: bytes) -> list[set[int]]:
    """For each `Part`. Lines give whole names only: splitting them would take as long as git."""
    subject, _, body = message[:_LONGEST_MESSAGE].partition("\n")
    worded = [
        set().union(*map(_keys, set(words.names_in(text))))
        for text in (subject, body, " ".join(paths))
    ]
    worded[Part.SUBJECT].update(pair_keys(subject))
    # The smallest changes first, since a large one is likely to be generated.
    patches = sorted(lines.split(b"\ndiff --git "), key=len)
    lines = b"\n".join(patches)[:_LONGEST_PATCH]
    names = dict.fromkeys(lines.translate(_FOLDED, b"_").split())  # as `words.whole` does
    return [*worded, set(map(crc32, islice(names, MOST_NAMES)))]


def pair_keys(text: str) -> list[int]:
    """Of each two neighbours as one name, so that `HTTP/2` is `http2` and `3.8` is not `3.9`."""
    return [words.key(words.whole(a + b)) for a, b in pairwise(words.names_in(text))]


@lru_cache(maxsize=20_000)
def _keys(name: str) -> tuple[int, ...]:
    return tuple(map(words.key, [words.whole(name), *words.stems(list(words.words_of(name)))]))


def _no_postings() -> Postings:
    return Postings(np.zeros(0, np.uint32), np.zeros(1, np.int64), np.zeros(0, np.uint32))


@dataclass(frozen=True)
class CommitIndex:
    """Commits that the branch has left stay in it, so going back to them costs nothing."""

    ids: Array = field(default_factory=lambda: np.zeros(0, "S1"))
    sizes: Array = field(default_factory=lambda: np.zeros((0, len(Part)), np.int32))
    postings: Postings = field(default_factory=_no_postings)
    order: Array = field(default_factory=lambda: np.zeros(0, np.intp))  # the branch, newest first
    head: str = ""  # of `order`; empty if that has to be asked of git again
    total: int = 0  # the branch's commits, counted up to one more than MOST_COMMITS

    @classmethod
    def current(cls, repository: Repository, file: Path) -> "CommitIndex":
        stored = cls._load(file)
        if stored.head == repository.head:
            return stored
        branch = repository.newest(MOST_COMMITS + 1)
        if len(stored.ids) > 2 * MOST_COMMITS:
            stored = cls()
        known = set(stored.ids.astype(str).tolist())
        new = [id for id in branch[:MOST_COMMITS] if id not in known]
        index = stored._with(_read(repository, new)) if new else stored
        numbers = {id: number for number, id in enumerate(index.ids.astype(str).tolist())}
        order = np.array([numbers[id] for id in branch[:MOST_COMMITS] if id in numbers], np.intp)
        # A shallow clone can grow at its old end.
        is_final = len(order) == len(branch[:MOST_COMMITS]) and not repository.is_shallow
        index = replace(index, order=order, head=repository.head * is_final, total=len(branch))
        if (new or is_final) and file.parent.is_dir():
            index._save(file)
        return index

    def id(self, place: int) -> str:
        """`place` counts from the newest commit, here and in `holders`."""
        return str(self.ids[self.order[place]].decode())

    def holders(self, part: Part, key: int) -> Array:
        has = np.zeros(len(self.ids), bool)
        has[self.postings.get(key ^ part)] = True
        places: Array = has[self.order].nonzero()[0]
        return places

    def _with(self, batches: Iterable[tuple[Sequence[str], Array, Array]]) -> "CommitIndex":
        ids, sizes = [self.ids], [self.sizes]
        keys = [self.postings.keys.repeat(np.diff(self.postings.starts))]
        items = [self.postings.items]
        for batch, counts, batch_keys in batches:
            items.append(owners(counts.sum(1)).astype(np.uint32) + sum(map(len, ids)))
            keys.append(batch_keys)
            ids.append(np.array(batch, "S"))
            sizes.append(counts)
        postings = Postings.of(np.concatenate(keys), np.concatenate(items))
        return CommitIndex(np.concatenate(ids), np.concatenate(sizes), postings)

    @classmethod
    def _load(cls, file: Path) -> "CommitIndex":
        faults = OSError, ValueError, KeyError, EOFError, BadZipFile, NotImplementedError
        with suppress(*faults), file.open("rb") as stream, np.load(stream) as stored:
            postings = Postings(stored["keys"], stored["starts"], stored["items"])
            head, total = str(stored["head"]), int(stored["total"])
            return cls(stored["ids"], stored["sizes"], postings, stored["order"], head, total)
        return cls()

    def _save(self, file: Path) -> None:
        arrays = {name: value for name, value in vars(self).items() if name != "postings"}
        np.savez(packed := BytesIO(), **arrays, **vars(self.postings))
        with suppress(OSError):
            write_atomically(file, [packed.getbuffer()])


def _read(repository: Repository, ids: list[str]) -> Iterator[tuple[Sequence[str], Array, Array]]:
    """Batches of commits, as many as there is time for: ids, sizes of parts, and all their keys."""
    deadline, size = time.monotonic() + _SECONDS, min(_BATCH, len(ids) // _WORKERS + 1)

    def read(start: int) -> tuple[Sequence[str], Array, Array] | None:
        if start and time.monotonic() > deadline:
            return None
        commits = repository.commits(ids[start : start + size])
        batch, sizes, keys = [], [], array("I")
        with closing(repository.diffs([commit.id for commit in commits])) as diffs:
            for commit, (_, (changes, patch)) in zip(commits, diffs, strict=False):
                batch.append(commit.id)
                for found in keys_of(commit.message, (change.path for change in changes), patch):
                    sizes.append(len(found))
                    keys.extend(found)
                if time.monotonic() > deadline:
                    break
        parts = np.tile(np.arange(len(Part), dtype=np.uint32), len(batch)).repeat(sizes)
        counts = np.array(sizes, np.int32).reshape(-1, len(Part))
        return batch, counts, np.array(keys, np.uint32) ^ parts

    with ThreadPoolExecutor(_WORKERS) as pool:
        yield from filter(None, pool.map(read, range(0, len(ids), size)))

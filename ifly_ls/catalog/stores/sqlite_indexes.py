"""The embedded store's indexes: one like a workspace's for each collection, in the cache folder."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

from cachetools import LRUCache

from ifly_ls.catalog.contents import NO_LIMIT, Contents
from ifly_ls.catalog.records import Collection, Status
from ifly_ls.catalog.searching import Found, Search, one_branch_per_file, source_of
from ifly_ls.catalog.stores.store import Store
from ifly_ls.core.progress import Report, unreported
from ifly_ls.embedding.model import EmbeddingModel
from ifly_ls.index.index import Index
from ifly_ls.search import engine
from ifly_ls.search.query import parse_query

_LINES_IN_MEMORY = 20_000_000


@dataclass
class _Held:
    index: Index
    checked: int = 0  # the collection's update_time when it last matched the stored files

    def weight(self) -> int:
        return min(self.index.reader.size("line") + 1000, _LINES_IN_MEMORY)


class SqliteIndexes:
    def __init__(self, store: Store, model: EmbeddingModel | None) -> None:
        self._store, self._model = store, model
        self._held: LRUCache[str, _Held] = LRUCache(_LINES_IN_MEMORY, _Held.weight)
        self._lock = threading.Lock()

    def update(
        self, collection: Collection, report: Report, cancelled: threading.Event | None
    ) -> None:
        held = self._open(collection)
        indexed = {file.path: file.stamp for _, file in held.index.reader.files()}
        with self._store.reading() as db:
            contents = Contents(db, collection, indexed)
            held.index.update(contents.stamps, contents.read, report, cancelled, max_bytes=NO_LIMIT)
        with self._lock:
            self._held[collection.id] = held  # weighs it again

    def outdated(self, collections: Sequence[Collection]) -> list[Collection]:
        return [c for c in collections if c.files and not self._open(c).index.reader.parts]

    def source(self, collection: Collection, report: Report = unreported) -> engine.SearchSource:
        """An index that is lost, damaged or from another model is made again first."""
        held = self._open(collection)
        if held.checked != collection.update_time:
            lost = not held.index.reader.parts and collection.status is not Status.INDEXING
            if lost or not collection.status.busy:
                self.update(collection, report, None)
                held.checked = collection.update_time
        return source_of(collection, held.index.reader)

    def search(self, collections: Sequence[Collection], search: Search) -> Found:
        sources = [self.source(collection) for collection in collections]
        query = parse_query(search.text, self._model)
        if not sources:
            return Found([], 0)
        matches = one_branch_per_file(engine.search(sources, query, search.filters))
        return Found([match.hit() for match in search.page(matches)], len(matches))

    def forget(self, collection_id: str) -> None:
        with self._lock:
            self._held.pop(collection_id, None)

    def _open(self, collection: Collection) -> _Held:
        with self._lock:
            held = self._held.get(collection.id)
        if not held:
            held = _Held(Index(self._store.scratch(collection.id) / "index", self._model))
            with self._lock:
                held = self._held.setdefault(collection.id, held)
        return held

"""A store, with the model and the limits that it is used with."""

import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from ifly_ls.catalog.clone import discard
from ifly_ls.catalog.stores.sqlite import SqliteStore, catalog_file
from ifly_ls.catalog.stores.store import Indexes, Store
from ifly_ls.catalog.users import Users
from ifly_ls.core.errors import require
from ifly_ls.core.settings import IndexSettings

if TYPE_CHECKING:
    from ifly_ls.embedding.model import EmbeddingModel
    from ifly_ls.net.guard import Guard


def open_store(database: str | None = None) -> Store:
    """PostgreSQL at that address, else the embedded store. An upgrade is told on standard error."""
    if database:
        require("psycopg_pool", "server")
        from ifly_ls.catalog.stores.postgres import PostgresStore
    store = PostgresStore(database) if database else SqliteStore(catalog_file())
    sys.stderr.writelines(f"ifly-ls: {notice}\n" for notice in store.notices)
    return store


class Catalog:
    def __init__(
        self,
        store: Store,
        model: Callable[[], "EmbeddingModel | None"] = lambda: None,
        guard: "Guard | None" = None,
        max_file_bytes: int = IndexSettings().max_file_bytes,
        quota: int = 0,
    ) -> None:
        """`model` is called only by work that needs it. Without a guard, any host is cloned.

        `quota` is the bytes that each user may store; 0 is no limit.
        """
        self.store, self.guard, self.max_file_bytes = store, guard, max_file_bytes
        self.users, self.quota = Users(store), quota
        self.on_queued: Callable[[], None] = lambda: None  # a server wakes its workers
        self._model = model
        self._indexes: tuple[EmbeddingModel | None, Indexes] | None = None
        self._lock = threading.Lock()

    def indexes(self) -> Indexes:
        model = self._model()
        with self._lock:
            if not self._indexes or self._indexes[0] is not model:
                self._indexes = model, self.store.indexes(model)
            return self._indexes[1]

    def clone_folder(self, collection_id: str) -> Path:
        return self.store.scratch(collection_id) / "clone"

    def erase(self, collection_id: str) -> None:
        if self._indexes:
            self._indexes[1].forget(collection_id)
        discard(self.store.scratch(collection_id))
        self.store.erase(collection_id)

    def sweep(self) -> None:
        """Erase this machine's copies of collections that were removed from another."""
        held = {folder.name for folder in self.store.scratch("").glob("*")}
        for id in held - {id for (id,) in self.store.query("SELECT id FROM collections")}:
            self.erase(id)

    def close(self) -> None:
        self.store.close()

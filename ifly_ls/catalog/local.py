"""The embedded catalog. Nothing is opened until it is needed."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from ifly_ls.catalog.records import LOCAL_USER, Collection
from ifly_ls.core.progress import Report
from ifly_ls.core.settings import Settings

if TYPE_CHECKING:
    from ifly_ls.catalog.library import Library
    from ifly_ls.catalog.stores.sqlite_indexes import SqliteIndexes
    from ifly_ls.embedding.model import EmbeddingModel
    from ifly_ls.search.engine import SearchSource


class LocalCatalog:
    def __init__(
        self,
        settings: Callable[[], Settings],
        model: Callable[[], "EmbeddingModel | None"],
        announce: Callable[[str], None] | None = None,
    ) -> None:
        """`announce` hears of an upgrade, for a user who does not see standard error."""
        self._announce = announce
        self.closing = threading.Event()
        self._settings, self._model = settings, model
        self._library: Library | None = None
        self._lock = threading.Lock()

    def existing(self) -> "Library | None":
        from ifly_ls.catalog.stores.sqlite import catalog_file

        return self.created() if self._library or catalog_file().exists() else None

    def created(self) -> "Library":
        from ifly_ls.catalog.catalog import Catalog, open_store
        from ifly_ls.catalog.library import Library

        with self._lock:
            if not self._library:
                catalog = Catalog(open_store(), self._model)
                self._library = Library(catalog, LOCAL_USER)
                if self._announce and catalog.store.notices:
                    self._announce(" ".join(catalog.store.notices))
        self._library.catalog.max_file_bytes = self._settings().index.max_file_bytes
        self._library.jobs.notice_stopped()
        return self._library

    def source(self, collection: Collection, report: Report) -> "SearchSource":
        """Its index, to be ranked together with the workspace's."""
        return cast("SqliteIndexes", self.created().catalog.indexes()).source(collection, report)

    def close(self) -> None:
        self.closing.set()
        if self._library:
            self._library.catalog.close()

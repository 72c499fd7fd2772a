"""What a catalog needs from the place where it lives."""

import threading
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from ifly_ls.catalog.records import Collection
from ifly_ls.core.folders import CATALOGS, cache_folder
from ifly_ls.core.progress import Report

if TYPE_CHECKING:
    from ifly_ls.catalog.searching import Found, Search
    from ifly_ls.embedding.model import EmbeddingModel

Row = tuple[Any, ...]


class Transaction(Protocol):
    """Takes SQL that both stores understand, with `?` for each value."""

    def run(self, sql: str, *values: Any) -> list[Row]: ...

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None: ...


class Indexes(Protocol):
    """What is derived from the stored files with one model, and can be made again."""

    def update(self, collection: Collection, report: Report, cancelled: threading.Event) -> None:
        """Match the stored files. Searches see the old index until the new one is whole."""

    def outdated(self, collections: Sequence[Collection]) -> list[Collection]:
        """Those that have no index for this model and release."""

    def search(self, collections: Sequence[Collection], search: "Search") -> "Found": ...

    def forget(self, collection_id: str) -> None:
        """Let go of what is held in memory for a collection that was removed."""


class Store(Protocol):
    """A write is atomic, and durable once it returns. Faults are raised as Unavailable."""

    place: str  # for messages; it holds no password
    name: str  # the same wherever this catalog is opened
    notices: list[str]  # on the upgrade that opening it made

    def scratch(self, collection_id: str) -> Path:
        """A folder on this machine for what can be made again."""
        return cache_folder() / CATALOGS / self.name / collection_id

    def query(self, sql: str, *values: Any) -> list[Row]: ...

    def reading(self) -> AbstractContextManager[Transaction]:
        """Sees the catalog as it was at its first statement."""

    def writing(self) -> AbstractContextManager[Transaction]: ...

    def lock(self, name: str) -> AbstractContextManager[bool]:
        """Whether it was free. It ends with its process, so work that was cut off is found."""

    def indexes(self, model: "EmbeddingModel | None") -> Indexes: ...

    def forget_model(self) -> None:
        """Let the next indexes be made with any model."""

    def erase(self, collection_id: str) -> None:
        """Remove what remains of a collection after its rows were deleted."""

    def close(self) -> None: ...

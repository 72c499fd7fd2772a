"""The shared store: PostgreSQL holds everything, so any number of servers can use it."""

from typing import TYPE_CHECKING

from ifly_ls.catalog.stores.postgres_database import Database
from ifly_ls.catalog.stores.store import Indexes, Store

if TYPE_CHECKING:
    from ifly_ls.embedding.model import EmbeddingModel


class PostgresStore(Database, Store):
    def indexes(self, model: "EmbeddingModel | None") -> Indexes:
        from ifly_ls.catalog.stores.postgres_indexes import PostgresIndexes

        return PostgresIndexes(self, model)

    def forget_model(self) -> None:
        with self.writing() as db:
            db.run("DELETE FROM facts WHERE name IN ('model', 'index')")

    def erase(self, collection_id: str) -> None:
        """Its index went with its rows."""

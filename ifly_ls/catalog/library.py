"""The catalog as one user sees it. Everything that a front end does goes through here."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ifly_ls.catalog import documents, tables, uploads
from ifly_ls.catalog.access import Access
from ifly_ls.catalog.catalog import Catalog
from ifly_ls.catalog.jobs import Jobs
from ifly_ls.catalog.records import (
    ALL,
    CODE,
    DOCUMENTS,
    LOCAL_USER,
    Added,
    Collection,
    DocumentHit,
    File,
    Kinds,
    NotFound,
    Status,
    User,
    is_label,
)
from ifly_ls.catalog.repositories import Repositories
from ifly_ls.catalog.uploads import Upload
from ifly_ls.core.errors import InputError
from ifly_ls.core.progress import Report, unreported

if TYPE_CHECKING:
    from ifly_ls.catalog.searching import Found, Search
    from ifly_ls.search.hits import Hit


class Library(Access):
    def __init__(self, catalog: Catalog, user: User) -> None:
        super().__init__(catalog, user)
        self.jobs, self.repositories = Jobs(catalog), Repositories(self)

    # Reading

    def manifest(self, ref: str) -> dict[str, str]:
        """The hash of each file. The owner also learns of those that were sent and not kept."""
        collection = self.find(ref)
        return tables.hashes(self._store, collection.id, kept_only=not collection.owned)

    def origins(self, collection: Collection) -> dict[str, str]:
        """Of the documents in one of the user's own collections, by path."""
        if not (collection.owned and collection.kind in DOCUMENTS):
            return {}
        sql = "SELECT path, origin FROM files WHERE collection = ? AND origin <> ''"
        return dict(self._store.query(sql, collection.id))

    def read(self, ref: str, path: str, whole: bool = False) -> File:
        """`whole` is for the person whose own catalog this is, and never for a way out."""
        from ifly_ls.catalog.admitting import as_shown, is_excluded

        collection = self.find(ref)
        sql = "SELECT text, title FROM files WHERE collection = ? AND path = ? AND text IS NOT NULL"
        rows = self._store.query(sql, collection.id, path) if is_label(path) else []
        if not rows:
            raise NotFound(f"{collection.name} has no file {path[:200]!r}.")
        file = File(path, *rows[0])
        shown = file if whole else as_shown(file, collection.kind)
        if not shown or (not whole and self.user == LOCAL_USER and is_excluded(path)):
            raise NotFound(f"{path[:200]!r} is withheld: it is excluded, or may hold credentials.")
        return shown

    def search(self, search: "Search", collections: Sequence[Collection]) -> "Found":
        """`collections` come from this library, so they are ones that the user may see."""
        indexes, searched = self.catalog.indexes(), [c for c in collections if c.update_time]
        for collection in indexes.outdated([c for c in searched if c.status.busy]):
            self.jobs.finish(collection.id, may_fetch=False)  # as after an upgrade
        return indexes.search(searched, search)

    def search_code(self, query: str, refs: Iterable[str] = (), limit: int = 10) -> list["Hit"]:
        from ifly_ls.catalog.searching import Search

        return self.search(Search(query, limit=limit), self.find_all(refs, CODE)).hits

    def search_documents(
        self, query: str, refs: Iterable[str] = (), limit: int = 10
    ) -> list[DocumentHit]:
        return self.passages(query, refs, 0, limit)[0]

    def passages(
        self, query: str, refs: Iterable[str], offset: int, limit: int
    ) -> tuple[list[DocumentHit], int]:
        """Some of the best passages, and how many there are in all."""
        from ifly_ls.catalog.contents import passage_of
        from ifly_ls.catalog.searching import Search

        collections = [
            self._indexed(c.id) if c.status is Status.PENDING else c
            for c in self.find_all(refs, DOCUMENTS)
        ]
        hits, total = self.search(Search(query, offset=offset, limit=limit), collections)
        return [passage_of(hit) for hit in hits], total

    # Changing

    def upload(self, records: Sequence[Upload]) -> list[str]:
        return uploads.store(self, records)

    def add_documents(self, name: str, files: Sequence[File], report: Report = unreported) -> Added:
        """Makes the collection or updates it. The documents can be searched on return."""
        added = documents.store(self, name, files)
        indexed = added.collection and self._indexed(added.collection.id, report)
        return replace(added, collection=indexed)

    def remove_files(self, ref: str, paths: Sequence[str], kinds: Kinds = ALL) -> Collection:
        collection = self.own(ref, kinds)
        if collection.kind == "clone":
            raise InputError(f"paths: the files of {collection.name} are those of its branch.")
        if unknown := sorted(set(paths) - tables.hashes(self._store, collection.id).keys()):
            raise NotFound(f"{collection.name} has no file {unknown[0][:200]!r}.")
        with tables.holding(self._store, collection.id) as db:
            tables.write_files(db, collection.id, [], deleted=paths)
            tables.enqueue(db, collection.id)
        return self._indexed(collection.id)

    def share(
        self, ref: str, is_public: int | None, is_open: int | None = None, kinds: Kinds = ALL
    ) -> Collection:
        collection = self.own(ref, kinds)
        with self._store.writing() as db:
            tables.change(db, collection.id, is_public=is_public, is_open=is_open)
        return self.find(collection.id)

    def reindex(self, ref: str) -> Collection:
        """Queues the job; for a clone it begins with a fetch."""
        collection = self.own(ref)
        with tables.holding(self._store, collection.id) as db:
            tables.enqueue(db, collection.id, fetch=collection.kind == "clone")
        return self.queued(collection.id)

    def remove(self, ref: str, kinds: Kinds = ALL) -> Collection:
        collection = self.own(ref, kinds)
        with self._store.writing() as db:
            db.run("DELETE FROM collections WHERE id = ?", collection.id)
            if collection.kind == "clone":
                self.repositories.forget_unused_tokens(db, collection.repo_url)
        self.catalog.erase(collection.id)
        return collection

    def _indexed(self, id: str, report: Report = unreported) -> Collection:
        self.jobs.finish(id, report)
        return self.find(id)

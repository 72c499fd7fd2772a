"""Bringing a clone's stored files up to its branch's newest commit."""

import threading
from collections.abc import Callable, Iterable, Iterator

from ifly_ls.catalog import logins, tables
from ifly_ls.catalog.admitting import code_row
from ifly_ls.catalog.catalog import Catalog
from ifly_ls.catalog.clone import Blob, borrowed, default_branch
from ifly_ls.catalog.git import MAX_BYTES, FetchError, Link
from ifly_ls.catalog.records import Collection, OverQuota, Removed, Status
from ifly_ls.catalog.remotes import parse_remote
from ifly_ls.core.progress import Progress, Report
from ifly_ls.core.text import decode
from ifly_ls.index.admission import refusal
from ifly_ls.index.batches import warm_up

_BATCH_BYTES = 1 << 20  # SQLite has one writer at a time, and this holds it up for some 10 ms


def fetch(
    catalog: Catalog, collection: Collection, report: Report, cancelled: threading.Event
) -> None:
    """A file's hash here is its git blob's id, unless a credential in it was hidden."""
    id, remote, limit = collection.id, parse_remote(collection.repo_url), catalog.max_file_bytes
    with catalog.store.reading() as db:
        if not (owners := db.run("SELECT owner FROM collections WHERE id = ?", id)):
            raise Removed
        link = Link(remote, logins.find(db, owners[0][0], remote), catalog.guard, report, cancelled)
    report(Progress("Fetching", 0, 0))
    warm_up(for_many=not collection.commit)  # a parser starts while git fetches
    if not (branch := collection.branch or default_branch(link)):
        raise FetchError(f"{remote.url} has no default branch.", Status.BRANCH_GONE)
    with borrowed(catalog.clone_folder(id)) as clone:
        commit = clone.fetch(link, branch)
        files = {p: blob for p, blob in clone.files().items() if not refusal(p, blob.size, limit)}
        if sum(blob.size for blob in files.values()) > MAX_BYTES:
            raise FetchError(f"The repository's files hold more than {MAX_BYTES >> 20} MiB.")
        known = tables.hashes(catalog.store, id)
        gone = known.keys() - files.keys()

        def changed(read: Callable[[Blob], bytes]) -> Iterator[tables.FileRow]:
            for path, blob in files.items():
                if known.get(path) == blob.id:
                    continue
                if row := code_row(path, decode(read(blob)), limit, blob.id)[0]:
                    yield row
                else:
                    gone.add(path)

        with clone.reader() as read:
            if not collection.commit:
                _write_in_batches(catalog, id, changed(read))
            # A later commit is stored whole or not at all.
            rows = list(changed(read)) if collection.commit else []
        with tables.holding(catalog.store, id) as db:
            tables.write_files(db, id, rows, gone, catalog.quota)
            tables.change(db, id, branch=branch, commit_id=commit)


def _write_in_batches(catalog: Catalog, id: str, rows: Iterable[tables.FileRow]) -> None:
    """For the first commit, of which nothing is indexed until all is there."""
    try:
        for batch in _batches(rows):
            with tables.holding(catalog.store, id) as db:
                tables.write_files(db, id, batch, quota=catalog.quota)
    except OverQuota:
        with tables.holding(catalog.store, id) as db:
            db.run("DELETE FROM files WHERE collection = ?", id)
            tables.write_files(db, id, [])
        raise


def _batches(rows: Iterable[tables.FileRow]) -> Iterator[list[tables.FileRow]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        if (size := size + row.size) > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch

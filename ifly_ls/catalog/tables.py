"""The statements on collections, files and jobs that several parts of the catalog share."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ifly_ls.catalog.records import Collection, Kind, OverQuota, Removed, Status, User, now
from ifly_ls.catalog.stores.store import Row, Store, Transaction

ROW_BYTES = 200  # what a file counts for in a quota beside its text: its path, hash and row
_SELECT = """
SELECT c.id, c.kind, c.name, c.outcome, c.message, c.key, c.url, c.branch, c.commit_id, c.files,
       c.is_open, c.is_public, c.repo_type, u.name, c.owner, c.created, c.indexed,
       j.running, j.done, j.total
FROM collections c JOIN users u ON u.id = c.owner LEFT JOIN jobs j ON j.collection = c.id
WHERE {} ORDER BY c.created, c.id
"""


class FileRow(NamedTuple):
    path: str
    hash: str
    title: str
    text: str | None  # None for a file that was seen and not kept
    origin: str = ""

    @property
    def size(self) -> int:
        return ROW_BYTES + len((self.text or "").encode())


def select(store: Store, viewer: User | None, condition: str, *values: Any) -> list[Collection]:
    """The one query that finds collections. Only the catalog's own work passes no viewer."""
    if viewer:
        condition = f"(c.owner = ? OR c.is_public = 1 AND u.enterprise = ?) AND ({condition})"
        values = (viewer.id, viewer.enterprise, *values)
    return [_collection(row, viewer) for row in store.query(_SELECT.format(condition), *values)]


def claim(db: Transaction, owner: User, kind: Kind, key: str, name: str) -> tuple[str, bool]:
    """The id of the owner's collection with this key, held until commit, and whether it is new."""
    new = secrets.token_hex(8)
    ((id,),) = db.run(
        "INSERT INTO collections (id, owner, kind, key, name, created) VALUES (?, ?, ?, ?, ?, ?) "
        "ON CONFLICT (owner, kind, key) DO UPDATE SET files = collections.files RETURNING id",
        *(new, owner.id, kind, key, name, now()),
    )
    return id, id == new


def hold(db: Transaction, collection_id: str) -> None:
    """Every write to a collection starts here, so writers queue in one order."""
    if not db.run("UPDATE collections SET files = files WHERE id = ? RETURNING 1", collection_id):
        raise Removed


@contextmanager
def holding(store: Store, collection_id: str) -> Iterator[Transaction]:
    with store.writing() as db:
        hold(db, collection_id)
        yield db


def change(db: Transaction, collection_id: str, **columns: Any) -> None:
    """Columns that are given as None keep their value."""
    if given := {name: value for name, value in columns.items() if value is not None}:
        assignments = ", ".join(f"{name} = ?" for name in given)
        db.run(f"UPDATE collections SET {assignments} WHERE id = ?", *given.values(), collection_id)


def write_files(
    db: Transaction,
    collection_id: str,
    files: Iterable[FileRow],
    deleted: Iterable[str] = (),
    quota: int = 0,
) -> None:
    """A user who is over the quota can still make a collection smaller."""
    before = _owners_bytes(db, collection_id) if quota else 0
    db.run_many(
        "DELETE FROM files WHERE collection = ? AND path = ?",
        ((collection_id, path) for path in deleted),
    )
    db.run_many(
        "INSERT INTO files (collection, path, hash, title, text, origin, size) "
        "VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (collection, path) DO UPDATE "
        "SET hash = excluded.hash, title = excluded.title, text = excluded.text, "
        "origin = excluded.origin, size = excluded.size",
        ((collection_id, *file, file.size) for file in files),
    )
    db.run(
        "UPDATE collections SET "
        "files = (SELECT count(*) FROM files WHERE collection = ? AND text IS NOT NULL), "
        "size = (SELECT coalesce(sum(size), 0) FROM files WHERE collection = ?) WHERE id = ?",
        *[collection_id] * 3,
    )
    if quota and _owners_bytes(db, collection_id) > max(quota, before):
        raise OverQuota(quota)


def hashes(store: Store, collection_id: str, kept_only: bool = False) -> dict[str, str]:
    sql = "SELECT path, hash FROM files WHERE collection = ?" + " AND text IS NOT NULL" * kept_only
    return dict(store.query(sql, collection_id))


def enqueue(db: Transaction, collection_id: str, fetch: bool = False) -> None:
    """In the transaction that makes the work due, so that neither exists without the other."""
    db.run(
        "INSERT INTO jobs (collection, queued, requests, fetches) VALUES (?, ?, 1, ?) "
        "ON CONFLICT (collection) DO UPDATE SET requests = jobs.requests + 1, "
        "fetches = jobs.fetches + excluded.fetches, attempts = 0",
        *(collection_id, now(), int(fetch)),
    )


def _owners_bytes(db: Transaction, collection_id: str) -> int:
    owner = "SELECT owner FROM collections WHERE id = ?"
    return int(
        db.run(f"SELECT sum(size) FROM collections WHERE owner = ({owner})", collection_id)[0][0]
    )


def _collection(row: Row, viewer: User | None) -> Collection:
    id, kind, name, outcome, message, key, url, branch, commit, files = row[:10]
    is_open, is_public, repo_type, owner, owner_id, created, indexed = row[10:17]
    running, done, total = row[17:]
    status = Status(outcome) if running is None else Status.INDEXING if running else Status.PENDING
    return Collection(
        id=id,
        kind=kind,
        name=name,
        status=status,
        state=status.label,
        message="" if status.busy else message,
        repo_key=key,
        repo_name=name,
        repo_url=url,
        branch=branch,
        commit=commit,
        files=files,
        done=done or 0,
        total=total or 0,
        is_open=is_open,
        is_public=is_public,
        repo_type=repo_type,
        owner=owner,
        owned=not viewer or viewer.id == owner_id,
        create_time=created,
        update_time=indexed,
    )

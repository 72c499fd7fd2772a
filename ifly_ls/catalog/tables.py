"""The statements on collections, files and jobs that several parts of the catalog share."""

import secrets
from collections.abc import Iterable
from typing import Any

from ifly_ls.catalog.records import Collection, Kind, Removed, Status, User, now
from ifly_ls.catalog.stores.store import Row, Store, Transaction

FileRow = tuple[str, str, str, str | None]  # path, hash, title, text
_SELECT = """
SELECT c.id, c.kind, c.name, c.outcome, c.message, c.key, c.url, c.branch, c.commit_id, c.files,
       c.is_open, c.is_public, c.repo_type, u.name, c.owner, c.created, c.indexed,
       j.running, j.done, j.total
FROM collections c JOIN users u ON u.id = c.owner LEFT JOIN jobs j ON j.collection = c.id
WHERE {} ORDER BY c.created, c.id
"""


def select(store: Store, viewer: User | None, condition: str, *values: Any) -> list[Collection]:
    """The one query that finds collections. Only the catalog's own work passes no viewer."""
    if viewer:
        condition = f"(c.owner = ? OR c.is_public = 1 AND u.enterprise = ?) AND ({condition})"
        values = (viewer.id, viewer.enterprise, *values)
    return [_collection(row, viewer) for row in store.query(_SELECT.format(condition), *values)]


def claim(db: Transaction, owner: User, kind: Kind, key: str, name: str) -> str:
    """The id of the owner's collection with this key, made if need be, and held until commit."""
    return str(
        db.run(
            "INSERT INTO collections (id, owner, kind, key, name, created) "
            "VALUES (?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (owner, kind, key) DO UPDATE SET files = collections.files RETURNING id",
            *(secrets.token_hex(8), owner.id, kind, key, name, now()),
        )[0][0]
    )


def hold(db: Transaction, collection_id: str) -> None:
    """Every write to a collection starts here, so writers queue in one order."""
    if not db.run("UPDATE collections SET files = files WHERE id = ? RETURNING 1", collection_id):
        raise Removed


def change(db: Transaction, collection_id: str, **columns: Any) -> None:
    """Columns that are given as None keep their value."""
    if given := {name: value for name, value in columns.items() if value is not None}:
        assignments = ", ".join(f"{name} = ?" for name in given)
        db.run(f"UPDATE collections SET {assignments} WHERE id = ?", *given.values(), collection_id)


def write_files(
    db: Transaction, collection_id: str, files: Iterable[FileRow], deleted: Iterable[str] = ()
) -> None:
    db.run_many(
        "DELETE FROM files WHERE collection = ? AND path = ?",
        ((collection_id, path) for path in deleted),
    )
    db.run_many(
        "INSERT INTO files (collection, path, hash, title, text) VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT (collection, path) DO UPDATE "
        "SET hash = excluded.hash, title = excluded.title, text = excluded.text",
        ((collection_id, *file) for file in files),
    )
    db.run(
        "UPDATE collections SET files = "
        "(SELECT count(*) FROM files WHERE collection = ? AND text IS NOT NULL) WHERE id = ?",
        *(collection_id, collection_id),
    )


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

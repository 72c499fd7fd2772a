"""Storing documents, none of them in another's place."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from ifly_ls.catalog import tables
from ifly_ls.catalog.access import Access
from ifly_ls.catalog.records import (
    DOCUMENTS,
    LOCAL_USER,
    Added,
    File,
    content_hash,
    label,
    withheld,
)
from ifly_ls.core.text import with_lf


def store(access: Access, name: str, files: Sequence[File]) -> Added:
    """Makes the collection, or updates it by path. A second text for one path gets a number.

    A person's own catalog keeps the text whole. A team server keeps no credential.
    """
    from ifly_ls.catalog.admitting import as_shown, hidden_in

    label("name", name)
    failed, notices = [], []
    rows: dict[str, tables.FileRow] = {}
    given = {file.path for file in files}
    for file in map(_storable, files):
        if not (shown := as_shown(file)):
            failed.append(withheld(file.path))
            continue
        kept = file if access.user == LOCAL_USER else shown
        notices += hidden_in(file, kept)
        for free in _names(file.path):
            is_unused = free == file.path or free not in given
            if rows[free].text == kept.text if free in rows else is_unused:
                break
        hash = content_hash(shown.text)
        rows[free] = tables.FileRow(free, hash, kept.title[:200], kept.text, file.origin)
    if not rows:
        return Added(None, [], failed=failed)
    key = access.own(name).repo_key if access.where(DOCUMENTS, "c.id = ?", name) else name
    with access.catalog.store.writing() as db:
        id, is_new = tables.claim(db, access.user, "documents", key, name)
        differs = "SELECT 1 FROM files WHERE collection = ? AND path = ? AND text <> ?"
        replaced = [path for path, row in rows.items() if db.run(differs, id, path, row.text)]
        tables.write_files(db, id, rows.values(), quota=access.catalog.quota)
        tables.enqueue(db, id)
    if is_new and (
        shared := [c for c in access.where(DOCUMENTS, "c.name = ?", name) if c.id != id]
    ):
        notices.append(
            f"Only {shared[0].owner} can add to the {name} that they share, "
            "so this is a new collection of your own with the same name."
        )
    return Added(access.find(id), list(rows), replaced, failed, notices)


def _storable(file: File) -> File:
    text, title = (part.replace("\0", "") for part in (with_lf(file.text), file.title))
    return File(label("path", file.path, 1024), text, title, file.origin)


def _names(path: str) -> Iterator[str]:
    suffix = PurePosixPath(path).suffix
    numbered = (f"{path.removesuffix(suffix)} ({n}){suffix}" for n in itertools.count(2))
    return itertools.chain([path], numbered)

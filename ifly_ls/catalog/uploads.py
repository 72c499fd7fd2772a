"""Repositories that are uploaded file by file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from ifly_ls.catalog import tables
from ifly_ls.catalog.access import Access
from ifly_ls.catalog.records import Removed, hidden_notices, is_label, label, withheld_notice
from ifly_ls.catalog.remotes import web_remote
from ifly_ls.core.errors import InputError
from ifly_ls.core.records import Record

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


class Upload(Record, frozen=True):
    """One file of an uploaded repository. `repo_name`, `repo_url` and `branch` label that."""

    repo_key: str
    path: str
    content: str | None = None
    sign: Literal["A", "M", "D", ""] = "A"
    repo_name: str = ""
    repo_url: str = ""
    branch: str = ""
    must_exist: bool = False  # so that a repository removed during a push stays removed


def store(access: Access, records: Sequence[Upload]) -> list[str]:
    """All or nothing, and safe to repeat. Of two records for one file, the later holds.

    Gives notices on what was withheld or hidden.
    """
    catalog, notices = access.catalog, []
    files: dict[str, dict[str, tables.FileRow | None]] = defaultdict(dict)
    labels: dict[str, dict[str, str]] = defaultdict(dict)
    for number, record in enumerate(records):
        try:
            key, path = label("repoKey", record.repo_key), _relative(record.path)
            files[key][path], told = _row(path, record, catalog.max_file_bytes)
            notices += told
            labels[key] |= _labels(record)
        except InputError as error:
            raise InputError(f"[{number}].{error}") from None
    expected = {record.repo_key for record in records if record.must_exist}
    with catalog.store.writing() as db:
        for key, rows in sorted(files.items()):
            id, is_new = tables.claim(db, access.user, "upload", key, key)
            if is_new and key in expected:
                raise Removed
            tables.change(db, id, **labels[key])
            deleted = [path for path, row in rows.items() if not row]
            tables.write_files(db, id, filter(None, rows.values()), deleted, catalog.quota)
            tables.enqueue(db, id)
    catalog.on_queued()
    return notices


def _row(path: str, record: Upload, max_bytes: int) -> tuple[tables.FileRow | None, list[str]]:
    from ifly_ls.catalog.admitting import code_row

    if record.sign == "D":
        return None, []
    if record.content is None:
        raise InputError('content: it is needed unless sign is "D".')
    row, hidden = code_row(path, record.content, max_bytes)
    return row, hidden_notices(path, hidden) if row else [withheld_notice(path)]


def _relative(path: str) -> str:
    path = label("path", path, 1024).replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if _ABSOLUTE.match(path) or ".." in parts or not parts:
        raise InputError("path: expected a relative path without '..'.")
    return "/".join(parts)


def _labels(record: Upload) -> dict[str, str]:
    labels = {"name": record.repo_name, "branch": record.branch}
    with suppress(InputError):  # only a web address is kept, and never its password
        labels["url"] = web_remote(record.repo_url).url
    return {column: value for column, value in labels.items() if is_label(value)}

"""What a collection gives its index: its files, or for documents each passage as a small file."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath
from urllib.parse import unquote

from msgspec import json

from ifly_ls.catalog.admitting import as_shown
from ifly_ls.catalog.records import Collection, DocumentHit, File
from ifly_ls.catalog.stores.store import Transaction
from ifly_ls.index.parsed import Cleared
from ifly_ls.readers.article import passages
from ifly_ls.search.hits import Hit

NO_LIMIT = 1 << 30  # on a file's bytes: the limit was applied when it was stored
_KEPT = "FROM files WHERE collection = ? AND text IS NOT NULL"


class Contents:
    """Reads within one transaction, so every text matches its stamp."""

    def __init__(self, db: Transaction, collection: Collection, indexed: Mapping[str, str]) -> None:
        """`indexed` holds the stamps that the index has now."""
        self._db, self._id, self._in_passages = db, collection.id, collection.kind == "documents"
        self._last: tuple[str, dict[str, str]] = ("", {})
        if not self._in_passages:
            self.stamps: dict[str, str] = dict(db.run(f"SELECT path, hash {_KEPT}", self._id))
            return
        known = defaultdict(list)
        for name, stamp in indexed.items():
            known[stamp].append(name)
        self.stamps = {}
        for path, title, hash in db.run(f"SELECT path, title, hash {_KEPT}", self._id):
            stamp = hashlib.sha256(json.encode([path, title, hash])).hexdigest()[:24]
            self.stamps |= dict.fromkeys(known.get(stamp) or self._passages(path), stamp)

    def read(self, name: str) -> bytes:
        if self._in_passages:
            return Cleared(self._passages(_place(name)[0])[name].encode())
        return self._file(name).text.encode()

    def _file(self, path: str) -> File:
        title, text = self._db.run(f"SELECT title, text {_KEPT} AND path = ?", self._id, path)[0]
        return File(path, text, title)

    def _passages(self, path: str) -> dict[str, str]:
        """A name says where its passage stands, then gives the words that head it in the index."""
        if self._last[0] != path:
            # Judged whole, since a passage may lack the words that give a credential away.
            file = as_shown(self._file(path)) or File(path, "")
            title, named = file.title, {}
            for number, passage in enumerate(passages(file.text)):
                place = [path, title, passage.heading, passage.page, passage.start_row, number]
                coded = json.encode(place).decode().replace("%", "%25").replace("/", "%2F")
                labels = (PurePosixPath(path).stem, title, passage.heading)
                # Padded, so that no label can pass for the name of a test.
                words = "/".join(" " + re.sub(r"\W+", " ", label) + " " for label in labels)
                named[f"{coded}/{words}.txt"] = passage.text
            self._last = path, named
        return self._last[1]


def passage_of(hit: Hit) -> DocumentHit:
    path, title, heading, page, row, _ = _place(hit.file_path)
    rows = row + hit.start_row - 1, row + hit.end_row - 1
    return DocumentHit(
        hit.repo_name, path, title, heading, page, hit.code, hit.score, *rows, hit.repo_id
    )


def _place(name: str) -> tuple[str, str, str, int | None, int, int]:
    kind = tuple[str, str, str, int | None, int, int]
    return json.decode(unquote(name.partition("/")[0]), type=kind)

"""The privacy rule, applied to files on their way into the catalog and out of it.

A stored hash is that of the text as it is shown: the original's would let anyone try passwords.
"""

from collections.abc import Iterable
from pathlib import Path

from ifly_ls.catalog.records import File, Kind, content_hash, hidden_notices
from ifly_ls.catalog.tables import FileRow
from ifly_ls.core.files import Skipped
from ifly_ls.core.text import with_lf
from ifly_ls.index.admission import admit
from ifly_ls.net.urls import is_web_url
from ifly_ls.privacy.credentials import hide
from ifly_ls.privacy.exclusions import Exclusions
from ifly_ls.privacy.files import REASON, is_credential_file
from ifly_ls.readers.documents import kind_of


def code_row(
    path: str, content: str, max_bytes: int, hash: str = ""
) -> tuple[FileRow | None, list[int]]:
    """And the rows in which a value was hidden.

    None for a credential file. Others that no index would hold keep only their hash.
    """
    hash = hash or content_hash(content)
    try:
        text = admit(path, with_lf(content).encode(), max_bytes, "utf-8").replace("\0", "\ufffd")
    except Skipped as reason:
        return None if str(reason) == REASON else FileRow(path, hash, "", None), []
    shown = hide(text, path)
    rows = _differing_rows(text, shown)
    return FileRow(path, content_hash(shown) if rows else hash, "", shown), rows


def as_shown(file: File, kind: Kind = "documents") -> File | None:
    """None for a credential file. Converted text is prose, and a page's address is no name."""
    is_page = is_web_url(file.path)
    is_converted = kind == "documents" and (is_page or kind_of(file.path) not in ("text", None))
    read_as = "converted.md" if is_converted else file.path
    if is_credential_file(read_as, file.text) or (
        not is_page and is_credential_file(file.path, file.text)
    ):
        return None
    return File(file.path, hide(file.text, read_as), hide(file.title, read_as), file.origin)


def is_excluded(path: str, patterns: Iterable[str] = ()) -> bool:
    """Of a document in a person's own catalog, which is named by its path on this machine."""
    file = Path(path)
    return file.is_absolute() and Exclusions(file.parent.resolve(), patterns).excludes(file.name)


def hidden_in(file: File, shown: File) -> list[str]:
    return hidden_notices(file.path, _differing_rows(file.text, shown.text))


def _differing_rows(text: str, shown: str) -> list[int]:
    pairs = zip(text.split("\n"), shown.split("\n"), strict=True) if text != shown else ()
    return [row for row, (line, other) in enumerate(pairs, 1) if line != other]

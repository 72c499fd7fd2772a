"""Files, folders and pages on their way into a document collection."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ifly_ls.catalog.admitting import as_shown
from ifly_ls.catalog.records import Failure, File, is_label, withheld, withheld_notice
from ifly_ls.core.errors import Cancelled, IflyError, InputError
from ifly_ls.core.files import Skipped, read_bytes
from ifly_ls.core.progress import Progress, Report
from ifly_ls.core.settings import IndexSettings
from ifly_ls.knowledge.document_names import FullNames
from ifly_ls.net.urls import is_web_url, redacted
from ifly_ls.privacy.files import REASON
from ifly_ls.readers.article import Article
from ifly_ls.readers.documents import MAX_BYTES, SUFFIXES, read_document
from ifly_ls.readers.web import UnreadPage, read_page
from ifly_ls.workspace.tree import Tree, check_named

# Documents too, so their owner should hear that they were passed over.
_UNREAD_SUFFIXES = (".doc", ".rtf", ".odt", ".ppt", ".pptx", ".xls", ".xlsx", ".epub", ".pages")
_AT_ONCE = 4


class Read(NamedTuple):
    files: list[File]
    failed: list[Failure]
    notices: list[str]  # on the parts of files and folders that were not read


def read_all(
    places: Sequence[Path | str],
    names: FullNames,
    settings: IndexSettings,
    report: Report,
    cancelled: threading.Event,
) -> Read:
    """A string is a page's address."""
    result = Read([], [], [])
    found = {
        one: _name(one, names)
        for place in places
        for one in _expanded(place, names.name, settings, result.notices)
    }

    def read(place: Path | str | Failure) -> Article | Failure:
        if cancelled.is_set():
            raise Cancelled
        return place if isinstance(place, Failure) else _read(place, found[place], settings)

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for done, (place, article) in enumerate(zip(found, pool.map(read, found), strict=True), 1):
            path, origin = found[place], names.origin(place) if isinstance(place, Path) else ""
            if isinstance(article, Failure):
                result.failed.append(article)
            elif as_shown(file := File(path, article.text, article.title, origin)):
                result.files.append(file)
                result.notices.extend(f"{path}: {part}" for part in article.unread)
            else:
                result.failed.append(withheld(path))
            report(Progress("Reading", done, len(found)))
    return result


def place_of(text: str, root: Path) -> Path | str:
    if is_web_url(text):
        return text
    if not text.strip() or "\0" in text or "://" in text:
        raise InputError(f"paths: {redacted(text)!r} is no path, and no HTTP or HTTPS address.")
    return Path(os.path.normpath(root / os.path.expanduser(text)))  # noqa: PTH111


def _expanded(
    place: Path | str, name_of: Callable[[Path], str], settings: IndexSettings, notices: list[str]
) -> Iterator[Path | str | Failure]:
    """A folder gives the documents below it that are neither ignored nor excluded."""
    if isinstance(place, str) or not os.path.isdir(place):  # noqa: PTH112
        yield place
        return
    tree = Tree(place, replace(settings, max_file_bytes=MAX_BYTES))
    listing = tree.scan()
    yield from (Failure(name_of(place), notice) for notice in tree.exclusions.notices)
    paths = [p for p in listing.stamps if p.lower().endswith((*SUFFIXES, *_UNREAD_SUFFIXES))]
    secrets = {path for path, reason in listing.refused.items() if reason == REASON}
    notices += [withheld_notice(name_of(place / path)) for path in sorted(secrets - set(paths))]
    for path in sorted(paths):
        reason = listing.refused.get(path, "")
        if reason.startswith("a link"):
            yield Failure(name_of(place / path), f"it is {reason}.")
        else:
            yield place / path
    if not paths and not tree.exclusions.notices:
        yield Failure(name_of(place), "it holds no Markdown, text, HTML, PDF or DOCX file.")


def _name(place: Path | str | Failure, names: FullNames) -> str:
    if isinstance(place, Failure):
        return place.path
    return redacted(place).partition("#")[0] if isinstance(place, str) else names.name(place)


def _read(place: Path | str, path: str, settings: IndexSettings) -> Article | Failure:
    try:
        if not is_label(path):
            raise InputError("its name is too long, or holds a control character.")
        if isinstance(place, str):
            return read_page(place)
        return read_document(path, _data(place, settings))
    except IflyError as error:
        return Failure(path, error.reason if isinstance(error, UnreadPage) else str(error))


def _data(file: Path, settings: IndexSettings) -> bytes:
    if not os.path.lexists(file):
        raise InputError("there is no such file or folder.")
    check_named(file, settings)
    if file.suffix.lower() in _UNREAD_SUFFIXES:
        raise InputError(f"{file.suffix} files are not read; save it as PDF or DOCX.")
    try:
        return read_bytes(file, MAX_BYTES)
    except Skipped as reason:
        raise InputError(f"it is {reason}.") from None

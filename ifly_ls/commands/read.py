"""A file's text, from the workspace or from an added repository."""

import os
import sys
from collections.abc import Iterable

from msgspec.structs import replace

from ifly_ls.catalog.records import ALL, CODE, file_uri, split_file_uri
from ifly_ls.commands.repositories import locate
from ifly_ls.commands.table import Call, command
from ifly_ls.core.errors import InputError
from ifly_ls.core.files import Skipped
from ifly_ls.core.records import Record
from ifly_ls.core.settings import Positive
from ifly_ls.core.uris import canonical, path_of
from ifly_ls.syntax.catalogue import language_of
from ifly_ls.workspace.blocks import BLOCK, Block, blocks_of
from ifly_ls.workspace.document import LARGEST_FILE, Document

_MOST_FOR_AGENTS = 5000  # rows: more than an answer has room for


class ReadArguments(Record, frozen=True):
    uri: str = ""
    start_row: Positive | None = None
    end_row: Positive | None = None
    repo: str = ""
    file_path: str = ""


class FileText(Record, frozen=True):
    text: str
    language: str
    file_path: str
    repo_name: str
    uri: str
    start_row: int = 1
    end_row: int = 0
    total_rows: int = 0


@command("ifly.read", ReadArguments, bare="uri")
def read(call: Call, arguments: ReadArguments) -> FileText:
    """A file's text, or its rows from `startRow` to `endRow`, which count from 1."""
    if arguments.repo and arguments.file_path:
        file = _stored(call, arguments.repo, arguments.file_path, is_named=True)
    elif arguments.uri.startswith("ifly:"):
        file = _stored(call, *split_file_uri(arguments.uri), is_named=False)
    elif not arguments.uri:
        raise InputError("uri: it is missing.")
    elif large := _large(call, arguments):
        return large
    else:
        file = _in_workspace(call, arguments.uri)
    return _rows(file, [Block(file.file_path, file.text)], arguments, hides=False)


def _rows(
    file: FileText, blocks: Iterable[Block], arguments: ReadArguments, hides: bool
) -> FileText:
    first, last = arguments.start_row or 1, arguments.end_row or sys.maxsize
    if hides:
        last = min(last, first + _MOST_FOR_AGENTS)
    rows: list[str] = []
    size = 0
    for block in blocks:
        start, stop = max(first - 1 - block.first, 0), min(last, total := block.end) - block.first
        if start < stop:
            rows += block.shared(start, stop) if hides else block.rows[start:stop]
            if (size := size + len(block.text)) > LARGEST_FILE + BLOCK:
                raise InputError(f"endRow: ask for less than {LARGEST_FILE >> 20} MiB at a time.")
    if first > total:
        raise InputError(f"startRow: {first} is past the end of the file, at row {total}.")
    if last < first:
        raise InputError("endRow: it is before startRow.")
    is_whole = arguments.start_row is None and arguments.end_row is None and last >= total
    text = "\n".join(rows) + "\n" * (is_whole and block.text.endswith("\n"))
    return replace(file, text=text, start_row=first, end_row=min(last, total), total_rows=total)


def _large(call: Call, arguments: ReadArguments) -> FileText | None:
    """A large file of the workspace that is not open is never held whole."""
    uri = canonical(arguments.uri)
    (folder, path), place = call.snapshot.place_of(uri), path_of(uri)
    if not (folder and place and os.path.isfile(place)) or uri in call.snapshot.opened:  # noqa: PTH113
        return None
    if place.stat().st_size <= BLOCK:
        return None
    call.view.shared(Document.of(uri, ""))  # refused if its path is withheld
    file = FileText("", language_of(path), path, folder.repository.name, uri)
    blocks = blocks_of(folder.root, path, folder.tree.settings.encoding)
    try:
        return _rows(file, blocks, arguments, hides=not call.view.is_own)
    except Skipped as reason:
        raise InputError(f"uri: {path} is {reason}.") from None


def _stored(call: Call, repo: str, path: str, is_named: bool) -> FileText:
    backend, found = locate(call, repo, kinds=CODE if is_named else ALL)
    text = backend.read(found.id, path).text
    return FileText(text, language_of(path, text), path, found.name, file_uri(found.id, path))


def _in_workspace(call: Call, uri: str) -> FileText:
    document = call.view.document(uri).as_indexed
    folder, path = call.snapshot.place(document)
    if not folder:
        raise InputError(f"uri: {uri} is in no workspace folder.")
    call.view.shared(document)  # a withheld file is refused to everyone
    return FileText(document.text, document.language, path, folder.repository.name, document.uri)

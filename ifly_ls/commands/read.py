"""A file's text, a folder's entries or a definition."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from ifly_ls.catalog.records import ALL, CODE, file_uri, split_file_uri
from ifly_ls.commands.definitions import Defined, in_libraries, in_project
from ifly_ls.commands.repositories import locate
from ifly_ls.commands.table import Call, command
from ifly_ls.core.errors import InputError
from ifly_ls.core.files import Skipped
from ifly_ls.core.records import Record
from ifly_ls.core.settings import Positive
from ifly_ls.core.uris import canonical, path_of
from ifly_ls.privacy.files import REASON
from ifly_ls.search.references import split_symbol, target_named
from ifly_ls.syntax import docs
from ifly_ls.syntax.catalogue import language_of, table
from ifly_ls.workspace.blocks import BLOCK, Block, blocks_of
from ifly_ls.workspace.document import LARGEST_FILE, Document

_MOST_NAMESAKES = 10
_MOST_FOR_AGENTS = 5000  # rows: more than an answer has room for


class ReadArguments(Record, frozen=True):
    uri: str = ""
    start_row: Positive | None = None
    end_row: Positive | None = None
    repo: str = ""
    file_path: str = ""
    symbol: Annotated[str, Meta(description="In place of uri: a name, or Type.name.")] = ""


class FileText(Record, frozen=True):
    text: str
    language: str
    file_path: str
    repo_name: str
    uri: str
    start_row: int = 1
    end_row: int = 0
    total_rows: int = 0
    notices: tuple[str, ...] = ()


@command("ifly.read", ReadArguments, bare="uri")
def read(call: Call, arguments: ReadArguments) -> FileText:
    """A file's text, or its rows from `startRow` to `endRow`, which count from 1; a folder's
    entries; or the definition of a `symbol`: of a library's, its signature and doc comment."""
    if arguments.symbol:
        return _definition(call, arguments)
    if arguments.repo and arguments.file_path:
        file = _stored(call, arguments.repo, arguments.file_path, is_named=True)
    elif arguments.uri.startswith("ifly:"):
        file = _stored(call, *split_file_uri(arguments.uri), is_named=False)
    elif not arguments.uri:
        raise InputError("uri: it is missing; give it, or a symbol.")
    elif (place := path_of(arguments.uri)) and os.path.isdir(place):  # noqa: PTH112
        file = _entries(call, place)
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


def _entries(call: Call, place: Path) -> FileText:
    """As the index knows them, so without what is ignored. Folders end with a slash."""
    uri = canonical(place.as_uri())
    folder, path = call.snapshot.place_of(canonical((place / "entry").as_uri()))
    if not folder:
        raise InputError(f"uri: {uri} is in no workspace folder.")
    prefix = path.removesuffix("entry")
    names, withheld = set[str](), set[str]()
    for _, file in call.view.source(folder).index.files():
        if file.path.startswith(prefix):
            is_withheld = not file.digest and (
                file.fault == REASON or folder.tree.withholds(file.path)
            )
            name = "".join(file.path[len(prefix) :].partition("/")[:2])
            (withheld if is_withheld and not call.view.is_own else names).add(name)
    if not names:
        raise _absent(call, f"uri: the folder {prefix or '.'} is empty, or all in it is withheld.")
    if count := len(withheld - names):
        call.view.notice(
            f"Withheld entries are left out ({count:,}); `ifly-ls status` lists which."
        )
    text, repository = "".join(f"{name}\n" for name in sorted(names)), folder.repository.name
    return FileText(text, "text", prefix or "./", repository, uri, notices=_notices(call))


def _notices(call: Call) -> tuple[str, ...]:
    """Reading needs no embedding model."""
    return tuple(n for n in call.view.notices if n not in call.snapshot.model_notices)


def _absent(call: Call, message: str) -> InputError:
    """With whatever may be the cause, such as an index that is not whole."""
    return InputError(" ".join([message, *_notices(call)]))


def _definition(call: Call, arguments: ReadArguments) -> FileText:
    """With its comments. Of several, the first with a body in the product's own code."""
    owner, name = split_symbol(arguments.symbol)
    sources = call.view.sources_to_show
    found = [
        d for s in sources for d in in_project(s, target_named(s.index, owner, name).definitions)
    ]
    found = found or [
        each for source in sources for each in in_libraries(call, source, owner, name)
    ]
    if arguments.uri:
        place = f"{canonical(arguments.uri).rstrip('/')}/"
        found = [each for each in found if f"{canonical(each.uri)}/".startswith(place)]
    if not found:
        where = " in that file or folder" if arguments.uri else ""
        raise _absent(call, f"symbol: no definition of {arguments.symbol} was found{where}.")
    best, *others = sorted(found, key=_rank)
    symbol = best.symbol
    if best.file is None:
        text = docs.with_signature(symbol, best.lines(), table(best.language))
        place = f"{best.path}:{symbol.row + 1}"
        call.view.notice(f"Of a library's {place}, only the signature and doc comment are given.")
    elif call.view.hide_stale([(best.source.index, best.file)]):
        return _definition(call, arguments)
    else:
        text, first, last = "\n".join(best.lines()), symbol.top + 1, symbol.span[2] + 1
        arguments = ReadArguments("", arguments.start_row or first, arguments.end_row or last)
    if others:
        listed = [f"{d.symbol.qualified_name} at {d.path}:{d.symbol.row + 1}" for d in others]
        more = f" and {len(others) - _MOST_NAMESAKES:,} more" if others[_MOST_NAMESAKES:] else ""
        call.view.notice(f"Also defined: {', '.join(listed[:_MOST_NAMESAKES])}{more}.")
    repository = best.source.repository.name
    file = FileText(text, best.language, best.path, repository, best.uri, notices=_notices(call))
    return _rows(file, [Block(best.path, text)], arguments, hides=False)


def _rank(defined: Defined) -> tuple[int, bool, bool]:
    return defined.role, not defined.symbol.body, bool(defined.symbol.owner)

"""The selection, the editor's documents, and files or folders that were named."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from ifly_ls.core.errors import IflyError
from ifly_ls.core.files import Skipped, read_bytes
from ifly_ls.core.uris import canonical
from ifly_ls.knowledge.pieces import Origin, Piece, parts
from ifly_ls.knowledge.records import Item
from ifly_ls.knowledge.relevance import best_parts
from ifly_ls.knowledge.request import KnowledgeRequest
from ifly_ls.knowledge.sources.workspace import in_workspace
from ifly_ls.privacy.credentials import hide
from ifly_ls.readers.article import passages, split_line
from ifly_ls.readers.documents import MAX_BYTES, kind_of, read_document
from ifly_ls.search.filters import Filters, escaped
from ifly_ls.workspace.document import Document
from ifly_ls.workspace.tree import Tree
from ifly_ls.workspace.view import WITHHELD

MOST_BYTES = 4 << 20  # of a folder that has no index
_LONGEST_LINE = 4000


def selection(request: KnowledgeRequest, _: str) -> list[Piece]:
    assert request.document and request.span
    item, origin = _described(request, "selection", request.document)
    start, end = request.span.start, request.span.end
    lines = request.document.shared.lines[start.line : end.line + bool(end.character)]
    if max(map(len, lines)) > _LONGEST_LINE:
        lines = request.selection.split("\n")
    # A block of its own, so that a model can tell it from the rest of its file.
    place = "selected code" if request.snapshot.settings.context.template == "en" else "选中的代码"
    origin = Origin(origin.key, "file", origin.header, origin.language, place)
    return [Piece(item, origin, start.line + 1, lines, value=10, expected=True)]


def current_open_file(request: KnowledgeRequest, _: str) -> list[Piece]:
    document = request.document or next(reversed(request.snapshot.documents), None)
    if not document:
        raise IflyError("no file is open; give its uri.")
    return best_parts(request, list(_text(request, "currentOpenFile", document)))


def open_file_list(request: KnowledgeRequest, _: str) -> list[Piece]:
    if not request.snapshot.documents:
        raise IflyError("no file is open.")
    pieces: list[Piece] = []
    for document in filter(request.snapshot.exists, reversed(request.snapshot.documents)):
        try:
            pieces += _text(request, "openFileList", document)
        except IflyError as error:
            request.notices.append(str(error))
    return best_parts(request, pieces)


def file(request: KnowledgeRequest, path: str) -> list[Piece]:
    place = request.locate(path)
    if place.is_dir():
        return _folder(request, place)
    if not place.exists() and canonical(place.as_uri()) not in request.snapshot.opened:
        raise IflyError("there is no such file or folder.")
    return best_parts(request, list(_file(request, place)))


def _folder(request: KnowledgeRequest, place: Path) -> list[Piece]:
    listing = Tree(place, request.snapshot.settings.index).scan()
    files = [place / path for path in sorted(listing.stamps.keys() - listing.refused.keys())]
    sizes = [file.stat().st_size for file in files]
    for folder in request.snapshot.folders:
        if sum(sizes) > 10 * request.limit and folder.ready and place.is_relative_to(folder.root):
            below = "".join(f"/{part}" for part in place.relative_to(folder.root).parts)
            filters = Filters(paths=(f"{escaped(below)}/**",))
            return in_workspace(request, "file", [request.view.source(folder)], filters)

    pieces: list[Piece] = []
    room, unread = MOST_BYTES, 0
    for file, size in zip(files, sizes, strict=True):
        try:
            if size <= room:
                pieces += _file(request, file)
                room -= size
            else:
                unread += 1
        except IflyError:
            continue  # pictures and secrets are expected in a folder
    if unread:
        limit = f"{MOST_BYTES >> 20} MiB"
        request.notices.append(f"{unread} files of {place} were not read: the limit is {limit}.")
    if not pieces:
        raise IflyError("it holds no file that can be sent.")
    return best_parts(request, pieces)


def _file(request: KnowledgeRequest, place: Path) -> Iterator[Piece]:
    if kind_of(place.name) not in ("pdf", "docx"):
        try:
            document = request.view.document(place.as_uri())
        except IflyError as error:
            raise IflyError(str(error).removeprefix("uri: ")) from None
        yield from _text(request, "file", document)
        return
    item, origin = _described(request, "file", Document.of(place.as_uri(), ""))
    try:
        text = read_document(place.name, read_bytes(place, MAX_BYTES)).text
    except Skipped as reason:
        raise IflyError(f"it is {reason}.") from None
    for number, found in enumerate(passages(hide(text, item.path))):
        yield Piece(
            replace(item, start_row=None, page=found.page, heading=found.heading or None),
            Origin(f"{origin.key}\0{number}", "file", origin.header, "text", found.place),
            found.start_row,
            found.text.split("\n"),
        )


def _text(request: KnowledgeRequest, source: str, document: Document) -> Iterator[Piece]:
    document = document.as_indexed
    item, origin = _described(request, source, document)
    if len(document.text) > MOST_BYTES:
        raise IflyError(f"{item.path} is larger than {MOST_BYTES >> 20} MiB.")
    for first, lines in parts(document.shared.lines):
        if len(lines[0]) <= _LONGEST_LINE:
            yield Piece(item, origin, first, lines)
            continue
        # No room holds such a line, so it is cut after all.
        for number, cut in enumerate(split_line(lines[0])):
            own = Origin(f"{origin.key}\0{first}\0{number}", "file", origin.header, origin.language)
            yield Piece(item, own, first, [cut])


def _described(request: KnowledgeRequest, source: str, document: Document) -> tuple[Item, Origin]:
    folder, path = request.snapshot.place(document)
    if request.snapshot.is_withheld(document):
        raise IflyError(f"{path} {WITHHELD}")
    if not folder and document.path:
        path = document.path.as_posix()
    origin = Origin(
        canonical(document.uri), "file", path, document.language, whole_rows=len(document.lines)
    )
    return Item(source, path, document.uri, start_row=1), origin

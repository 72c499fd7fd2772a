"""Search hits and passages: from the catalog and the team server."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import islice, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from ifly_ls.catalog.records import DocumentHit, NotFound
from ifly_ls.core.background import in_background
from ifly_ls.core.errors import IflyError
from ifly_ls.core.uris import canonical
from ifly_ls.knowledge.pieces import Origin, Piece
from ifly_ls.knowledge.records import Item
from ifly_ls.knowledge.relevance import ranked
from ifly_ls.knowledge.request import KnowledgeRequest
from ifly_ls.net.urls import is_web_url
from ifly_ls.privacy.credentials import hide
from ifly_ls.readers.documents import kind_of
from ifly_ls.search.hits import MOST_HITS, Hit
from ifly_ls.team.client import REST, TeamClient, TeamError

if TYPE_CHECKING:
    from ifly_ls.catalog.library import Library

_MOST = 12
_WEAKEST = 0.35  # of the best score: below it a hit is noise
T = TypeVar("T")


def code_knowledge(request: KnowledgeRequest, name: str) -> list[Piece]:
    names = [name] if name else []
    hits = _here_and_at_the_team(
        request,
        f"there is no repository {name}." if name else "",
        lambda library: _with_definitions(request, lambda t, n: library.search_code(t, names, n)),
        lambda team: _with_definitions(
            request, lambda t, n: team.search(t, n, repoIds=names).content
        ),
    )
    if not hits:
        raise IflyError("it found nothing; `ifly-ls repo list` shows what can be searched.")
    return ranked(request, [code_piece("codeKnowledge", hit, hit.repo_name) for hit in hits])


def doc_knowledge(request: KnowledgeRequest, name: str) -> list[Piece]:
    names = [name] if name else []
    body = {"searchContent": hide(request.words), "knowledgeList": names, "limit": _MOST}
    passages = _here_and_at_the_team(
        request,
        f"there is no collection {name}." if name else "",
        lambda library: _strong(_own_passages(request, library, names)),
        lambda team: _strong(team.get(list[DocumentHit], f"{REST}/doc/search", body)),
    )
    if not passages:
        raise IflyError("it found nothing; `ifly-ls docs list` shows what can be searched.")
    return ranked(request, [_passage(passage) for passage in passages])


def _own_passages(
    request: KnowledgeRequest, library: "Library", names: list[str]
) -> list[DocumentHit]:
    """A document that was excluded after it was added stays stored, and does not leave."""
    from ifly_ls.catalog.admitting import is_excluded

    patterns = request.snapshot.settings.index.exclude
    is_left_out = cache(lambda path: is_excluded(path, patterns))
    found = library.search_documents(request.words, names, MOST_HITS)
    if any(is_left_out(passage.path) for passage in found[:_MOST]):
        request.notices.append("Documents that are excluded now were left out.")
    return list(islice((passage for passage in found if not is_left_out(passage.path)), _MOST))


def _here_and_at_the_team(
    request: KnowledgeRequest,
    unknown: str,
    here: Callable[["Library"], list[T]],
    there: Callable[[TeamClient], list[T]],
) -> list[T]:
    """The results of both in turns. A name need be known to only one of them."""
    team = TeamClient.of(request.snapshot.settings)
    catalog = request.catalog
    asked = [in_background(lambda: here(library) if (library := catalog.existing()) else None)]
    asked += [in_background(lambda: there(team))] if team else []
    results = []
    for answer in asked:
        try:
            results += [found] if (found := answer.result()) is not None else []
        except IflyError as error:
            is_absent = isinstance(error, TeamError) and error.status == 404
            if not (is_absent or isinstance(error, NotFound)):
                request.notices.append(str(error))
    if unknown and not results:
        raise IflyError(unknown)
    return _in_turns(results)


def _with_definitions(
    request: KnowledgeRequest, search: Callable[[str, int], list[Hit]]
) -> list[Hit]:
    """The hits for the question, in turns with the definition of each name."""
    hits = _strong(search(request.words, _MOST))
    defined = definitions_of(request.names, search)
    return list({hit.id: hit for hit in _in_turns([defined, hits])}.values())


def definitions_of(names: Sequence[str], search: Callable[[str, int], list[Hit]]) -> list[Hit]:
    return [
        hit
        for name in names
        for hit in search(name, 1)
        if hit.symbol.rpartition(".")[2] == name.replace("::", ".").rpartition(".")[2]
    ]


Scored = TypeVar("Scored", Hit, DocumentHit)


def _strong(found: list[Scored]) -> list[Scored]:
    return [one for one in found if one.score >= _WEAKEST * found[0].score]


def _in_turns(lists: Iterable[list[T]]) -> list[T]:
    return [one for turn in zip_longest(*lists) for one in turn if one is not None]


def code_piece(source: str, hit: Hit, repository: str | None = None) -> Piece:
    header = f"{repository}/{hit.file_path}" if repository else hit.file_path
    return Piece(
        Item(source, hit.file_path, hit.uri, repository, start_row=1),
        Origin(canonical(hit.uri), "file", header, hit.language),
        hit.start_row,
        hit.code.split("\n"),
    )


def _passage(passage: DocumentHit) -> Piece:
    path, heading = passage.path, passage.heading
    has_rows = kind_of(path) == "text" and not is_web_url(path)  # others' are of our conversion
    uri = path if is_web_url(path) else Path(path).as_uri() if Path(path).is_absolute() else None
    item = Item(
        "docKnowledge",
        path,
        uri,
        passage.collection,
        heading=heading or None,
        page=passage.page,
        start_row=1 if has_rows else None,
    )
    origin = Origin(
        f"{passage.collection}\0{path}\0{passage.start_row}\0{passage.content[:40]}",
        "file",
        path,
        "text" if passage.page else "markdown",
        f"page {passage.page}" if passage.page else heading,
    )
    return Piece(item, origin, passage.start_row, passage.content.split("\n"))

"""What answers the question in this workspace."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

from ifly_ls.core.uris import canonical
from ifly_ls.knowledge.answers.passages import Passage
from ifly_ls.knowledge.answers.pool import Pool
from ifly_ls.knowledge.pieces import Origin, Piece
from ifly_ls.knowledge.question_kinds import is_general
from ifly_ls.knowledge.records import Item
from ifly_ls.knowledge.relevance import WELL, coverage, value_of
from ifly_ls.knowledge.request import KnowledgeRequest
from ifly_ls.knowledge.sources.searches import code_piece, definitions_of
from ifly_ls.search import engine
from ifly_ls.search.filters import Filters
from ifly_ls.search.hits import Hit
from ifly_ls.search.query import parse_query

_MOST, _MOST_BESIDE = 60, 8  # passages; beside a source that suits the question better
_UNLIKELY = 0.15  # the chance below which that source was probably chosen by mistake
_WEAKEST = 0.01  # of the best passage's chance: below it one is noise
_FITTING = 25  # passages
_LEAST_CLOSENESS, _SURE = 0.25, 0.73  # few answered training questions lie below either
_HEADER = 70  # characters, about, of a piece's path and fences
_TO_A_HIT = 3  # passages, for a value like that of another source's hit


def local_repo(request: KnowledgeRequest, _: str) -> list[Piece]:
    if request.hits_come_second and request.selection:
        return definitions(request, "localRepo", request.names)[: _MOST_BESIDE // 2]
    if not request.hits_come_second or request.intent.other < _UNLIKELY:
        return in_workspace(request, "localRepo", request.view.sources)
    if is_general(request.plain_question):
        return []
    pieces = in_workspace(request, "localRepo", request.view.sources)
    return list(compress(pieces, (s >= WELL for s in _shares(request, pieces))))[:_MOST_BESIDE]


def definitions(request: KnowledgeRequest, source: str, names: Sequence[str]) -> list[Piece]:
    search = partial(_hits, request, request.view.sources, None)
    return [code_piece(source, hit) for hit in definitions_of(names, search)]


def in_workspace(
    request: KnowledgeRequest,
    source: str,
    indexes: Sequence[engine.SearchSource],
    filters: Filters | None = None,
) -> list[Piece]:
    """The definition of each name in the question, then the passages worth their room."""
    if not indexes:
        return []
    hits = definitions_of(request.names, partial(_hits, request, indexes, filters))
    ranked = (pool := Pool(request, indexes, filters)).ranked()
    kept = [(p, c) for p, c in ranked if c >= _WEAKEST * ranked[0][1] or pool.is_named(p)]
    kept.sort(key=lambda each: -each[1] / (len(each[0].text) + _HEADER))
    pieces = [code_piece(source, hit) for hit in hits]
    pieces += [_piece(source, passage) for passage, _ in kept[:_MOST]]
    best = max(_shares(request, pieces), default=0)
    closeness = pool.closeness()
    match = best if closeness is None or hits else float(_is_sure(request, ranked, closeness))
    return [
        replace(piece, value=value_of(best, rank / _TO_A_HIT), match=match)
        for rank, piece in enumerate(pieces)
    ]


def _shares(request: KnowledgeRequest, pieces: Sequence[Piece]) -> list[float]:
    return coverage(request.topic_query, [f"{p.origin.header} {p.text}" for p in pieces])


def _is_sure(
    request: KnowledgeRequest, ranked: list[tuple[Passage, float]], closeness: float
) -> bool:
    """Something is about the question, and the chances are not spread over more than fits."""
    held = sum(chance for _, chance in ranked[:_FITTING])
    held **= 1 + request.intent.flow  # a flow needs two passages at the least
    return closeness >= _LEAST_CLOSENESS and held + closeness / 2 >= _SURE


def _hits(
    request: KnowledgeRequest,
    indexes: Sequence[engine.SearchSource],
    filters: Filters | None,
    text: str,
    most: int,
) -> list[Hit]:
    return [
        m.hit() for m in engine.search(indexes, parse_query(text, request.model), filters, most)
    ]


def _piece(source: str, passage: Passage) -> Piece:
    language = passage.source.index.file(passage.file).language
    item = Item(source, passage.path, passage.uri, start_row=1)
    origin = Origin(canonical(passage.uri), "file", passage.path, language)
    return Piece(item, origin, passage.rows.start + 1, passage.lines)

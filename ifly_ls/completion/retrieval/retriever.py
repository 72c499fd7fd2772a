"""Finds the lines and definitions that the code at a cursor is likely to need."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ifly_ls.completion.context.cursor import CursorContext
from ifly_ls.completion.retrieval import chunks, symbols
from ifly_ls.completion.retrieval.chunks import Chunk, SimilarCodeCache
from ifly_ls.completion.retrieval.lines import LineSearch, ScoredLines
from ifly_ls.index.arrays import Tally
from ifly_ls.index.reader import IndexReader
from ifly_ls.team.push import without_copies
from ifly_ls.team.similar import Excerpt, SimilarCode
from ifly_ls.workspace.document import Document
from ifly_ls.workspace.view import WorkspaceView

_SHORTEST_QUERY = 20  # non-blank characters
_SCRIPT_SECONDS = 3.0  # a script has no later keystroke for the team's answer to join
_LOOKED_UP = ("token_name", "symbol_name", "symbol_owner", "symbol_words", "symbol_folded")


@dataclass(frozen=True)
class RetrievalResult:
    cursor: CursorContext
    lines: ScoredLines
    chunk_scores: Tally  # per line of the similar chunks
    team: list[Excerpt]
    has_query: bool  # there is enough code at the cursor for anything to be like it
    cached: bool

    @cached_property
    def symbols(self) -> symbols.ScoredSymbols:
        return symbols.find(self.cursor, self.lines, self.chunk_scores)


class Retriever:
    def __init__(self) -> None:
        self._similar, self._team = SimilarCodeCache(), SimilarCode()
        self._last: LineSearch | None = None

    def retrieve(
        self, view: WorkspaceView, document: Document, cursor: CursorContext
    ) -> RetrievalResult:
        has_query = len("".join(cursor.query.split())) >= _SHORTEST_QUERY
        found, cached = self._chunks(view, document, cursor) if has_query else ([], False)
        last = self._last
        if not (last and last.around is cursor.line and last.chunks == found):
            last = self._last = LineSearch(cursor.line, found)
        asks_team = has_query and view.snapshot.settings.team.similar_code
        team = self._from_team(view, document, cursor.query) if asks_team else []
        lines = last.at(cursor)
        return RetrievalResult(cursor, lines, last.chunk_scores, team, has_query, cached)

    def clear(self) -> None:
        self._last = None

    def _chunks(
        self, view: WorkspaceView, document: Document, cursor: CursorContext
    ) -> tuple[list[tuple[int, Chunk]], bool]:
        # What was found in half an index is not worth keeping.
        may_cache, index = view.snapshot.ready and not view.batch, cursor.file.index
        held = self._similar.get(document.uri, cursor.query) if may_cache else None
        if held is not None and len(located := chunks.locate(index, held)) == len(held):
            return located, True
        found = chunks.find(cursor, view.snapshot.model)
        if may_cache:
            self._similar.put(document.uri, cursor.query, found)
        return chunks.locate(index, found), False

    def _from_team(self, view: WorkspaceView, document: Document, query: str) -> list[Excerpt]:
        """The best first."""
        snapshot = view.snapshot
        if snapshot.is_withheld(document):
            return []
        folder, _ = snapshot.place(document)
        others = without_copies([(folder.repository, folder.root)] if folder else [])
        wait = _SCRIPT_SECONDS if view.batch or document.uri not in snapshot.opened else 0
        similar = SimilarCode() if view.batch else self._team
        hits, notice = similar.lookup(snapshot.settings, query, document.language, others, wait)
        if notice:
            view.notice(notice)
        return hits


def warm_up(index: IndexReader) -> None:
    """Make the look-up tables that would hold up the first prompt."""
    for column in _LOOKED_UP:
        index.count(column, np.zeros(0, np.uint32))

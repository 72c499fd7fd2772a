"""KnowledgeExpress: collect from every source at once, then share out the prompt's room."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent import futures
from dataclasses import dataclass, replace
from functools import partial

from ifly_ls.core.background import in_background
from ifly_ls.core.errors import Cancelled, IflyError
from ifly_ls.knowledge.packer import ContextPacker
from ifly_ls.knowledge.pieces import Piece
from ifly_ls.knowledge.records import Knowledge
from ifly_ls.knowledge.relevance import answers_well
from ifly_ls.knowledge.request import KnowledgeRequest
from ifly_ls.knowledge.source_spec import SourceSpec
from ifly_ls.knowledge.sources import (
    changes,
    database,
    files,
    history,
    overview,
    searches,
    web,
    workspace,
)
from ifly_ls.knowledge.templates import WORDINGS, knowledge_base, listed
from ifly_ls.net.urls import redacted
from ifly_ls.privacy.credentials import hide

SOURCE_SECONDS = 20.0
_NO_ANSWER = "Nothing that was found answers the question well; try other words, or name a source."
_FROM_ELSEWHERE = ("database", "webSearch")
_COLLECTORS: dict[str, Callable[[KnowledgeRequest, str], list[Piece]]] = {
    "selection": files.selection,
    "currentOpenFile": files.current_open_file,
    "openFileList": files.open_file_list,
    "file": files.file,
    "database": database.database,
    "webDoc": web.web_doc,
    "gitDiff": changes.git_diff,
    "gitHistory": history.git_history,
    "overview": overview.overview,
    "docKnowledge": searches.doc_knowledge,
    "codeKnowledge": searches.code_knowledge,
    "localRepo": workspace.local_repo,
    "webSearch": web.web_search,
}


@dataclass(frozen=True)
class Collected:
    request: KnowledgeRequest
    sources: list[list[Piece]]
    notices: list[str]

    def within(self, limit: int) -> Knowledge:
        wording = WORDINGS[self.request.snapshot.settings.context.template]
        room = ContextPacker(limit, wording).fill(self.sources)
        notices = list(self.notices)
        if paths := list(room.cut_short):
            notices.append(f"Only the best parts of {listed(paths)} fit into {limit:,} characters.")
        return Knowledge(
            knowledge_base(room.text, self.request.question, wording), room.items, notices
        )


def collect(
    request: KnowledgeRequest, wanted: Sequence[SourceSpec], cancelled: threading.Event
) -> Collected:
    """Text that two sources have goes to the one that names it more closely."""
    order = list(_COLLECTORS)
    started = {
        source: in_background(partial(_COLLECTORS[source.kind], request, source.detail))
        for source in sorted(dict.fromkeys(wanted), key=lambda source: order.index(source.kind))
    }
    deadline = time.monotonic() + SOURCE_SECONDS
    while futures.wait(started.values(), 0.05).not_done and time.monotonic() < deadline:
        if cancelled.is_set():
            raise Cancelled

    sources, faults = [], []
    for source, future in started.items():
        if not future.done():
            faults.append(f"{source.label} was left out: it took more than {SOURCE_SECONDS:g} s.")
        elif error := future.exception():
            if not isinstance(error, IflyError | OSError):
                logging.getLogger(__name__).error("%s failed", source.kind, exc_info=error)
            faults.append(f"{source.label} was left out: {redacted(str(error)).rstrip('.')}.")
        else:
            sources.append([request.with_folder(_hidden(piece)) for piece in future.result()])
    pieces = [piece for source in sources for piece in source]
    if (pieces or (sources and not faults)) and not answers_well(request, pieces):
        faults.append(_NO_ANSWER)
    return Collected(request, sources, faults + sorted(set(request.notices)))


def _hidden(piece: Piece) -> Piece:
    """The other sources hide whole texts, and a second look at a part could disagree with that."""
    if piece.item.source not in _FROM_ELSEWHERE:
        return piece
    return replace(piece, lines=hide(piece.text, piece.item.path).split("\n"))

"""One question, with all that its sources may need to know about it."""

import os
import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from msgspec import structs

from ifly_ls.catalog.local import LocalCatalog
from ifly_ls.core.errors import IflyError
from ifly_ls.core.positions import Range, text_in
from ifly_ls.embedding.model import EmbeddingModel
from ifly_ls.knowledge.answers.intent import Intent, intent_of
from ifly_ls.knowledge.pieces import Piece
from ifly_ls.knowledge.question_kinds import topic_of
from ifly_ls.search.deep import Reranker
from ifly_ls.search.query import Query, parse_query
from ifly_ls.workspace.document import Document
from ifly_ls.workspace.folder import FolderState
from ifly_ls.workspace.loading import Loading
from ifly_ls.workspace.snapshot import Snapshot
from ifly_ls.workspace.view import WorkspaceView

_RERANKER_SECONDS = 5
_MOST_NAMES = 6
_LONGEST_SEARCH = 2000
_NAME = re.compile(r"[A-Za-z_$][\w$]*(?:(?:\.|::)[A-Za-z_$][\w$]*)*", re.ASCII)
_LIKE_CODE = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|_|\w\w\.\w\w|::")


@dataclass(frozen=True)
class KnowledgeRequest:
    question: str
    limit: int  # characters of collected text
    view: WorkspaceView
    catalog: LocalCatalog
    model: EmbeddingModel | None
    document: Document | None = None
    span: Range | None = None
    hits_come_second: bool = False  # another source suits the question better than a search
    load_reranker: Callable[[], Loading[Reranker]] | None = None
    notices: list[str] = field(default_factory=list)

    @property
    def snapshot(self) -> Snapshot:
        return self.view.snapshot

    @cached_property
    def reranker(self) -> Reranker | None:
        """Who has turned the embedding model off wants no other model either."""
        if not (self.model and self.load_reranker):
            return None
        loading = self.load_reranker()
        if not loading.done.wait(loading.started + _RERANKER_SECONDS - time.monotonic()):
            self.notices.append("The reranker is still being downloaded, so words alone chose.")
        elif loading.fault:
            self.notices.append(f"Words alone chose, without the reranker: {loading.fault}.")
        return loading.value

    @cached_property
    def selection(self) -> str:
        """Empty in a secret or ignored file, since names from it would go out with searches."""
        if not (self.document and self.span) or self.snapshot.is_withheld(self.document):
            return ""
        start, end, shared = self.span.start.line, self.span.end.line, self.document.shared
        if shared.lines[start : end + 1] != self.document.lines[start : end + 1]:
            return "\n".join(shared.lines[start : end + 1])  # a part of a row could be the value
        return text_in(shared.lines, self.span)

    @cached_property
    def names(self) -> list[str]:
        """What looks like a name in the question, then the selection's most used ones."""
        used = Counter(name.rpartition(".")[2] for name in _names(self.selection[:20_000]))
        found = [*_names(self.question[:_LONGEST_SEARCH]), *(n for n, _ in used.most_common())]
        return list(dict.fromkeys(found))[:_MOST_NAMES]

    @cached_property
    def words(self) -> str:
        """What to search with: "explain this" means little without the selection's names."""
        extra = [name for name in self.names if name not in self.question]
        return " ".join([self.question[:_LONGEST_SEARCH], *extra])

    @cached_property
    def query(self) -> Query:
        return parse_query(self.words, self.model)

    @cached_property
    def sentence(self) -> str:
        """For the reranker, which reads English and does not know how common a word is here."""
        return plain_question(self.query.english, self.snapshot, "it")

    @cached_property
    def plain_question(self) -> str:
        """For telling its kind."""
        return plain_question(self.question, self.snapshot)

    @cached_property
    def intent(self) -> Intent:
        return intent_of(self.plain_question)

    @cached_property
    def topic(self) -> str:
        """What the question is about; empty for one like "what changed lately?"."""
        return topic_of(self.plain_question)

    @cached_property
    def topic_query(self) -> Query:
        return parse_query(self.topic, self.model) if self.topic else self.query

    def from_folders(
        self, source: str, collect: Callable[[FolderState], list[Piece]], every: bool = False
    ) -> list[Piece]:
        """From `every` workspace folder, or only that of the request's document if it has one."""
        own = self.snapshot.place(self.document)[0] if self.document and not every else None
        folders, found = [own] if own else self.snapshot.folders, []
        if not folders:
            raise IflyError("no folder is open.")
        for folder in folders:
            try:
                if fault := folder.tree.exclusions.fault:
                    raise IflyError(fault)
                found += [self.with_folder(piece, folder) for piece in collect(folder)]
            except IflyError as error:
                if len(folders) == 1:
                    raise
                self.notices.append(f"{source} of {folder.repository.name} was left out: {error}")
        return found

    def with_folder(self, piece: Piece, folder: FolderState | None = None) -> Piece:
        """With several folders, a path alone does not say where a piece is from."""
        item, origin = piece.item, piece.origin
        holder, path = self.snapshot.place_of(item.uri or "")
        folder = holder if holder and path == item.path else folder
        if not folder or item.collection or len(self.snapshot.folders) < 2:
            return piece
        name = folder.repository.name
        header = f"{name}{'/' if origin.header == item.path else ': '}{origin.header}"
        item = structs.replace(item, collection=name)
        return replace(piece, item=item, origin=replace(origin, header=header))

    def locate(self, path: str) -> Path:
        """A relative path counts from the first workspace folder that has it."""
        roots = [folder.root for folder in self.snapshot.folders] or [Path.cwd()]
        places = [Path(os.path.normpath(root / os.path.expanduser(path))) for root in roots]  # noqa: PTH111
        return next(filter(os.path.lexists, places), places[0])


def plain_question(question: str, snapshot: Snapshot, instead: str = "this project") -> str:
    """Without the project's name, which says nothing about where in it the answer is."""
    for name in filter(None, (folder.repository.name for folder in snapshot.folders)):
        named = rf"(?<![\w./-]){re.escape(name)}(?![\w/-]|\.\w|::)"
        question = re.sub(named, instead, question, flags=re.ASCII | re.IGNORECASE)
    return question


def _names(text: str) -> list[str]:
    names = []
    for found in _NAME.finditer(text):
        name, (start, end) = found[0], found.span()
        before, after = text[max(start - 2, 0) : start], text[end : end + 1]
        is_proper = name[0].isupper() and name[1:].islower() and before.strip() not in ("", ".")
        if len(name) > 2 and (_LIKE_CODE.search(name) or after in ("(", "`") or is_proper):
            names.append(name)
    return names

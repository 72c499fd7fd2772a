"""Grey text for a cursor, token by token."""

import threading

from ifly_ls.completion.context.file import FileContext
from ifly_ls.completion.local import decoding, ranker
from ifly_ls.completion.local.deletions import Deletions
from ifly_ls.completion.local.lines import Lines
from ifly_ls.completion.local.step import Line, Step
from ifly_ls.completion.local.tokens import LONGEST_LINE, Nesting, tokenize
from ifly_ls.completion.request import CompletionRequest
from ifly_ls.core.text import indentation
from ifly_ls.privacy.credentials import hide, holds_hidden
from ifly_ls.workspace.snapshot import Snapshot


class LocalSuggester:
    def __init__(self) -> None:
        self.deletions = Deletions()
        self._lines = Lines()
        self._lock = threading.Lock()  # a line's memory is filled as its steps are taken

    def suggest(
        self,
        request: CompletionRequest,
        file: FileContext,
        snapshot: Snapshot,
        predict: decoding.Predict = decoding.from_repository,
    ) -> str:
        head, tail = request.text.head, request.text.tail[:LONGEST_LINE]
        shared = request.document.shared.lines[request.position.line]
        if len(head) > LONGEST_LINE or holds_hidden(shared):
            return ""
        with self._lock:
            line = self._line(request, file, snapshot)
            confidence = request.settings.completion.min_confidence
            text = decoding.suggestion(line, head, tail, predict, confidence)
        return "" if text and _spells_credential(line, head + text) else text

    def prepare(self, request: CompletionRequest, file: FileContext, snapshot: Snapshot) -> None:
        """Take a first step, which makes all that later ones in this file look up."""
        with self._lock:
            ranker.likeliest(Step(self._line(request, file, snapshot), (), ""))

    def release_index(self) -> None:
        self._lines.release_index()

    def _line(self, request: CompletionRequest, file: FileContext, snapshot: Snapshot) -> Line:
        lines, indent = self._lines if request.is_live else Lines(), indentation(request.text.head)
        line = lines.at(file, snapshot, request.document, request.position.line, indent)
        deleted = self.deletions.at(request, snapshot)
        return line if deleted == line.deleted else lines.with_deleted(deleted)


def _spells_credential(line: Line, text: str) -> bool:
    """No source has one, but tokens from several places can add up to one."""
    closed = text + Nesting.after(tokenize([text.rpartition("\n")[2]])).quote
    above = "".join(line.above[:1])  # a value may stand below its name
    return holds_hidden(hide(f"{above}\n{closed}", line.file.parse.file.path))

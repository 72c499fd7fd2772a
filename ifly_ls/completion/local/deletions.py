"""What the person has just deleted on the cursor's line, which they do not want back."""

from rapidfuzz.distance import Prefix

from ifly_ls.completion.local.step import Deleted
from ifly_ls.completion.request import CompletionRequest
from ifly_ls.workspace.snapshot import Snapshot


class Deletions:
    """The history of edits merges keys, so what was typed and then deleted is kept here."""

    def __init__(self) -> None:
        self._last: CompletionRequest | None = None
        self._deleted = Deleted()

    def follow(self, request: CompletionRequest, snapshot: Snapshot) -> None:
        """After each keystroke."""
        last, self._last = self._last, request
        if not (last and last.is_on_line_of(request)):
            self._deleted = _from_history(request, snapshot)  # the first key may delete too
            return
        before, now = _line(last), _line(request)
        if len(now) < len(before):
            is_going_on = self._deleted.text.startswith(
                before[: Prefix.similarity(before, now) + 1]
            )
            self._deleted = _shortened(self._deleted.text if is_going_on else before, now)

    def at(self, request: CompletionRequest, snapshot: Snapshot) -> Deleted:
        if self._deleted.text and self._last and self._last.is_on_line_of(request):
            return self._deleted
        return _from_history(request, snapshot)


def _from_history(request: CompletionRequest, snapshot: Snapshot) -> Deleted:
    for edit in snapshot.edits[-1:]:
        is_here = (edit.uri, edit.line) == (request.document.uri, request.position.line)
        if is_here and len(edit.before) == 1:
            return _shortened(edit.before[0].strip(), _line(request))
    return Deleted()


def _line(request: CompletionRequest) -> str:
    return request.document.lines[request.position.line].strip()


def _shortened(before: str, now: str) -> Deleted:
    kept = Prefix.similarity(before, now)
    return Deleted(before, kept) if len(now) < len(before) else Deleted()

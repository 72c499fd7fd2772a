"""The offers that the person has dismissed."""

from collections import Counter, deque
from collections.abc import Callable
from typing import NamedTuple

from ifly_ls.completion.next_edit.changes import TOKEN
from ifly_ls.completion.next_edit.offer import Offer
from ifly_ls.workspace.document import Document

_REMEMBERED = 500
_ENOUGH = 2  # dismissals of one change, on any lines of a folder, after which it is not offered


class _Refusal(NamedTuple):
    uri: str
    line: str
    rows: tuple[int, int]  # from the start and from the end: an edit elsewhere moves only one
    change: frozenset[str]


class Refusals:
    def __init__(self) -> None:
        self._all: deque[_Refusal] = deque(maxlen=_REMEMBERED)

    def __bool__(self) -> bool:
        return bool(self._all)

    def add(self, document: Document, offer: Offer) -> None:
        rows = offer.row, len(document.lines) - offer.row
        refusal = _Refusal(document.uri, offer.line.strip(), rows, _change(offer))
        if refusal not in self._all:
            self._all.append(refusal)

    def covers(self, document: Document, offer: Offer, in_folder: Callable[[str], bool]) -> bool:
        uri, lines, row, change = document.uri, document.lines, offer.row, _change(offer)
        same = [refusal for refusal in list(self._all) if refusal.change == change]
        if sum(in_folder(refusal.uri) for refusal in same) >= _ENOUGH:
            return True
        for refusal in same:
            if refusal.uri == uri and "\n" in offer.text:  # an import, wherever it would now go
                return True
            if refusal.uri == uri:
                twins = [r for r, line in enumerate(lines) if line.strip() == refusal.line]
                places = refusal.rows[0], len(lines) - refusal.rows[1]
                twins = twins or list(range(len(lines)))  # the line has been edited since
                if any(row == min(twins, key=lambda r: abs(r - place)) for place in places):
                    return True
        return False


def _change(offer: Offer) -> frozenset[str]:
    """The tokens that go and come."""
    old, new = (Counter(map(str.strip, TOKEN.findall(text))) for text in (offer.line, offer.text))
    del old[""], new[""]
    return frozenset({*(f"-{token}" for token in old - new), *(f"+{token}" for token in new - old)})

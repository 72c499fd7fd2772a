"""The next edit for a cursor in a workspace: four kinds of offer, and what none of them may do."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from ifly_ls.completion.next_edit import imports, parameters, renames, replacements
from ifly_ls.completion.next_edit.changes import Change
from ifly_ls.completion.next_edit.folder import Folder
from ifly_ls.completion.next_edit.offer import IsRefused, Offer
from ifly_ls.completion.next_edit.refusals import Refusals
from ifly_ls.privacy.credentials import holds_hidden
from ifly_ls.syntax.reading import read
from ifly_ls.workspace.document import Document
from ifly_ls.workspace.edits import EditHistory
from ifly_ls.workspace.view import WorkspaceView

MAX_OFFERS = 8
_MAX_AGE = 150  # edited lines after which an edit teaches nothing


class NextEdit(NamedTuple):
    document: Document
    offer: Offer  # its row counts in that document


def predict(
    view: WorkspaceView, document: Document, row: int, refusals: Refusals, check: Callable[[], None]
) -> list[NextEdit]:
    """`check` raises an error once the request is cancelled."""
    folder, history = Folder(view, document), view.snapshot.history
    cursor = row + folder.first_row(document.uri, folder.path)
    changes = _changes(history, folder)
    if not changes or not folder.file(folder.path).lines:
        return []

    def located(offer: Offer) -> NextEdit | None:
        found = folder.document_at(offer.path, offer.row)
        return found and NextEdit(found[0], offer._replace(row=found[1]))

    def is_refused(offer: Offer) -> bool:
        if not (edit := located(offer)):
            return False
        return _was_undone(edit, history) or refusals.covers(*edit, folder.has)

    def wanted(offers: Sequence[Offer]) -> Iterator[tuple[Offer, NextEdit]]:
        for offer in offers:
            if (edit := located(offer)) and _can_be_made(edit) and not is_refused(offer):
                yield offer, edit

    any_refused = refusals or history.undone
    found = _offers(changes, folder, cursor, is_refused if any_refused else None, check)
    edits = dict(islice(wanted(found), MAX_OFFERS))
    sound = []
    for _, offers in groupby(edits, key=lambda offer: offer.path):
        check()
        sound += _without_syntax_errors(list(offers), folder)
    return [edits[offer] for offer in sound]


def _changes(history: EditHistory, folder: Folder) -> list[Change]:
    """Newest first. A commit ends a task, and a file closed unsaved has lost its edits."""
    recent = [edit for edit in history.shown[-_MAX_AGE:] if not edit.is_committed]
    paths = {uri: folder.path_of(uri) for uri in {edit.uri for edit in recent}}
    changes: list[Change] = []
    for edit in reversed(recent):
        if path := paths[edit.uri]:
            change = Change.of(edit, path, folder.first_row(edit.uri, path), age=len(changes))
            lines = folder.file(path).lines
            if change.row < len(lines) and change.after in ("", lines[change.row]):
                changes.append(change)
    return changes


def _offers(
    changes: list[Change],
    folder: Folder,
    cursor: int,
    is_refused: IsRefused | None,
    check: Callable[[], None],
) -> list[Offer]:
    """One for each line: of several, the last that is found."""
    renamed = renames.find(changes, folder, check)
    # A rename leads to its definition's uses and to nothing else, so it teaches no replacement.
    explained = {change for rename in renamed for change in rename.changes}
    others = [change for change in changes if change not in explained]
    found = [
        *imports.offers(others, folder),
        *parameters.offers(changes, folder, check),
        *replacements.offers(others, folder, cursor, is_refused),
        *(offer for rename in reversed(renamed) for offer in rename.offers),
    ]
    by_line = {(offer.path, offer.row): offer for offer in found}
    return sorted(by_line.values(), key=lambda offer: offer.order(folder.path, cursor))


def _without_syntax_errors(offers: list[Offer], folder: Folder) -> list[Offer]:
    """Of one file. They are tried together first, which mostly spares a parse for each."""
    file = folder.file(offers[0].path)
    texts = {offer.row: offer.text for offer in offers}
    changed = "\n".join(texts.get(row, line) for row, line in enumerate(file.lines))
    before, after = read(file.text, file.table.id), read(changed, file.table.id)
    if after.errors <= before.errors:
        return offers
    each = (_without_syntax_errors([offer], folder) for offer in offers if len(offers) > 1)
    return [offer for sound in each for offer in sound]


def _can_be_made(edit: NextEdit) -> bool:
    document, offer = edit
    is_current = document.lines[offer.row : offer.row + 1] == [offer.line]
    return is_current and not holds_hidden(offer.text)


def _was_undone(edit: NextEdit, history: EditHistory) -> bool:
    line = edit.offer.line
    written = set(edit.offer.text.split("\n")) - {line, ""}
    undone = (each for each in history.undone if each.uri == edit.document.uri)
    return any(each.after in written and each.before in (line, None) for each in undone)

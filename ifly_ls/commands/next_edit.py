"""The change that the person is likely to make next, and their refusal of it."""

from ifly_ls.commands.table import Call, command
from ifly_ls.completion.next_edit.offer import Offer
from ifly_ls.core.errors import Cancelled
from ifly_ls.core.positions import Position, Range
from ifly_ls.core.records import Record
from ifly_ls.core.text import with_lf
from ifly_ls.workspace.document import Document


class NextEditArguments(Record, frozen=True):
    uri: str
    position: Position


class Edit(Record, frozen=True):
    uri: str
    range: Range  # within one line
    new_text: str
    file_path: str = ""
    line_text: str | None = None  # an editor applies the edit only while the line reads so
    is_import: bool = False  # a detour, after which the cursor belongs where it was


class NextEdits(Record, frozen=True):
    edits: list[Edit]
    notices: list[str]


class DismissArguments(Record, frozen=True):
    edit: Edit


class Dismissed(Record, frozen=True):
    pass


@command("ifly.nextEdit", NextEditArguments)
def next_edit(call: Call, arguments: NextEditArguments) -> NextEdits:
    """The changes that follow from the recent edits, best first."""
    document = call.view.document(arguments.uri)
    position = call.encoding.from_client(document.lines, arguments.position)
    settings = call.snapshot.settings_for(document).completion
    if not settings.next_edit:
        return NextEdits([], ["The next edit is off: see completion.nextEdit."])
    if reason := call.session.completer.why_unwanted(settings, document.language, False):
        return NextEdits([], [reason])
    from ifly_ls.completion.next_edit.predictor import predict  # late, since it loads numpy

    def check() -> None:
        if call.cancelled.is_set():
            raise Cancelled

    found = predict(call.view, document, position.line, call.session.refused_edits, check)
    return NextEdits([_edit(call, *each) for each in found], call.view.notices)


@command("ifly.dismissEdit", DismissArguments)
def dismiss_edit(call: Call, arguments: DismissArguments) -> Dismissed:
    """Do not offer this edit again."""
    edit = arguments.edit
    document, row = call.view.document(edit.uri), edit.range.start.line
    line = edit.line_text
    if line is None:
        line = document.lines[call.encoding.from_client(document.lines, edit.range.start).line]
    start, end = (
        call.encoding.column(line, at.character) for at in (edit.range.start, edit.range.end)
    )
    text = line[:start] + with_lf(edit.new_text) + line[end:]
    call.session.refused_edits.add(document, Offer(edit.file_path, row, line, text))
    return Dismissed()


def _edit(call: Call, document: Document, offer: Offer) -> Edit:
    head, tail = offer.unchanged_ends
    span = Range(Position(offer.row, head), Position(offer.row, len(offer.line) - tail))
    text = offer.text[head : len(offer.text) - tail].replace("\n", document.newline)
    span = call.encoding.range_to_client(document.lines, span)
    return Edit(document.uri, span, text, offer.path, offer.line, offer.is_import)

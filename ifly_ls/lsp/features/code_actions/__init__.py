"""Similar code for a selection; and for editors without a plugin of ours, all the rest.

Each module has the actions of one subject, and `offers` to say which of them suit a place.
"""

from contextlib import suppress
from functools import partial

from lsprotocol import types

from ifly_ls.commands.table import Call
from ifly_ls.completion.request import TriggerKind
from ifly_ls.core.errors import InputError
from ifly_ls.core.positions import Position, Range
from ifly_ls.lsp.editor import completion_request, is_our_plugin
from ifly_ls.lsp.features.code_actions import hits, index, next_edit, questions, search, suggestions
from ifly_ls.lsp.features.code_actions.action import ACTIONS, Place
from ifly_ls.lsp.server import Server

_SUBJECTS = (suggestions, next_edit, search, questions, index)  # in the order of the menu


def register(server: Server) -> None:
    for action in ACTIONS:
        server.command(action.command)(partial(action.execute, server))

    @server.request(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions())
    def list_actions(call: Call, params: types.CodeActionParams) -> list[types.CodeAction]:
        if params.range.start == params.range.end:
            _cursor_arrived(call, params)
        ends = (Position(at.line, at.character) for at in (params.range.start, params.range.end))
        place, only = Place(params.text_document.uri, Range(*ends)), params.context.only
        return [
            offer
            for offer in _offers(server, call, place)
            if not only or any(f"{offer.kind}.".startswith(f"{kind}.") for kind in only)
        ]


def _cursor_arrived(call: Call, params: types.CodeActionParams) -> None:
    """LSP has no word for that, but VS Code and others then ask for the actions."""
    with suppress(InputError):
        uri, at = params.text_document.uri, params.range.start
        request = completion_request(call, uri, at, TriggerKind.TYPING)
        if request.is_live:
            call.session.completer.read_ahead(call.view, request)


def _offers(server: Server, call: Call, place: Place) -> list[types.CodeAction]:
    if on_hit := hits.offers(server.pages, place):
        return on_hit
    similar = search.offers_for_selection(place)
    if is_our_plugin(server):
        return similar
    return similar + [offer for subject in _SUBJECTS for offer in subject.offers(call, place)]

"""Ghost text, and word of the model's activity and faults."""

from lsprotocol import types

from ifly_ls.commands.table import Call
from ifly_ls.completion.engine import request_at
from ifly_ls.completion.model.client import Activity
from ifly_ls.completion.request import TriggerKind
from ifly_ls.core.positions import Position
from ifly_ls.lsp.editor import completion_request, is_our_plugin, range_before
from ifly_ls.lsp.server import Server
from ifly_ls.workspace.document import Document
from ifly_ls.workspace.view import WorkspaceView


def register(server: Server) -> None:
    @server.request(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions())
    def suggest(
        call: Call, params: types.InlineCompletionParams
    ) -> list[types.InlineCompletionItem]:
        is_invoked = params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
        trigger = TriggerKind.INVOKED if is_invoked else TriggerKind.TYPING
        request = completion_request(call, params.text_document.uri, params.position, trigger)
        text = call.session.completer.suggest(call.view, request, call.cancelled).text
        typed = ""
        if selected := params.context.selected_completion_info:
            # Beside a menu, grey text must go on from its selected item, and cover the same range.
            line = request.text.head
            typed = line[call.encoding.column(line, selected.range.start.character) :]
            if typed + text == selected.text or not (typed + text).startswith(selected.text):
                return []
        # Both our editors put in the file's line ends themselves; Neovim would show a CR.
        text = text if is_our_plugin(server) else text.replace("\n", request.document.newline)
        span = range_before(call, request, len(typed))
        return [types.InlineCompletionItem(typed + text, range=span)] if text else []

    @server.on_edited
    def edited(document: Document, position: Position) -> None:
        session = server.session
        view = WorkspaceView(session.workspace, session.workspace.snapshot(), is_own=True)
        session.completer.edited(view, request_at(view, document, position, TriggerKind.TYPING))

    @server.on_started
    def listen() -> None:
        model = server.session.completer.model
        model.on_new_fault = server.announce
        if is_our_plugin(server):
            model.on_activity = show_activity

    def show_activity(activity: Activity) -> None:
        server.protocol.notify("ifly/activity", activity._asdict())

"""Following the text of open documents."""

import logging

from lsprotocol import types

from ifly_ls.core.positions import Position, Range
from ifly_ls.core.text import with_lf
from ifly_ls.core.uris import canonical
from ifly_ls.lsp.server import Server
from ifly_ls.workspace.document import Document


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        uri = canonical(item.uri)
        document = Document.of(uri, item.text, item.language_id, item.version)
        document = server.session.workspace.snapshot().placed(document)
        server.session.workspace.update(uri, document)
        for listener in server.open_listeners:
            listener(document)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        document = server.session.workspace.opened(canonical(params.text_document.uri))
        if document is None:
            logging.getLogger(__name__).warning("A change to a document that is not open.")
            return
        start, text = Position(0, 0), ""
        for change in params.content_changes:
            span, start, text = None, Position(0, 0), change.text
            if isinstance(change, types.TextDocumentContentChangePartial):
                ends = (change.range.start, change.range.end)
                span = Range(*(Position(at.line, at.character) for at in ends))
                start = document.clamped(min(span.start, span.end), server.encoding)
            document = document.edited(span, text, params.text_document.version, server.encoding)
        server.session.workspace.update(document.uri, document)
        *above, last = with_lf(text).split("\n")
        end = Position(start.line + len(above), len(last) + (0 if above else start.character))
        for listener in server.edit_listeners:
            listener(document, document.clamped(end))

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        if document := server.session.workspace.opened(canonical(params.text_document.uri)):
            server.session.workspace.saved(document)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        server.session.workspace.update(canonical(params.text_document.uri), None)

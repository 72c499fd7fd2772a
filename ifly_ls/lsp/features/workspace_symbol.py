"""Search through any editor's symbol picker."""

from lsprotocol import types

from ifly_ls.commands.search import SearchArguments, search
from ifly_ls.commands.table import Call
from ifly_ls.core.text import printable
from ifly_ls.lsp.server import Server
from ifly_ls.search.hits import Hit

_PAGE_SIZE = 50


def register(server: Server) -> None:
    @server.request(types.WORKSPACE_SYMBOL)
    def symbols(call: Call, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        if not params.query.strip() or not call.snapshot.settings.search.workspace_symbols:
            return []
        query = printable(params.query)
        page = search(call, SearchArguments(query, repo_ids=(".",), page_size=_PAGE_SIZE))
        return [_symbol(hit) for hit in page.content]


def _symbol(hit: Hit) -> types.SymbolInformation:
    start, end = (types.Position(at.line, at.character) for at in (hit.range.start, hit.range.end))
    return types.SymbolInformation(
        name=printable(hit.symbol or f"{hit.file_name}:{hit.start_row}"),
        kind=types.SymbolKind.Function if hit.symbol else types.SymbolKind.File,
        location=types.Location(hit.uri, types.Range(start, end)),
        container_name=printable(hit.file_path),
    )

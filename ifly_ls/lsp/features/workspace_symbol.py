"""Search through any editor's symbol picker."""

from lsprotocol import types

from ifly_ls.commands.search import SearchArguments, search
from ifly_ls.commands.table import Call
from ifly_ls.core.text import printable
from ifly_ls.lsp.server import Server
from ifly_ls.search.hits import Hit
from ifly_ls.syntax.outline import Kind

_PAGE_SIZE = 50
_KINDS = {
    Kind.NAMESPACE: types.SymbolKind.Namespace,
    Kind.CLASS: types.SymbolKind.Class,
    Kind.FUNCTION: types.SymbolKind.Function,
    Kind.FIELD: types.SymbolKind.Field,
    Kind.VARIABLE: types.SymbolKind.Variable,
    Kind.ALIAS: types.SymbolKind.Class,
    Kind.MACRO: types.SymbolKind.Constant,
}


def register(server: Server) -> None:
    @server.request(types.WORKSPACE_SYMBOL)
    def symbols(call: Call, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        if not params.query.strip() or not call.snapshot.settings.search.workspace_symbols:
            return []
        query = printable(params.query)
        page = search(call, SearchArguments(query, repo_ids=(".",), page_size=_PAGE_SIZE))
        return [_symbol(call, hit) for hit in page.content]


def _symbol(call: Call, hit: Hit) -> types.SymbolInformation:
    start, end = (types.Position(at.line, at.character) for at in (hit.range.start, hit.range.end))
    return types.SymbolInformation(
        name=printable(hit.symbol or f"{hit.file_name}:{hit.start_row}"),
        kind=_kind(call, hit),
        location=types.Location(hit.uri, types.Range(start, end)),
        container_name=printable(hit.file_path),
    )


def _kind(call: Call, hit: Hit) -> types.SymbolKind:
    """A hit has only its symbol's name, so the file's outline is asked."""
    namesakes = [
        symbol
        for source in call.view.sources
        if source.repository.id == hit.repo_id
        if (file := source.index.find(hit.file_path)) is not None
        for symbol in source.index.outline(file).symbols
        if hit.symbol == symbol.qualified_name
    ]
    if not namesakes:
        return types.SymbolKind.File
    symbol = min(namesakes, key=lambda each: abs(each.row - hit.range.start.line))
    is_method = symbol.kind is Kind.FUNCTION and symbol.owner
    return types.SymbolKind.Method if is_method else _KINDS[symbol.kind]

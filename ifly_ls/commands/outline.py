"""The structure of one file."""

from ifly_ls.commands.table import Call, command
from ifly_ls.core.positions import Position, Range
from ifly_ls.core.records import Record
from ifly_ls.index.reader import IndexedProject, IndexReader
from ifly_ls.syntax.imports import resolve
from ifly_ls.syntax.outline import Kind, Outline, Span
from ifly_ls.syntax.render import render

_PARSE_SECONDS, _FIRST_PARSE_SECONDS = 2.5, 8.0  # with and without a last outline to fall back on


class OutlineArguments(Record, frozen=True):
    uri: str


class ImportInfo(Record, frozen=True):
    module: str
    file_path: str | None


class ClassInfo(Record, frozen=True):
    name: str
    bases: tuple[str, ...]
    range: Range


class MethodInfo(Record, frozen=True):
    name: str
    signature: str
    range: Range
    body_range: Range | None


class FileOutline(Record, frozen=True):
    path: str
    lang: str
    namespace: str
    structure: str
    imports: list[ImportInfo]
    classes: list[ClassInfo]
    methods: list[MethodInfo]
    notices: list[str]


@command("ifly.outline", OutlineArguments)
def outline(call: Call, arguments: OutlineArguments) -> FileOutline:
    """A file's types, signatures and imports, without the bodies."""
    view = call.view
    document = view.document(arguments.uri)
    folder, path = view.snapshot.place(document)
    last = view.last_parse(document)
    parse = view.parse(document, _PARSE_SECONDS if last else _FIRST_PARSE_SECONDS) or last
    found = parse.outline if parse else Outline(document.language)
    lines = (parse.document if parse else document).lines
    project = IndexedProject(view.index(folder, parse) if folder else IndexReader())

    def located(span: Span) -> Range:
        return call.encoding.range_to_client(lines, Range(Position(*span[:2]), Position(*span[2:])))

    imports = dict.fromkeys(
        ImportInfo(dependency.module, next(iter(dependency.paths), None))
        for dependency in resolve(path, found, project)
        if not dependency.implicit
    )
    return FileOutline(
        path=path,
        lang=document.language,
        namespace=found.namespace,
        structure=render(found),
        imports=list(imports),
        classes=[
            ClassInfo(symbol.name, symbol.bases, located(symbol.span))
            for symbol in found.symbols
            if symbol.kind is Kind.CLASS
        ],
        methods=[
            MethodInfo(s.name, s.signature, located(s.span), s.body and located(s.body))
            for s in found.symbols
            if s.kind is Kind.FUNCTION
        ],
        notices=view.notices,
    )

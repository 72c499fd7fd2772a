"""The completion prompt for a cursor."""

from ifly_ls.commands.table import Call, command
from ifly_ls.completion.request import TriggerKind
from ifly_ls.core.positions import Position
from ifly_ls.core.records import Record
from ifly_ls.core.settings import Budget, Format


class ContextArguments(Record, frozen=True):
    uri: str
    position: Position
    budget: Budget | None = None
    format: Format | None = None


class Snippet(Record, frozen=True):
    file_path: str
    start_row: int
    end_row: int
    score: float
    text: str


class Context(Record, frozen=True):
    prompt: str
    template: str
    language: str
    prefix_code: str
    suffix_code: str
    structure: str
    imports: str
    similar_str: str
    snippets: list[Snippet]
    cached: bool
    ready: bool
    notices: list[str]


@command("ifly.context", ContextArguments)
def context(call: Call, arguments: ContextArguments) -> Context:
    """The prompt for a cursor: the code around it, the outlines it needs, and similar code."""
    from ifly_ls.completion.engine import request_at

    document = call.view.document(arguments.uri)
    position = call.encoding.from_client(document.lines, arguments.position)
    request = request_at(call.view, document, position, TriggerKind.COMMAND, arguments.budget)
    prompt, text = call.session.completer.prompt(call.view, request, arguments.format)
    return Context(
        prompt=text,
        template=prompt.template,
        language=prompt.language,
        prefix_code=prompt.prefix,
        suffix_code=prompt.suffix,
        structure=prompt.structure,
        imports=prompt.imports,
        similar_str=prompt.similar,
        snippets=[
            Snippet(
                e.path, e.first + 1, e.first + len(e.lines), round(e.score, 4), "\n".join(e.lines)
            )
            for e in prompt.excerpts
        ],
        cached=prompt.cached,
        ready=request.is_indexed,
        notices=call.view.notices,
    )

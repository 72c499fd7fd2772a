"""From a question to a prompt that carries the facts to answer it."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from ifly_ls.commands.table import Call, command
from ifly_ls.core.errors import InputError
from ifly_ls.core.positions import Range, text_in
from ifly_ls.core.records import Record
from ifly_ls.knowledge.records import Knowledge
from ifly_ls.knowledge.source_spec import (
    ADDED,
    LIMITS,
    OF_THE_PROJECT,
    WRITTEN,
    Assistant,
    SourceSpec,
)

if TYPE_CHECKING:
    from ifly_ls.knowledge.express import Collected

_ASSISTANTS = "iFlyDev adds this workspace, iFlyOps web search, iFlyDBA nothing"


class KnowledgeArguments(Record, frozen=True):
    question: Annotated[str, Meta(max_length=100_000)]
    assistant: Annotated[Assistant, Meta(description=_ASSISTANTS)] = "iFlyDev"
    sources: Annotated[tuple[str, ...], Meta(max_length=50, description=f"Any of {WRITTEN}")] = ()
    uri: str | None = None
    range: Range | None = None


@command("ifly.knowledge", KnowledgeArguments, bare="question")
def knowledge(call: Call, arguments: KnowledgeArguments) -> Knowledge:
    """Gather what answers a question: code, changes, history, documents, schemas and the web."""
    return gather(call, arguments).within(LIMITS[arguments.assistant])


def gather(call: Call, arguments: KnowledgeArguments) -> "Collected":
    from ifly_ls.knowledge.express import collect
    from ifly_ls.knowledge.question_kinds import sources_for
    from ifly_ls.knowledge.request import KnowledgeRequest, plain_question

    snapshot, question = call.snapshot, arguments.question.strip()
    if not question:
        raise InputError("question: it is empty.")
    wanted = [SourceSpec.parse(source) for source in arguments.sources]
    document = call.view.document(arguments.uri) if arguments.uri else None
    span = None
    if arguments.range:
        if not document:
            raise InputError("uri: a range needs the document that it is in.")
        span = call.encoding.range_from_client(document.lines, arguments.range)
        if text_in(document.lines, span).strip():
            wanted.append(SourceSpec("selection"))

    added = ADDED.get(arguments.assistant)
    limit = LIMITS[arguments.assistant]
    model = snapshot.model or call.session.embedder.model
    if added == "localRepo":
        named = {source.kind for source in wanted}
        kinds = sources_for(plain_question(question, snapshot), has_selection="selection" in named)
        wanted += [SourceSpec(kind) for kind in kinds if kind not in named]
    is_second = SourceSpec("localRepo") not in wanted and any(
        s.kind in OF_THE_PROJECT for s in wanted
    )
    request = KnowledgeRequest(
        *(question, limit, call.view, call.session.catalog, model, document, span, is_second),
        load_reranker=lambda: call.session.reranker,
    )
    if added == "localRepo" and not snapshot.ready and SourceSpec(added) not in wanted:
        request.notices.append("localRepo was left out: the index is still being built.")
    elif added:
        wanted.append(SourceSpec(added))
    if SourceSpec("localRepo") in wanted:
        request.notices.extend(snapshot.notices)
    return collect(request, wanted, call.cancelled)

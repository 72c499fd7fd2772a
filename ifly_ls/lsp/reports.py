"""Texts for a person to read, the same in every editor."""

from typing import Any

from ifly_ls.commands.knowledge import KnowledgeArguments
from ifly_ls.commands.table import Call, execute
from ifly_ls.completion.model import health
from ifly_ls.completion.model.model import uses_model
from ifly_ls.core.errors import InputError
from ifly_ls.core.records import Record, plain
from ifly_ls.knowledge.source_spec import SourceSpec
from ifly_ls.knowledge.templates import fenced

_NO_CHAT = (
    "No chat model is set, so here is the prompt, to paste into any chat. "
    "For an answer here, set chat.url and chat.model."
)


class Report(Record, frozen=True):
    text: str
    notices: list[str]

    @property
    def whole(self) -> str:
        return "\n\n".join([*self.notices, self.text])


def faults(call: Call) -> list[str]:
    return health.check(call.snapshot.settings)


def at_work(call: Call) -> str:
    return call.session.builtin.at_work(call.snapshot.settings.completion).text


def status(call: Call) -> Report:
    found = execute(call, "ifly.status")
    state, model = "Ready" if found["ready"] else "Indexing", found["model"]
    lines = [
        f"{state}: {found['files']:,} files, {found['chunks']:,} chunks",
        *([f"Embedding model: {model['name']}"] if model else []),  # else a notice says why
        f"Suggestions: {at_work(call)}",
        *faults(call),
        *found["notices"],
        *(f"Skipped {file['filePath']}: {file['reason']}" for file in found["skipped"]),
    ]
    return Report("\n".join(lines), [])


def prompt(call: Call, cursor: dict[str, Any]) -> Report:
    """In the format that the model is sent; without a model or a format, as the template has it."""
    settings = call.snapshot.settings.completion
    has_format = uses_model(settings) or settings.format != "auto"
    found = execute(call, "ifly.context", {"format": "auto" if has_format else None} | cursor)
    return Report(found["prompt"], found["notices"])


def answer(call: Call, asked: KnowledgeArguments) -> Report:
    """In Markdown. Without a chat model, what it would have been told."""
    words = asked.question.split(" ")
    named = [word[1:] for word in words if _names_source(word)]
    question = " ".join(word for word in words if not _names_source(word))
    if named and not question.strip():
        raise InputError(f"Add a question: @{named[0]} only says where to look for the answer.")
    argument = plain(asked) | {"question": question, "sources": [*asked.sources, *named]}
    if call.snapshot.settings.chat.url:
        return Report(execute(call, "ifly.ask", argument)["markdown"], [])
    found = execute(call, "ifly.knowledge", argument)
    return Report(fenced("", "text", found["prompt"]).lstrip(), [_NO_CHAT, *found["notices"]])


def _names_source(word: str) -> bool:
    """`@gitDiff:main` does; `@property` is part of the question."""
    try:
        return word.startswith("@") and bool(SourceSpec.parse(word[1:]))
    except InputError:
        return False

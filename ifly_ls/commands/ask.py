"""An answer from the chat endpoint, with its sources."""

import re

from ifly_ls.commands.knowledge import KnowledgeArguments, gather
from ifly_ls.commands.table import Call, command
from ifly_ls.core.records import Record
from ifly_ls.knowledge.records import Item
from ifly_ls.knowledge.source_spec import LIMITS
from ifly_ls.knowledge.templates import closed

_SMALLEST_ROOM = 500
_MARKUP = re.compile(r"[][\\`*<>]|(?<!\w)_|_(?!\w)")


class Asked(Record, frozen=True):
    answer: str
    markdown: str  # the answer, its sources and the notices, ready to show
    items: list[Item]
    notices: list[str]


@command("ifly.ask", KnowledgeArguments, bare="question")
def ask(call: Call, arguments: KnowledgeArguments) -> Asked:
    """Answer a question from the knowledge gathered for it."""
    from ifly_ls.knowledge.chat import Chat, PromptTooLong

    chat = Chat(call.snapshot.settings.chat)
    collected = gather(call, arguments)
    limit, notices = LIMITS[arguments.assistant], []
    while True:
        knowledge = collected.within(limit)
        if not knowledge.items:
            said = "There is nothing to send, so no model was asked."
            if call.stream:
                call.stream(said)
            return Asked(said, _markdown(said, [], knowledge.notices), [], knowledge.notices)
        try:
            answer = chat.answer(knowledge.prompt, call.stream, call.cancelled)
            break
        except PromptTooLong as error:
            if limit == _SMALLEST_ROOM:
                raise
            limit = max(_SMALLEST_ROOM, int(min(limit, len(knowledge.prompt)) * error.share))
            notices = [f"The model's window is small, so it got at most {limit:,} characters."]
    notices = [*knowledge.notices, *notices, *filter(None, [answer.notice])]
    markdown = _markdown(answer.text, knowledge.items, notices)
    return Asked(answer.text, markdown, knowledge.items, notices)


def _markdown(answer: str, items: list[Item], notices: list[str]) -> str:
    sections = [closed(answer.strip())]
    if items:
        sections += ["**Sources**", "\n".join(f"- {_link(item)}" for item in items)]
    return "\n\n".join(sections + [f"> {_literal(notice)}" for notice in notices]) + "\n"


def _link(item: Item) -> str:
    if not (item.uri and re.fullmatch(r"(file|https?|ifly)://[^\s<>]+", item.uri)):
        return _literal(item.label)
    row = item.start_row or item.change_row
    return f"[{_literal(item.label)}](<{item.uri}{f'#L{row}' if row else ''}>)"


def _literal(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))

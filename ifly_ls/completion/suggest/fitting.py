"""Prompts that fit the model's window, and that keep their start while a line is typed."""

import re
from dataclasses import dataclass, replace

from ifly_ls.completion.prompt import Prompt
from ifly_ls.completion.suggest import formats
from ifly_ls.completion.suggest.cursor import Cursor
from ifly_ls.completion.suggest.faults import Fault
from ifly_ls.core.settings import MIN_BUDGET

# Roughly where code tokenizers cut, erring towards more tokens.
_TOKEN = re.compile(r" ?[A-Z]?[a-z]{1,5}| ?[A-Z]{1,2}| {1,8}(?= )| ?[!-/:-@\[-`{-~]|.", re.DOTALL)
_ROOM_TO_TYPE = 32
_CHAT_TEMPLATE = 24


def tokens_in(text: str) -> int:
    """An upper estimate that needs no tokenizer. A rare character can cost a token a byte."""
    return len(_TOKEN.findall(text)) + len(text.encode()) - len(text)


def fitted(cursor: Cursor, budget: int, format: str, room: int) -> Prompt:
    """The prompt at the largest budget, up to the given one, that takes at most `room` tokens."""
    while True:
        prompt = cursor.prompt(budget)
        size = _size(prompt, format)
        if size <= room - (_ROOM_TO_TYPE if budget > MIN_BUDGET else 0):
            return prompt
        if budget == MIN_BUDGET:
            raise Fault(
                "overflow",
                f"The smallest prompt needs about {size} tokens, and the model's window leaves "
                f"{room}: start the server with a larger one, or raise completion.contextTokens.",
            )
        share = 0.95 * (room - _ROOM_TO_TYPE) / size
        budget = max(MIN_BUDGET, int(min(budget, len(prompt.text)) * share))


@dataclass(frozen=True)
class Frozen:
    """A prompt whose outlines, excerpts and first row stay, so that the server's cache hits."""

    cursor: Cursor
    prompt: Prompt

    def _covers(self, cursor: Cursor) -> bool:
        old = self.cursor
        return (
            old.is_on_line_of(cursor)
            and old.snapshot.ready == cursor.snapshot.ready
            and old.snapshot.settings == cursor.snapshot.settings
        )

    def at(self, cursor: Cursor, format: str, room: int) -> Prompt | None:
        """The prompt with the cursor's line as it is now; None if a new one is needed."""
        old, new, prompt = self.cursor.spot, cursor.spot, self.prompt
        holds_line = prompt.prefix.endswith(old.head) and prompt.suffix.startswith(old.tail)
        if not holds_line or not self._covers(cursor):
            return None
        prompt = replace(
            prompt,
            prefix=prompt.prefix.removesuffix(old.head) + new.head,
            suffix=new.tail + prompt.suffix.removeprefix(old.tail),
        )
        return prompt if _size(prompt, format) <= room else None


def _size(prompt: Prompt, format: str) -> int:
    framing = tokens_in(formats.INSTRUCTION) + _CHAT_TEMPLATE if format == formats.CHAT else 0
    return tokens_in(formats.render(prompt, format)) + framing

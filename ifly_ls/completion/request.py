"""A request for a suggestion or a prompt, as plain data.

Nothing here refers to an index or a workspace, so a request may be kept after it is answered.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from ifly_ls.core.positions import Position
from ifly_ls.core.settings import Settings
from ifly_ls.core.text import indentation
from ifly_ls.syntax import catalogue
from ifly_ls.syntax.lexing import masked
from ifly_ls.workspace.document import Document

_NEARBY = 400  # rows; more than any block that a suggestion could repeat or close
_OPENS_BLOCK = re.compile(
    r"""(?:[:{(\[]|=>|->|\b(?:do|then|else|begin)|\bdo\s*\|[^|]*\|)\s*(?:(?:\#|//)\s.*)?$"""
)
# Where a block closes with `end`, a keyword alone opens it.
_KEYWORD_OPENS = re.compile(
    r"\s*(?:def|class|module|if|unless|while)\b(?!.*\bend\s*$)|.*\bfunction\b[^()]*\([^()]*\)\s*$"
)
_COMMENT = ("#", "//", "* ", "/*", "--")
_PROSE = ("markdown", "restructuredtext", "text")


def depth(line: str) -> int:
    return len(indentation(line).expandtabs(4))


def opens_block(line: str) -> bool:
    return bool(_OPENS_BLOCK.search(line[-200:])) and not line.lstrip().startswith(_COMMENT)


@dataclass(frozen=True)
class CursorText:
    """A cursor and the text around it."""

    language: str
    lines: Sequence[str]
    position: Position

    @cached_property
    def head(self) -> str:
        """The cursor's line up to the cursor."""
        return self.lines[self.position.line][: self.position.character]

    @cached_property
    def tail(self) -> str:
        return self.lines[self.position.line][self.position.character :]

    @cached_property
    def above(self) -> list[str]:
        """The nearer lines above that are not blank."""
        row = self.position.line
        return [line for line in self.lines[max(0, row - _NEARBY) : row] if line.strip()]

    @cached_property
    def below(self) -> list[str]:
        row = self.position.line
        return [line for line in self.lines[row + 1 : row + _NEARBY] if line.strip()]

    @property
    def is_prose(self) -> bool:
        return self.language in _PROSE

    @cached_property
    def opener_depth(self) -> int | None:
        """The depth of the statement whose block the cursor starts, if it starts one."""
        before = [*self.above, self.head] if self.head.strip() else self.above
        if not before or self.tail.strip() or self.is_prose or not self._opens(before[-1]):
            return None
        # A signature may run over several lines.
        unopened = 0
        for line in reversed(before[-30:]):
            code = self.masked(line)
            unopened += code.count(")") - code.count("(")
            if unopened <= 0:
                return depth(line)
        return depth(before[-1])

    @property
    def starts_empty_block(self) -> bool:
        opener = self.opener_depth
        return opener is not None and not (self.below and depth(self.below[0]) > opener)

    def masked(self, text: str) -> str:
        """With this language's strings and comments blanked."""
        return masked(text, catalogue.table(self.language))

    def _opens(self, line: str) -> bool:
        by_keyword = self.language in ("ruby", "lua") and _KEYWORD_OPENS.match(line[:200])
        return opens_block(line) or bool(by_keyword and line != self.head)


class TriggerKind(Enum):
    COMMAND = auto()
    INVOKED = auto()  # the user pressed a key for it
    TYPING = auto()
    MENU = auto()  # typing, in an editor that cannot wait


@dataclass(frozen=True)
class CompletionRequest:
    document: Document
    position: Position
    trigger: TriggerKind
    settings: Settings
    budget: int  # characters in the whole prompt
    wording: str  # the language of the prompt's template
    is_live: bool  # in an editor; elsewhere, as in a batch, no answer depends on an earlier one
    is_indexed: bool

    @cached_property
    def text(self) -> CursorText:
        return CursorText(self.document.language, self.document.lines, self.position)

    @property
    def is_asked_for(self) -> bool:
        return self.trigger in (TriggerKind.COMMAND, TriggerKind.INVOKED)

    def is_on_line_of(self, other: "CompletionRequest") -> bool:
        """Whether the two differ on the cursor's line alone."""
        row, ours, theirs = self.position.line, self.document.lines, other.document.lines
        is_same_row = (self.document.uri, row) == (other.document.uri, other.position.line)
        return is_same_row and ours[:row] == theirs[:row] and ours[row + 1 :] == theirs[row + 1 :]

    def typed_since(self, earlier: "CompletionRequest") -> str | None:
        """What was inserted at the earlier cursor to get here; None if anything else changed."""
        now, then = self.text, earlier.text
        first, last = then.position.line, now.position.line
        if (
            self.document.uri != earlier.document.uri
            or self.settings != earlier.settings
            or now.position < then.position
            or now.tail != then.tail
            or now.lines[:first] != then.lines[:first]
            or now.lines[last + 1 :] != then.lines[first + 1 :]
        ):
            return None
        grown = "\n".join([*now.lines[first:last], now.head])
        return grown[len(then.head) :] if grown.startswith(then.head) else None


class Suggestion(NamedTuple):
    text: str
    provider: str
    notices: tuple[str, ...] = ()

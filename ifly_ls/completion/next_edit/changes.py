"""Recent edits, and the tokens by which one line differs from another."""

import re
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Indel

from ifly_ls.syntax.language import Language
from ifly_ls.syntax.lexing import Brackets, masked
from ifly_ls.syntax.naming import WORD
from ifly_ls.workspace.edits import LineEdit

TOKEN = re.compile(rf"{WORD.pattern}|\s+|.")
RECENT = 6  # edited lines after which a rename, a parameter or a new name is left as it is


class Change(NamedTuple):
    """One edited line. An added one has an empty `before`, a deleted one an empty `after`."""

    path: str
    row: int
    before: str
    after: str
    age: int  # the lines edited since

    @classmethod
    def of(cls, edit: LineEdit, path: str, first_row: int, age: int) -> "Change":
        """`first_row` is where the edit's document starts in the file, if it is a cell."""
        before, after = (
            text if text and text.strip() else "" for text in (edit.before, edit.after)
        )
        return cls(path, first_row + edit.line, before, after, age)


class Tokens(NamedTuple):
    texts: tuple[str, ...]  # white space too, so that they join to the line
    partners: dict[int, int]  # of the brackets that are paired within the line
    is_code: tuple[bool, ...]  # outside strings and comments

    def text(self, start: int, end: int) -> str:
        return "".join(self.texts[start:end])

    def is_word(self, index: int) -> bool:
        return 0 <= index < len(self.texts) and bool(WORD.match(self.texts[index]))

    def unpaired(self, start: int, end: int) -> list[str]:
        """The brackets in a range whose partners are outside it."""
        inside = range(start, end)
        return [self.texts[at] for at in inside if self.partners.get(at, at) not in inside]


class Hunk(NamedTuple):
    """Tokens of an old line, and those of the new line that took their place."""

    start: int
    end: int
    new_start: int
    new_end: int

    @property
    def old(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def new(self) -> tuple[int, int]:
        return self.new_start, self.new_end

    def widened(self, start: int, end: int) -> "Hunk":
        """With some unchanged tokens on either side."""
        return Hunk(start, end, self.new_start - self.start + start, self.new_end + end - self.end)

    def through(self, later: "Hunk") -> "Hunk":
        return Hunk(self.start, later.end, self.new_start, later.new_end)


@lru_cache(maxsize=2048)
def tokenize(line: str, table: Language) -> Tokens:
    found = list(TOKEN.finditer(line))
    code = masked(line, table)
    index = {token.start(): number for number, token in enumerate(found)}
    pairs = Brackets(code).partner.items()
    return Tokens(
        tuple(token[0] for token in found),
        {index[one]: index[other] for one, other in pairs if one in index and other in index},
        tuple(code.startswith(token[0], token.start()) for token in found),
    )


@lru_cache(maxsize=2048)
def diff(before: str, after: str, table: Language) -> tuple[Hunk, ...]:
    """The separate changes of a line."""
    old, new = tokenize(before, table), tokenize(after, table)
    found = hunks(old, _by_callee(old), _by_callee(new))
    return tuple(h for h in found if old.text(*h.old) != new.text(*h.new))


def hunks(old: Tokens, old_keys: list[str], new_keys: list[str]) -> tuple[Hunk, ...]:
    """Tokens count as the same if their keys are."""
    found: list[Hunk] = []
    for step in Indel.opcodes(old_keys, new_keys):
        if step.tag != "equal":
            hunk = Hunk(step.src_start, step.src_end, step.dest_start, step.dest_end)
            if found and not old.text(found[-1].end, hunk.start).strip():
                hunk = found.pop().through(hunk)
            found.append(hunk)
    return tuple(found)


def swapped_names(before: str, after: str, table: Language) -> list[tuple[str, str, int]]:
    """Each name that took another's place: the old one, the new one, and the old one's column."""
    old, new = tokenize(before, table), tokenize(after, table)
    swaps = []
    for start, end, new_start, new_end in diff(before, after, table):
        if end - start == new_end - new_start:
            for at, to in zip(range(start, end), range(new_start, new_end), strict=True):
                was, now = old.texts[at], new.texts[to]
                if was != now and is_name(was) and is_name(now):
                    swaps.append((was, now, len(old.text(0, at))))
    return swaps


def is_name(text: str) -> bool:
    return bool(WORD.fullmatch(text)) and not text[0].isdigit()


def words(line: str) -> set[str]:
    return set(WORD.findall(line))


def _by_callee(tokens: Tokens) -> list[str]:
    """A closing bracket goes by the token before its opener, so that the right one is kept."""
    keys = list(tokens.texts)
    for closer, opener in tokens.partners.items():
        if 0 < opener < closer:
            keys[closer] += tokens.texts[opener - 1]
    return keys

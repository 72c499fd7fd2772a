"""Tokens that are never shown, however likely they seem."""

import re
from itertools import accumulate

from ifly_ls.completion.local.sources.members import members_at
from ifly_ls.completion.local.step import Step
from ifly_ls.completion.local.tokens import bare, is_name, tokens_of
from ifly_ls.syntax import catalogue
from ifly_ls.syntax.outline import Kind

_DEFINERS = ("def", "class", "func", "function", "fn", "interface", "enum")
_RETYPED = 3  # letters of a deleted name, after which the person wants it back


def forbids(step: Step, token: str) -> bool:
    name = bare(token)
    if _was_just_deleted(step, token):
        return True
    return is_name(name) and (_is_no_member(step, name) or _is_defined_already(step, name))


def _was_just_deleted(step: Step, token: str) -> bool:
    """The line would read as it did, up to the first name that the person has taken away. Who types
    that name again wants the line back."""
    deleted, done = step.line.deleted, "".join(step.done)
    if tokens_of(deleted.text)[: len(step.done) + 1] != (*step.done, token) or not is_name(token):
        return False
    ends = accumulate(map(len, step.done))
    is_past = any(is_name(t) and end > deleted.kept for t, end in zip(step.done, ends, strict=True))
    is_retyped = len(bare(step.typed)) >= _RETYPED and len(done + step.typed) > deleted.kept
    return len(done + token) > deleted.kept and not (is_past or is_retyped)


def _is_no_member(step: Step, name: str) -> bool:
    members = members_at(step)
    if not members.is_complete or name in members.kinds or step.nesting.quote:
        return False
    # It may be new: a field that is assigned here.
    table = catalogue.table(step.line.file.outline.language)
    is_new = table.untyped and step.context[-2] in table.selves
    return not (is_new or re.fullmatch(table.universal_members, name))


def _is_defined_already(step: Step, name: str) -> bool:
    line = step.line
    table = catalogue.table(line.file.outline.language)
    if step.context[-1] not in _DEFINERS or table.overloads or "@" in "".join(line.above[:1]):
        return False
    symbols = line.file.outline.symbols
    around = (
        n for n, s in enumerate(symbols) if s.span[0] < line.row and s.span[1] < len(line.indent)
    )
    parent = max(around, default=-1)
    return any(
        (s.name, s.parent) == (name, parent) and s.row != line.row and s.body
        for s in symbols
        if s.kind in (Kind.FUNCTION, Kind.CLASS) and (s.parent >= 0 or not s.owner)
    )

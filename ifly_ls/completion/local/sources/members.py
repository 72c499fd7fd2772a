"""The members of the type or module before a dot, inherited ones too."""

from typing import NamedTuple

from ifly_ls.completion.local.step import Step
from ifly_ls.completion.local.tokens import MEMBER_MARKS
from ifly_ls.syntax.outline import Kind


class Members(NamedTuple):
    kinds: dict[str, Kind]  # by name
    is_guessed: bool  # the receiver's type
    is_complete: bool = False  # the type can have no other member


_NONE = Members({}, False)


def members_at(step: Step) -> Members:
    if step.context[-1] not in MEMBER_MARKS or step.nesting.in_comment:
        return _NONE
    return step.line.remember(("members", step.done), lambda: _looked_up(step))


def _looked_up(step: Step) -> Members:
    line, text = step.line, "".join(step.done)
    types = line.file.types
    receiver = types.receiver(line.with_text(text), line.row, len(line.indent + text))
    if receiver is None:
        return _NONE
    kinds = {symbol.name: symbol.kind for symbol in types.offered(receiver, line.row)}
    return Members(kinds, receiver.guessed, types.is_complete(receiver))

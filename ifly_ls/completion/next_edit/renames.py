"""A renamed definition leads to its sure uses, and to nothing else.

They are looked for in the code as it was, with the rename taken back.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ifly_ls.completion.next_edit.changes import (
    RECENT,
    Change,
    diff,
    swapped_names,
    tokenize,
    words,
)
from ifly_ls.completion.next_edit.folder import Folder
from ifly_ls.completion.next_edit.offer import Offer
from ifly_ls.syntax import references
from ifly_ls.syntax.codebase import Codebase
from ifly_ls.syntax.language import Language
from ifly_ls.syntax.naming import WORD
from ifly_ls.syntax.outline import Kind, Outline, Symbol
from ifly_ls.syntax.references import Target, Use

_MAX_PAIRS = 3  # of an old and a new name, the most recent ones


class Rename(NamedTuple):
    changes: list[Change]  # of the definition, and of the uses that have followed
    offers: list[Offer]


def find(changes: Sequence[Change], folder: Folder, check: Callable[[], None]) -> list[Rename]:
    """Newest first."""
    swaps: dict[tuple[str, str], list[tuple[Change, int]]] = defaultdict(list)
    for change in changes:
        table = folder.file(change.path).table
        for old, new, column in (
            swapped_names(change.before, change.after, table) if table.grammar else ()
        ):
            # A name that has only moved is not renamed, and `_` discards a value.
            is_gone = _count(old, change.after) < _count(old, change.before)
            if is_gone and new != "_" and _brings_in(change, old, new):
                swaps[old, new].append((change, column))
    found = []
    for (old, new), places in islice(swaps.items(), _MAX_PAIRS):
        made = [change for change in changes if _brings_in(change, old, new)]
        if made[0].age >= RECENT:
            continue
        codebase, uses = folder.codebase(made), dict[Use, Target]()
        for change, column in reversed(places):
            check()
            is_known = any((use.path, use.row) == change[:2] for use in uses)
            if not is_known and (target := _renamed(change, column, new, codebase, changes)):
                uses |= dict.fromkeys(_sure_uses(target, codebase, folder, check), target)
        if uses:
            # Who goes on to other edits after renaming a local is rewriting its function.
            wanted = {use: each for use, each in uses.items() if not (each.local and made[0].age)}
            found.append(Rename(made, list(_offers(wanted, new, codebase, folder))))
    return found


def _brings_in(change: Change, old: str, new: str) -> bool:
    return _count(old, change.before) > 0 and _count(new, change.after) > _count(new, change.before)


def _count(name: str, line: str) -> int:
    return WORD.findall(line).count(name)


def _renamed(
    change: Change, column: int, new: str, codebase: Codebase, changes: Sequence[Change]
) -> Target | None:
    """What was defined at a column of a change's old line, if the old name has gone with it."""
    code = codebase.code(change.path)
    offset = code.offset(change.row, column)
    if not (target := references.target_at(codebase, change.path, offset)):
        return None
    # A variable that gets another value or type along with its name is another variable.
    is_replaced = bool(words(change.before) - words(change.after) - {target.name})
    if target.local:
        local, rival = target.local[1], code.local(new, offset)
        is_other = (rival and rival.scope == local.scope) or (is_replaced and local.kind == "local")
        return target if local.at == offset and not is_other else None
    if not (definition := codebase.declarations(change.path, target.name).get(offset)):
        return None
    symbol = codebase.symbol(definition)
    is_new = any(e[:2] == change[:2] and not e.before for e in changes)
    if is_replaced and symbol.kind in (Kind.FIELD, Kind.VARIABLE):
        return None
    if _is_copy(symbol, is_new, codebase.outline(change.path)):
        return None
    return references.with_relatives(codebase, target)


def _is_copy(own: Symbol, is_new: bool, outline: Outline) -> bool:
    """A definition that was pasted beside its original is a new one, which has no uses yet."""
    return any(
        other != own and other.body and own.body and (is_new or other.signature == own.signature)
        for other in outline.symbols
        if (other.name, other.owner, other.parent) == (own.name, own.owner, own.parent)
    )


def _sure_uses(
    target: Target, codebase: Codebase, folder: Folder, check: Callable[[], None]
) -> list[Use]:
    """With its other declarations. A use under the name that an import gave it stays."""
    found = references.uses(codebase, target, folder.holding, check)
    found += references.declarations(codebase, target)
    return [use for use in found if use.sure and use.name == target.name]


def _offers(
    uses: dict[Use, Target], new: str, codebase: Codebase, folder: Folder
) -> Iterator[Offer]:
    """One for each line that still has the old name."""
    lines: dict[tuple[str, int], dict[int, Use]] = defaultdict(dict)
    for use in uses:
        lines[use.path, use.row][use.column] = use
    for (path, row), on_line in lines.items():
        file, code = folder.file(path), codebase.code(path)
        was = code.raw[code.offset(row, 0) :].partition("\n")[0]
        text = line = file.line(row)
        for column, use in sorted(on_line.items(), reverse=True):
            at = _column_now(column, was, line, file.table)
            if at is not None and line.startswith(use.name, at):
                end = at + len(use.name)
                is_spelled_out = line.startswith(f": {new}", end) or line.endswith(
                    f"{new}: ", 0, at
                )
                if not (use.role == "shorthand" and is_spelled_out):
                    text = text[:at] + _spelling(use, uses[use], new, codebase) + text[end:]
        if text != line:
            yield Offer(path, row, line, text)


def _column_now(column: int, was: str, line: str, table: Language) -> int | None:
    """Of a token in a line that has been edited since; None if the token has."""
    old, new, shift = tokenize(was, table), tokenize(line, table), 0
    for hunk in diff(was, line, table):
        start, end = len(old.text(0, hunk.start)), len(old.text(0, hunk.end))
        if start <= column < end:
            return None
        if end <= column:
            shift = len(new.text(0, hunk.new_end)) - end
    return column + shift


def _spelling(use: Use, target: Target, new: str, codebase: Codebase) -> str:
    """`{ total }` names a member and a variable, and only one of the two is renamed."""
    if use.role != "shorthand":
        return new
    if any(codebase.symbol(each).owner for each in target.definitions):
        return f"{new}: {use.name}"
    code = codebase.code(use.path)
    offset = code.offset(use.row, use.column)
    # What CommonJS exports and requires by shorthand is renamed at both ends.
    is_exported = code.text[: code.brackets.around(offset)].rstrip().endswith("module.exports =")
    is_required = (local := code.local(use.name, offset)) is not None and local.at == offset
    return new if target.definitions and (is_exported or is_required) else f"{use.name}: {new}"

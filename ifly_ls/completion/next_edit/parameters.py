"""Calls follow their function, whose parameters were added, removed, reordered or renamed."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from ifly_ls.completion.next_edit.changes import RECENT, Change, swapped_names
from ifly_ls.completion.next_edit.folder import Folder
from ifly_ls.completion.next_edit.offer import Offer
from ifly_ls.syntax import reading, references
from ifly_ls.syntax.code import Code
from ifly_ls.syntax.codebase import Codebase
from ifly_ls.syntax.language import pattern
from ifly_ls.syntax.lexing import split
from ifly_ls.syntax.outline import Kind, Symbol

_MAX_HEADERS = 2  # the most recently changed ones
_NAMED = re.compile(r"(\w+)(=(?!=)|: )")


class Parameter(NamedTuple):
    name: str
    is_optional: bool
    is_keyword: bool  # it can only be given by name


def offers(changes: Sequence[Change], folder: Folder, check: Callable[[], None]) -> Iterator[Offer]:
    for path, function, made in islice(_changed_headers(changes, folder), _MAX_HEADERS):
        then, now = folder.codebase(made), folder.codebase()
        old, new = (_parameters(function, each.code(path)) for each in (then, now))
        if old is None or new is None or [p.name for p in old] == [p.name for p in new]:
            continue
        target = references.target_at(then, path, _name_offset(function, then.code(path)))
        followed = {(c.path, c.row) for c in changes if c.age <= made[-1].age}
        for use in references.uses(then, target, folder.holding, check=check) if target else ():
            code = now.code(use.path)
            opener = code.offset(use.row, use.column) + len(use.name)
            if use.sure and code.text.startswith("(", opener):
                last, _ = code.place(code.brackets.partner.get(opener, opener))
                if followed.isdisjoint((use.path, row) for row in range(use.row, last + 1)):
                    yield from _call(use.path, opener, old, new, now)


def _changed_headers(
    changes: Sequence[Change], folder: Folder
) -> Iterator[tuple[str, Symbol, list[Change]]]:
    """The functions whose lists of parameters were edited, each with those edits."""
    likely = [change for change in changes if _may_change_a_list(change, folder)]
    if not likely or likely[0].age >= RECENT:  # which spares most keystrokes a parse
        return
    seen = set()
    for change in likely:
        file = folder.file(change.path)
        code = reading.read(file.text, file.table.id)
        symbols = reading.outline(file.text, file.table.id, file.path).symbols
        above = (s for s in reversed(symbols) if s.row <= change.row)
        function = next((symbol for symbol in above if symbol.kind == Kind.FUNCTION), None)
        if function and (change.path, function.row) not in seen:
            closer = code.brackets.partner.get(_opener(function, code), 0)
            rows = range(function.row, code.place(closer)[0] + 1)
            if change.row in rows:
                seen.add((change.path, function.row))
                made = [c for c in changes if c.path == change.path and c.row in rows]
                # The header's own typing is no change to it, and neither is its body's.
                typed = min(
                    (c.age for c in made if c.row == rows[0] and not c.before), default=None
                )
                if made := [c for c in made if typed is None or (c.age < typed and c.before)]:
                    yield change.path, function, made


def _may_change_a_list(change: Change, folder: Folder) -> bool:
    file, before, after = folder.file(change.path), change.before, change.after
    is_in_list = file.line(change.row - 1).rstrip().endswith((",", "("))
    if not file.table.grammar or not (is_in_list or "(" in before):
        return False
    if not (before and after):
        return is_in_list
    is_resized = before.count(",") != after.count(",") or before.count("()") != after.count("()")
    start = 0 if is_in_list else before.index("(")
    is_renamed = any(at >= start for *_, at in swapped_names(before, after, file.table))
    return is_resized or is_renamed or sorted(before) == sorted(after)


def _name_offset(function: Symbol, code: Code) -> int:
    start = code.offset(function.row, 0)
    found = re.compile(rf"(?<![\w$]){re.escape(function.name)}\b").search(code.text, start)
    return found.start() if found else start


def _opener(function: Symbol, code: Code) -> int:
    return code.text.find("(", _name_offset(function, code))


def _parameters(function: Symbol, code: Code) -> list[Parameter] | None:
    """None if they take any number of arguments, or one has no name to go by."""
    if (opener := _opener(function, code)) not in code.brackets.partner:
        return None
    table, parameters, is_keyword = code.table, [], False
    for text in split(code.text[opener + 1 : code.brackets.partner[opener]], ","):
        is_self = text.removeprefix("&").removeprefix("mut ").partition(":")[0] in table.selves
        if is_self or text in ("", "*", "/", "void"):
            is_keyword = is_keyword or text == "*"
        elif (
            "..." in text or text[0] in "*{[" or not (name := pattern(table.parameter).search(text))
        ):
            return None
        else:
            is_optional = "=" in text.replace("=>", "") or text.startswith("?", name.end(1))
            parameters.append(Parameter(name[1], is_optional, is_keyword))
    return parameters


def _call(
    path: str, opener: int, old: list[Parameter], new: list[Parameter], codebase: Codebase
) -> Iterator[Offer]:
    """A new parameter gets the caller's variable of that name; without one, nothing is offered."""
    code = codebase.code(path)
    spans = [_trimmed(code.text, *span) for span in code.arguments(opener)]
    gaps = [code.raw[end:start] for (_, end), (start, _) in pairwise(spans)]
    if any(gap.strip() != "," for gap in gaps):  # a comment would be lost
        return
    given = [code.raw[start:end] for start, end in spans]
    arguments = _adapted(given, old, new, lambda name: code.local(name, opener) is not None)
    if arguments is None or arguments == given:
        return
    start, end = (spans[0][0], spans[-1][1]) if spans else (opener + 1, opener + 1)
    separator = gaps[0] if gaps else ", "
    lines = code.raw.split("\n")
    changed = (code.raw[:start] + separator.join(arguments) + code.raw[end:]).split("\n")
    row = Prefix.similarity(lines, changed)
    kept = Postfix.similarity(lines[row + 1 :], changed[row + 1 :])
    if row + kept + 1 == len(lines):  # an offer changes one line
        yield Offer(path, row, lines[row], "\n".join(changed[row : len(changed) - kept]))


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    return end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip())


def _adapted(
    given: list[str], old: list[Parameter], new: list[Parameter], is_bound: Callable[[str], bool]
) -> list[str] | None:
    """The new arguments; None if these do not fit the old parameters, or one is unknown."""
    old_names, new_names = [p.name for p in old], [p.name for p in new]
    keywords = [found for text in given if (found := _NAMED.match(text))]
    named = {found[1]: found.string[found.end(1) :] for found in keywords}
    by_place = [text for text in given if not _NAMED.match(text)]
    if len(old) == len(new) and set(old_names) != set(new_names):
        renamed = dict(zip(old_names, new_names, strict=True))
        return by_place + [renamed.get(name, name) + value for name, value in named.items()]
    values = dict(zip(old_names, by_place, strict=False))
    is_short = any(not (p.is_optional or p.name in values or p.name in named) for p in old)
    if is_short or len(by_place) > len(old) or any(text.startswith(("*", "...")) for text in given):
        return None
    first, last = list[str](), [name + value for name, value in named.items() if name in new_names]
    for index, (name, is_optional, is_keyword) in enumerate(new):
        if name not in values and (is_optional or name in old_names):
            continue
        if name not in values and (name in given or not is_bound(name)):
            return None
        if len(first) == index and not is_keyword:
            first.append(values.get(name, name))
        else:
            last.append(name + (keywords[0][2] if keywords else "=") + values.get(name, name))
    return first + last

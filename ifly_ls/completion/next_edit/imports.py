"""A name that was just used, and that nothing binds, gets its import."""

import builtins
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from rapidfuzz.distance import Prefix

from ifly_ls.completion.next_edit.candidates import File
from ifly_ls.completion.next_edit.changes import RECENT, Change, is_name, tokenize, words
from ifly_ls.completion.next_edit.folder import Folder
from ifly_ls.completion.next_edit.offer import Offer
from ifly_ls.syntax import imports
from ifly_ls.syntax.codebase import Codebase
from ifly_ls.syntax.outline import Kind, Outline
from ifly_ls.syntax.project import Project
from ifly_ls.syntax.resolvers.placement import Placement
from ifly_ls.syntax.resolvers.writing import HEADER_ENDING, NewImport, Origin, module_name

_MAX_NAMES = 6
_MAX_ROWS = 30  # a name on more lines of the file is no newcomer
_USERS_LISTED = 100
_USERS_ASKED = 6


def offers(changes: Sequence[Change], folder: Folder) -> Iterator[Offer]:
    """The index is asked first, since most names have no origin and then need no parse."""
    file = folder.file(folder.path)
    if not file.table.resolver:
        return
    for name, row, column in islice(_newcomers(file, changes), _MAX_NAMES):
        users = [path for path in islice(folder.holding(name), _USERS_LISTED) if path != file.path]
        users.sort(key=lambda path: -Prefix.similarity(path, file.path))  # neighbours know best
        votes = _votes(name, users[:_USERS_ASKED], folder.project, file)
        origin = votes.most_common(1)[0][0] if votes else _unimported(name, users, folder, file)
        is_qualifier = file.lines[row].startswith((".", "::"), column + len(name))
        is_module = origin and not (origin.there or origin.file)
        if not origin or (is_module and file.table.resolver != "node" and not is_qualifier):
            continue
        codebase = folder.codebase()
        code, outline = codebase.code(file.path), codebase.outline(file.path)
        if not _is_unbound(name, file.path, code.offset(row, column), codebase):
            continue
        if code.errors > folder.codebase(changes).code(file.path).errors:
            return  # what is half typed may turn out to declare the name
        # A name that several files use without an import is built in, or comes in by itself.
        lacking = sum(_lacks(name, path, codebase) for path in users[:_USERS_ASKED])
        if lacking > max(votes.total() // 2, 1) or _is_visible(origin, file, outline, folder):
            continue
        resolver = imports.resolver_for(file.table.id, folder.project)
        if module := module_name(name, origin, file.path, outline, file.table, resolver):
            at, text = Placement(code, outline, row).of(NewImport(name, module, origin))
            yield Offer(file.path, at, file.lines[at], text, is_import=True)


def _newcomers(file: File, changes: Sequence[Change]) -> Iterator[tuple[str, int, int]]:
    """The names in the last edits that no untouched code of the file has, with their places."""
    own = [change for change in changes if change.path == file.path and change.after]
    earlier, seen = {change.row: change.before for change in own}, set()
    for change in (change for change in own if change.age < RECENT):
        for name, column in reversed(_bare_names(change.after, file)):
            if name not in seen and len(name) > 1:
                seen.add(name)
                rows = list(islice(file.rows_with(name), _MAX_ROWS))
                lines = (earlier.get(row, file.lines[row]) for row in rows)
                older = (line for line in lines if name in words(line))
                if len(rows) < _MAX_ROWS and not any(
                    name in dict(_bare_names(line, file)) for line in older
                ):
                    yield name, change.row, column


def _bare_names(line: str, file: File) -> list[tuple[str, int]]:
    """Those in code that follow no dot, with their columns."""
    tokens = tokenize(line, file.table)
    return [
        (text, len(tokens.text(0, at)))
        for at, text in enumerate(tokens.texts)
        if is_name(text) and tokens.is_code[at] and tokens.text(at - 1, at) != "."
    ]


def _votes(name: str, users: Sequence[str], project: Project, file: File) -> Counter[Origin]:
    """How other files import the name."""
    votes: Counter[Origin] = Counter()
    resolver = imports.resolver_for(file.table.id, project)
    for path in users:
        if (outline := project.outline(path)) and (
            bound := resolver.bound(path, outline).get(name)
        ):
            statement, there = bound
            if not statement.module.startswith((".", "self", "super")):
                votes[Origin(statement.module, "", there, statement.alias)] += 1
            elif (found := resolver.locate(path, statement.module)) and found[0] != file.path:
                home = project.outline(found[0])
                votes[Origin(home.namespace if home else "", found[0], there, statement.alias)] += 1
    return votes


def _unimported(name: str, users: Sequence[str], folder: Folder, file: File) -> Origin | None:
    """The origin of a name that no file imports: its one definition, or Python's library."""
    if file.table.id == "python" and (name in sys.stdlib_module_names or hasattr(builtins, name)):
        return None if hasattr(builtins, name) else Origin(name)
    homes = {
        path: outline
        for path, index in folder.project.defining(name)[:_USERS_LISTED]
        if path in users and (outline := folder.project.outline(path))
        if (symbol := outline.symbols[index]).kind != Kind.NAMESPACE
        if not (symbol.owner or symbol.private)
    }
    paths = [path for path in homes if HEADER_ENDING.search(path)] or list(homes)
    if len(paths) != 1:
        return None
    outline = homes[paths[0]]
    return Origin(outline.namespace, paths[0], "default" if outline.default == name else name)


def _is_unbound(name: str, path: str, offset: int, codebase: Codebase) -> bool:
    code, outline = codebase.code(path), codebase.outline(path)
    if offset not in code.occurrences(name, offset, offset + len(name)):
        return False  # it is in a comment or a string of several lines
    if code.role(offset) not in ("name", "shorthand") or code.local(name, offset) is not None:
        return False
    resolver = imports.resolver_for(outline.language, codebase.project)
    for home, _ in codebase.resolve(path, offset).definitions:
        if home == path or (
            outline.namespace and codebase.outline(home).namespace == outline.namespace
        ):
            return False
    return name not in resolver.bound(path, outline)


def _lacks(name: str, path: str, codebase: Codebase) -> bool:
    """Whether a file uses a name that it has no import for, where an import names it."""
    offsets = codebase.code(path).occurrences(name)
    return any(_is_unbound(name, path, offset, codebase) for offset in islice(offsets, 3))


def _is_visible(origin: Origin, file: File, outline: Outline, folder: Folder) -> bool:
    """Whether the file sees an origin's names without naming them."""
    modules = [each.module for each in outline.imports]
    wildcards = [e.module for e in outline.imports if ("*", "*") in e.names and not e.exported]
    match file.table.resolver:
        case "includes":
            direct = imports.resolve(file.path, outline, folder.project)
            included = imports.included(file.path, outline, folder.project)
            return origin.file in included or any(origin.file in each.paths for each in direct)
        case "namespaces":
            is_around = f"{outline.namespace}.".startswith(f"{origin.module}.")
            return is_around or origin.module in ("", *modules)
        case "packages":
            packages = {origin.module, origin.module.rpartition(".")[0]}
            return origin.module == outline.namespace or not packages.isdisjoint(wildcards)
    return bool(wildcards)

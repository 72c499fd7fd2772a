"""Text to outline and scopes. tree-sitter can crash its process, so call this only in a worker."""

import re
import time
from functools import cache
from typing import Any, cast

import tree_sitter as ts
from msgspec import msgpack
from msgspec.structs import replace
from tree_sitter_language_pack import get_language

from ifly_ls.syntax import catalogue
from ifly_ls.syntax import locals as locals_
from ifly_ls.syntax.extraction import extract
from ifly_ls.syntax.language import Dialect, Language, byte_pattern, pattern
from ifly_ls.syntax.outline import Outline, Unparsable
from ifly_ls.syntax.queries import Patterns
from ifly_ls.syntax.repair import closed, repair
from ifly_ls.syntax.stripping import strip_bodies

MAX_SECONDS = 5.0  # of processor time, for one pass of the grammar
MAX_INDENTS = 200  # the Python grammar overruns a buffer at about 500 levels

_PIECE = 4096  # bytes that the grammar reads between two looks at the clock
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_CONFLICT = re.compile(r"^(?:[<>|]{7}(?: .*)?|={7})$", re.MULTILINE)


def parse(text: str, language: str, path: str) -> Outline:
    """The outline of a text with LF line ends. Broken code gives the outline around the break."""
    return Reparser().parse(text, language, path)


def packed_scopes(text: str, language: str, is_excerpt: bool) -> bytes:
    """The locals of a text, for `reading.py`. Broken code is repaired first."""
    # With one byte to a character, the tree's columns are the text's.
    code, table = _with_dialect(_NOT_ASCII.sub("_", text), catalogue.table(language))
    code = _code_of(code, replace(table, embedded="") if is_excerpt else table)
    code = closed(code, table) if is_excerpt else code
    parsed, errors = _Pass(), 0
    if not parsed.read(code, table):
        errors, parsed = _errors(parsed.root()), _Pass()
        parsed.read(repair(code, table), table)
    folders = table.queries or (table.id,)
    folders += ("tsx",) if table.grammar == "tsx" else ()
    patterns = _patterns(table.grammar, folders, "locals.scm")
    scopes = locals_.extract(parsed.root(), text, patterns, table)
    return msgpack.encode(replace(scopes, errors=errors))


class Reparser:
    """Parses one document again and again, reusing what an edit left alone."""

    def __init__(self) -> None:
        self._as_typed = _Pass()
        self._repaired = _Pass()

    def parse(self, text: str, language: str, path: str) -> Outline:
        table = catalogue.table(language)
        if not table.grammar:
            return Outline(language)
        text, table = _with_dialect(text, table)
        patterns = _patterns(table.grammar, table.queries or (table.id,), "outline.scm")
        code = _code_of(text, table)

        def outline_of(done: _Pass) -> Outline:
            return extract(done.root(), done.source, patterns, table, path)

        is_sound = self._as_typed.read(code, table)
        repaired = (
            code if is_sound and not pattern(table.runs_on).search(code) else repair(code, table)
        )
        if is_sound and repaired == code:
            return outline_of(self._as_typed)
        # Each attempt does more to the text than the one before.
        attempts = [self._as_typed]
        if repaired != code:
            if self._repaired.read(repaired, table) and len(repaired) >= len(code):
                return outline_of(self._repaired)
            attempts.append(self._repaired)
        if (stripped := strip_bodies(code, table, attempts[-1].is_sound)) != code:
            attempts.append(_Pass())
            attempts[-1].read(repair(stripped, table), table)
        return max(map(outline_of, reversed(attempts)), key=_worth)


class _Pass:
    """A tree, and the text that it was made from."""

    def __init__(self) -> None:
        self.source = b""
        self._grammar = ""
        self._tree: ts.Tree | None = None
        self._reused = False

    def read(self, code: str, table: Language) -> bool:
        """Parse the code, and say whether it is free of errors."""
        source = code.encode(errors="replace")
        for hidden in table.hidden:
            source = byte_pattern(hidden).sub(_without_groups, source)
        old, self._tree = self._tree if table.grammar == self._grammar else None, None
        if old:
            _edit(old, self.source, source)
        self._tree = _run(table.grammar, source, old)
        self.source, self._grammar, self._reused = source, table.grammar, bool(old)
        return not self._tree.root_node.has_error

    def is_sound(self, first: int, last: int) -> bool:
        """Whether one node, which is no error, holds a block's rows and little else."""
        node = self.root().descendant_for_point_range((first + 1, 0), (last, 1))
        if node is None or not node.has_error:
            return True
        return not node.is_error and node.end_point[0] == last and node.start_point[0] >= first - 9

    def root(self) -> ts.Node:
        # Recovery from an error depends on the old tree, and an outline must not.
        if self._tree is None or (self._reused and self._tree.root_node.has_error):
            self._tree, self._reused = _run(self._grammar, self.source, None), False
        return self._tree.root_node


def _errors(root: ts.Node) -> int:
    count, broken = 0, [root]
    while broken:
        node = broken.pop()
        inside = [] if node.is_error else [child for child in node.children if child.has_error]
        broken += inside
        count += not inside
    return count


def _with_dialect(text: str, table: Language) -> tuple[str, Language]:
    dialect = next((d for d in table.dialects if pattern(d.when).search(text)), None)
    if not dialect:
        return text, table
    text = pattern(dialect.unread).sub(lambda lines: "\n" * lines[0].count("\n"), text)
    text = pattern(dialect.functions).sub(lambda word: "function".ljust(len(word[0])), text)
    return text, _in_dialect(table, dialect)


def _code_of(text: str, table: Language) -> str:
    """What the grammar should read, every character at its true row and column."""
    if table.embedded:
        pieces, end = [], 0
        for block in pattern(table.embedded).finditer(text):
            if block["code"]:
                gap = text[end : block.start("code")]
                pieces += [
                    "\n" * gap.count("\n"),
                    " " * len(gap.rpartition("\n")[2]),
                    block["code"],
                ]
                end = block.end("code")
        text = "".join(pieces)
    if "\n=======" in text:
        text = _CONFLICT.sub("", text)
    if table.blocks == "indentation":
        _check_indents(text)
    return text


def _check_indents(text: str) -> None:
    deep = pattern(rf"\n[ \t\f]{{{MAX_INDENTS}}}").search(text)
    if deep and len(set(pattern(r"^[ \t\f]+(?=\S)").findall(text))) > MAX_INDENTS:
        raise Unparsable(f"nested more than {MAX_INDENTS} levels deep")


def _without_groups(match: re.Match[bytes]) -> bytes:
    text, offset = bytearray(match[0]), match.start()
    for start, end in match.regs[1:]:
        if start >= 0:
            text[start - offset : end - offset] = match.string[start:end].translate(_BLANKS)
    return bytes(text)


def _run(grammar: str, source: bytes, old: ts.Tree | None) -> ts.Tree:
    # The processor's clock is fair on a busy machine, but dear: the wall clock is asked first.
    wall, processor = time.monotonic() + MAX_SECONDS, time.thread_time() + MAX_SECONDS
    late, running = False, True

    def read(offset: int, _: ts.Point) -> bytes:
        # Out of time, the text seems to end here. Queries read through this too, later.
        nonlocal late
        late = late or (running and time.monotonic() > wall and time.thread_time() > processor)
        return b"" if late else source[offset : offset + _PIECE]

    parser = ts.Parser(_grammar(grammar))
    tree = parser.parse(read, old) if old else parser.parse(read)
    running = False
    if late:
        raise Unparsable(f"not parsed within {MAX_SECONDS:g} seconds")
    return tree


def _edit(tree: ts.Tree, old: bytes, new: bytes) -> None:
    start = _common_length(old, new)
    tail = _common_length(old[start:][::-1], new[start:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    points = _point(old, start), _point(old, old_end), _point(new, new_end)
    tree.edit(start, old_end, new_end, *points)


def _common_length(one: bytes, other: bytes) -> int:
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one[low:middle] == other[low:middle] else (low, middle - 1)
    return low


def _point(source: bytes, offset: int) -> tuple[int, int]:
    return source.count(b"\n", 0, offset), offset - source.rfind(b"\n", 0, offset) - 1


def _worth(outline: Outline) -> int:
    """A misread body spills its statements as symbols, but they stand deeper than true ones."""
    worth, columns = 0, dict[int, int]()
    for symbol in outline.symbols:
        if symbol.span[1] <= columns.setdefault(symbol.parent, symbol.span[1]):
            worth += 1 + (symbol.parent >= 0)
    return worth


@cache
def _in_dialect(table: Language, dialect: Dialect) -> Language:
    hidden = table.hidden + dialect.hidden
    return replace(table, grammar=dialect.grammar, queries=dialect.queries, hidden=hidden)


@cache
def _grammar(name: str) -> ts.Language:
    return get_language(cast(Any, name))


@cache
def _patterns(grammar: str, folders: tuple[str, ...], name: str) -> Patterns:
    files = [file for folder in folders if (file := catalogue.FOLDER / folder / name).exists()]
    return Patterns(ts.Query(_grammar(grammar), "\n".join(f.read_text("utf-8") for f in files)))

"""One file's worth of gitignore patterns, matched as git does: on bytes, one entry at a time.

The patterns come from any cloned repository, and a regular expression that backtracks holds the
whole interpreter. So each `*` and `**` but the last takes its first fit and keeps it. The
libraries' translations do not, and take hours over `*a*a*a*a*a*a*a*a*b`.
"""

import codecs
import os
import re
import string
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ifly_ls.core.files import Skipped, read_bytes
from ifly_ls.core.text import decode

_LARGEST_FILE, _LONGEST_PATTERN = 1 << 20, 1024
_VISIBLE = string.ascii_letters + string.digits + string.punctuation
_CLASSES = {
    b"alpha": string.ascii_letters,
    b"digit": string.digits,
    b"alnum": string.ascii_letters + string.digits,
    b"upper": string.ascii_uppercase,
    b"lower": string.ascii_lowercase,
    b"xdigit": string.hexdigits,
    b"punct": string.punctuation,
    b"space": " \t\r\n",
    b"blank": " \t",
    b"graph": _VISIBLE,
    b"print": _VISIBLE + " ",
    b"cntrl": "".join(map(chr, [*range(32), 127])),
}
_TOKEN = re.compile(rb"\*+|\[[!^]?+\]?+(?:\[:\w*:\]|\\.|[^\]\\])*+\]|\\.|.", re.DOTALL)
_MEMBER = re.compile(rb"\[:(\w*):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)


class _Rule(NamedTuple):
    named: bool  # False after `!`
    folders_only: bool
    anchored: bool  # else it speaks of a name at any depth
    expression: bytes
    lead: bytes  # what every path that it names begins with


class Patterns:
    """Judges an entry itself. Whoever walks a tree leaves out what is below it."""

    def __init__(self, lines: Iterable[str], base: str = "", fold_case: bool = False) -> None:
        self.base = base
        self._leads, self._runs = _compiled(tuple(lines), fold_case)

    @classmethod
    def read(cls, file: str | Path, base: str = "", fold_case: bool = False) -> "Patterns":
        """As git does, this passes over a file that is missing or irregular."""
        try:
            return cls(read_rules(Path(file)), base, fold_case)
        except Skipped:
            # Rules that are there but closed to us must not widen what is shown.
            return cls(["*"] if os.path.isfile(file) else [], base)  # noqa: PTH113

    def __bool__(self) -> bool:
        return bool(self._runs[True])

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True: it is named. False: it is named after `!`. None: no pattern speaks of it."""
        if runs := self._runs[is_folder]:
            relative = os.fsencode(path[len(self.base) :])
            name = relative.rfind(b"/") + 1
            for pattern, anchored, named in runs:
                if pattern.fullmatch(relative, 0 if anchored else name):
                    return named
        return None

    def may_name_below(self, folder: str) -> bool:
        relative = os.fsencode(folder[len(self.base) :]) + b"/"
        return any(relative.startswith(lead) or lead.startswith(relative) for lead in self._leads)


def read_rules(file: Path) -> list[str]:
    """Raises Skipped."""
    data = read_bytes(file, _LARGEST_FILE).removeprefix(codecs.BOM_UTF8)
    if len(data) > _LARGEST_FILE:
        raise Skipped("larger than 1 MiB")
    if b"\0" in data or b"\n" not in data:  # UTF-16 or lone CRs, which git would misread
        data = decode(data).encode()
    return data.decode("utf-8", "surrogateescape").replace("\r\n", "\n").split("\n")


_Run = tuple[re.Pattern[bytes], bool, bool]


@lru_cache(maxsize=256)
def _compiled(lines: tuple[str, ...], fold_case: bool) -> tuple[set[bytes], dict[bool, list[_Run]]]:
    """The last rule decides, so neighbours that decide alike can be one expression."""
    rules = [rule for line in reversed(lines) if (rule := _rule(line))]
    flags = re.DOTALL | (re.IGNORECASE if fold_case else 0)
    runs: dict[bool, list[_Run]] = {False: [], True: []}
    for named, neighbours in groupby(rules, lambda rule: rule.named):
        alike = list(neighbours)
        for is_folder, found in runs.items():
            fitting = [rule for rule in alike if is_folder or not rule.folders_only]
            for anchored in {rule.anchored for rule in fitting}:
                joined = b"|".join(r.expression for r in fitting if r.anchored == anchored)
                found.append((re.compile(joined, flags), anchored, named))
    return {rule.lead for rule in rules if rule.named}, runs


def _rule(line: str) -> _Rule | None:
    if line.startswith("#") or len(line) > _LONGEST_PATTERN:
        return None
    named = not line.startswith("!")
    tokens = _TOKEN.findall(line.removeprefix("!").encode("utf-8", "surrogateescape"))
    while tokens[-1:] == [b" "]:
        tokens.pop()
    if folders_only := tokens[-1:] == [b"/"]:
        tokens.pop()
    anchored = b"/" in b"".join(tokens)
    tokens = tokens[tokens[:1] == [b"/"] :]
    if not tokens or b"[" in tokens or b"\\" in tokens:  # left open: git matches nothing
        return None
    lead = re.split(rb"[*?[\\]", b"".join(tokens))[0] if anchored else b""
    return _Rule(named, folders_only, anchored, _path_expression(tokens), lead)


def _path_expression(tokens: list[bytes]) -> bytes:
    names: list[list[bytes]] = [[]]
    for token in tokens:
        names.append([]) if token in (b"/", b"\\/") else names[-1].append(token)
    stretches: list[list[bytes]] = [[]]  # of names, between one `**` and the next
    for name in names:
        if len(name) == 1 and name[0].startswith(b"**"):
            stretches.append([])
        else:
            stretches[-1].append(_name_expression(name))
    *leading, last = stretches
    expression = b""
    for number, stretch in enumerate(leading):
        fixed = b"".join(name + b"/" for name in stretch)
        expression += b"(?>(?:[^/]++/)*?%s)" % fixed if number else fixed
    return expression + b"(?:[^/]++/)*" * bool(leading) + (b"/".join(last) or b"[^/]+")


def _name_expression(tokens: list[bytes]) -> bytes:
    pieces = [b""]  # between one `*` and the next
    for token in tokens:
        if token.startswith(b"*"):
            pieces.append(b"")
        elif token.startswith(b"["):
            pieces[-1] += _set_expression(token[1:-1])
        else:
            pieces[-1] += b"[^/]" if token == b"?" else re.escape(token[-1:])
    if len(pieces) == 1:
        return pieces[0] or b"(?!)"
    middle = b"".join(b"(?>[^/]*?%s)" % piece for piece in pieces[1:-1])
    return b"%s%s(?>[^/]*%s)" % (pieces[0], middle, pieces[-1])


def _set_expression(inside: bytes) -> bytes:
    negated, members = inside[:1] in (b"!", b"^"), set[int]()
    for name, low, high in _MEMBER.findall(inside[negated:]):
        if low:
            members.update(low, range(low[0], (high or low)[0] + 1))
        elif name in _CLASSES:
            members.update(_CLASSES[name].encode())
        else:
            return b"(?!)"
    return b"(?!/)[%s%s]" % (b"^" * negated, b"".join(b"\\x%02x" % m for m in sorted(members)))

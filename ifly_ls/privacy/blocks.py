"""Credentials that a row far above them announces: in private keys, Secrets and tables."""

import base64
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ifly_ls.privacy.labels import Claim, claim_of
from ifly_ls.privacy.values import Look, look_of

REACH = 200  # the most rows that a block other than a CSV file is followed for


class Span(NamedTuple):
    row: int
    start: int
    end: int


_IN_BASE64 = "|".join(  # a private key's header, at each of the three offsets that it can have
    base64.b64encode(b" " * offset + b"PRIVATE KEY-----")[4 if offset else 0 : -4].decode()
    for offset in range(3)
)
KEY_SIGN = rf"PRIVATE KEY(?: BLOCK)?-----|Private-Lines: |{_IN_BASE64}"
BLOCK_SIGN = rf"{KEY_SIGN}|kind: *.?Secret"
_KEY_START = re.compile(rf"BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----|Private-Lines: |({_IN_BASE64})")
_BASE64 = re.compile(r"(?:(?<=\\[nr])|(?<![\w+/\\]))[A-Za-z0-9+/]{16,}=*|(?<![\w+/\\])[\w+/]+=+")
_KEY_ROW = 40  # characters; no name in code is as long
_KEY_FIELD = re.compile(r"""[\W\s]*(?:[\w-]+: .*)?""")  # a blank row, or `Proc-Type: …`

_SECRET = re.compile(r"""\s*(?:- )?kind: *["']?Secret["']?\s*$""")
_DATA = re.compile(r"(\s*)(?:data|stringData):\s*$")
_ENTRY = re.compile(r"""\s*(?:[\w.-]+:\s+["']?)?(.*?)["']?$""")
_DOCUMENT_EDGE = ("---", "```", "kind:")

_INSERT = re.compile(r"(?i)insert\s+(?:\w+\s+){1,3}\S+\s*\(([^()]*)\)")
_TUPLE = re.compile(r"\(((?:'[^']*'|\([^()]*\)|[^()'])*+)\)")
_CELL = r"""{blank}*+
    (?: N?'(?P<a>[^']*)' | "(?P<b>[^"]*)" | `(?P<c>[^`]*)` | (?P<d>(?:{blank}*+[^\s{sign}])*+) )
    {blank}*+ (?:[{sign}]|$)"""
_CELLS = {
    sign: re.compile(_CELL.format(sign=sign, blank=rf"[^\S{sign}]"), re.VERBOSE) for sign in "|,;\t"
}
_CELL_SIGN = re.compile(r"[|\t,;]")
_LONGEST_HEADING, _LONGEST_HEADER = 30, 2000


def block_at(rows: Sequence[str], at: int) -> Iterator[Span]:
    """The credentials of the block that this row announces, if it does."""
    if found := _KEY_START.search(rows[at]):
        yield from _private_key(rows, at, 0 if found[1] else found.end())
    elif _SECRET.match(rows[at]):
        yield from _secret(rows, at)
    elif found := _INSERT.search(rows[at]):
        yield from _inserted(rows, at, found)
    elif at == 0 and (sign := _CELL_SIGN.search(rows[0])):
        yield from _table(rows, at, sign[0])
    elif "|" in rows[at] and "|" not in rows[at - 1]:
        yield from _table(rows, at, "|")


def _private_key(rows: Sequence[str], at: int, start: int) -> Iterator[Span]:
    """The header alone is common in code that handles keys: the key's own text must follow it."""
    for row in range(at, min(at + REACH, len(rows))):
        end = rows[row].find("-----END", start)
        runs = list(_BASE64.finditer(rows[row], start, end if end >= 0 else len(rows[row])))
        runs = [run for run in runs if _is_key_text(run[0])]
        yield from (Span(row, *run.span()) for run in runs)
        if end >= 0 or not (runs or row == at or _KEY_FIELD.fullmatch(rows[row])):
            return
        start = 0


def _is_key_text(run: str) -> bool:
    return run.endswith("=") or len(run) >= _KEY_ROW or look_of(run) >= Look.LIKELY


def _secret(rows: Sequence[str], at: int) -> Iterator[Span]:
    """Every literal value of a Kubernetes Secret. Its `data` may stand above its `kind`."""
    first, depth = at, -1
    while first > max(at - REACH // 2, 0) and not rows[first - 1].startswith(_DOCUMENT_EDGE):
        first -= 1
    for row in range(first, min(at + REACH // 2, len(rows))):
        text = rows[row]
        if row > at and text.lstrip().startswith((*_DOCUMENT_EDGE, "apiVersion:")):
            return
        if data := _DATA.match(text):
            depth = len(data[1])
        elif text.strip() and len(text) - len(text.lstrip()) <= depth:
            depth = -1
        elif depth >= 0 and (entry := _ENTRY.match(text.rstrip())) and look_of(entry[1]):
            yield Span(row, *entry.span(1))


def _inserted(rows: Sequence[str], at: int, header: re.Match[str]) -> Iterator[Span]:
    claims, start = [claim_of(name) for name in header[1].split(",")], header.end()
    for row in range(at, min(at + REACH, len(rows))):
        if row > at and _INSERT.search(rows[row]):  # it has its own columns
            return
        for values in _TUPLE.finditer(rows[row], start):
            cells = _cells(rows[row], ",", *values.span(1))
            yield from _in_columns(rows[row], row, cells, claims)
        if rows[row].rstrip().endswith(";"):
            return
        start = 0


def _table(rows: Sequence[str], at: int, sign: str) -> Iterator[Span]:
    if len(rows[at]) > _LONGEST_HEADER:
        return
    names = [rows[at][start:end] for start, end in _cells(rows[at], sign)]
    claims = [claim_of(name) if len(name) < _LONGEST_HEADING else Claim.NONE for name in names]
    if max(claims) < Claim.NAMED:
        return
    for row in range(at + 1, min(at + REACH, len(rows)) if at else len(rows)):
        if sign not in rows[row]:
            return
        yield from _in_columns(rows[row], row, _cells(rows[row], sign), claims)


def _cells(row: str, sign: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    found = _CELLS[sign].finditer(row, start, len(row) if end is None else end)
    return [cell.span(cell.lastgroup or 0) for cell in found]


def _in_columns(
    text: str, row: int, cells: list[tuple[int, int]], claims: list[Claim]
) -> Iterator[Span]:
    for (start, end), claim in zip(cells, claims, strict=False):
        if claim and is_credential(look_of(text[start:end]), min(claim, Claim.NAMED)):
            yield Span(row, start, end)


def is_credential(look: Look, claim: Claim) -> bool:
    """The less a value looks like one, the more surely the text around it must say so."""
    return look + claim >= Look.STRONG + Claim.HINT

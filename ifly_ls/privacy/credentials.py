"""Literal credentials inside ordinary files, and the text without them.

A value is one if its look (`values.py`) and the claim of the text around it (`surroundings.py`)
add up. Tokens of a well-known shape and passwords in addresses need no more evidence.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import Any

import re2

from ifly_ls.privacy import labels, paths
from ifly_ls.privacy.blocks import BLOCK_SIGN, REACH, Span, block_at, is_credential
from ifly_ls.privacy.labels import Claim
from ifly_ls.privacy.literals import Literal, literals
from ifly_ls.privacy.surroundings import CONTINUES, OPEN_END, ROWS_ABOVE, claim_on
from ifly_ls.privacy.tokens import SHAPES
from ifly_ls.privacy.values import look_of

__all__ = ["HIDDEN", "REACH", "hide", "hide_rows", "holds_hidden"]

HIDDEN = "<hidden>"

_TOKEN = rf"\b(?:{'|'.join(SHAPES.values())})"
_TOKENS = re.compile(_TOKEN, re.ASCII)
# Stand-ins, and words that begin like a token: `sk-fading-circle-wrapper`.
_MOCK_TOKEN = re.compile(r"[a-z]{2,4}(-[a-z]{1,12})+|.{2,12}[xX]{12,}|.*EXAMPLE")
_IN_ADDRESS = re.compile(
    r"""://[^\s/:"'`]{0,100}+:(?!\d{1,5}[/?\#])([^\s"'`]{1,200})@[\w\[$%{]
    | hooks?/(?=[a-zA-Z-]*\d)([\w-]{24,200})(?![\w./-])
    | ://([\w-]{20,200})@ | \b\w{1,100}+:([^\s"'`]{1,200})@(?:tcp|unix)\(
    | (?:sqlplus|thin:|\b(?:imp|exp)dp|connect\()\ ?[^/:\n]{1,40}/([^\s"'`]{1,200})@""",
    re.VERBOSE,
)
_SHAPE_SIGN = "|".join(
    [
        re.sub(r"\{\d\d+,?\}", "{6}", _TOKEN),  # long counted repeats swell an automaton
        r"://[^\s/]*(?::\S*)?@|@(?:tcp|unix)\(|sqlplus|thin:|connect\(.\w+/|(?:imp|exp)dp",
        r"://\S*hooks?/",
    ]
)
_COMMAND = r"""\s["']?(?:-[pPwauk]|--user)|(?i:identified )"""
_NAME = rf"(?i:{labels.PASSWORD}|pass|pw|secret|token|key|auth|cred|{labels.SECRET_ABROAD})"
_CALL = r"psk|\bsk |bearer|salt|pepper|cert|sign|hmac|jwt|crypt|cipher|fernet|client|cookie"
_WORD = rf"{_NAME}|(?i:{labels.LOGIN}|{_CALL}|mongo|redis)"
_QUOTED = r"""["'`][^\s"'`]{4}"""
_IN_SOURCE = [
    rf"(?:{_WORD}).*{_QUOTED}|{labels.PASSWORD_TYPE}|, for\w+: ",
    rf"""(?:{_WORD})[\w"'\].:]*[ \t]*(?:[=:(][ \t(]*| do|["'],|["'] \{{)$""",
    rf"""["'`].*(?:{_COMMAND}|(?i:bearer) )|["'](?:root|admin)["'],""",
    rf"(?i:{labels.PASSWORD}|secret|(?:api.?|account|access|[?&])key|token|login|&sig)"
    r"\w*(?:[:=：]| is) ?(?:\w+ ?/ ?)?[^\s.(]{6}",
]
_IN_TEXT = [_WORD, _COMMAND, r"(?i:user|admin|root|secure|community|sudo|smb|账号|用户名)"]
_LONG_ROW = 2000  # as in minified code, where only what follows a name is looked at
_OVERLAP = 40  # a value may itself hold something like a name
_NAMED_IN_LONG_ROW = re.compile(r"""(?i)(?:pass\w*|pwd|secret|token|key)\\?["']?\s?[:=]""")


def _automaton(pattern: str) -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # of UTF-8's bytes, which takes far fewer states
    options.max_mem = 16 << 20  # with RE2's default it keeps forgetting them, at twice the time
    return re2.compile(pattern.encode(), options)


# RE2 finds the few rows that are worth a closer look.
_SHAPED = _automaton(_SHAPE_SIGN)
_ROWS_OF_TEXT, _ROWS_OF_SOURCE = (
    _automaton(rf"(?m)(?:{'|'.join([*signs, _SHAPE_SIGN, BLOCK_SIGN, 'Пароль'])})")
    for signs in (_IN_TEXT, _IN_SOURCE)
)


def hide(text: str, path: str = "") -> str:
    """With `<hidden>` for each literal credential. Rows stay, and hiding twice changes nothing."""
    marked = _marked_rows(text, paths.is_source(path))
    if not marked:
        return text
    rows, spans = text.split("\n"), defaultdict(list)
    for span in _credentials(rows, marked, path):
        spans[span.row].append(span)
    for row, found in spans.items():
        rows[row] = _replaced(rows[row], sorted(found))
    return "\n".join(rows) if spans else text


def hide_rows(rows: Sequence[str], start: int, stop: int, path: str) -> list[str]:
    """These rows, as `hide` gives them, from the `REACH` rows around them and a table's header."""
    first = max(start - REACH, 0)
    header = rows[:1] if first else []
    around = hide("\n".join([*header, *rows[first : stop + REACH]]), path).split("\n")
    return around[len(header) :][start - first : min(stop, len(rows)) - first]


def holds_hidden(text: str) -> bool:
    return HIDDEN in text


def _marked_rows(text: str, is_source: bool) -> list[int]:
    data, marked = text.encode("utf-8", "replace"), list[int]()
    signs, row, offset, rest = _ROWS_OF_SOURCE if is_source else _ROWS_OF_TEXT, 0, 0, 0
    while rest >= 0 and (found := signs.search(data, rest)):
        row, offset = row + data.count(b"\n", offset, found.start()), found.start()
        marked.append(row)
        rest = data.find(b"\n", found.end())  # a `.*` in the pattern would multiply its states
    return marked


def _credentials(rows: list[str], marked: list[int], path: str) -> Iterator[Span]:
    done = -1
    for at in marked:
        yield from block_at(rows, at)
        if _SHAPED.search(rows[at].encode("utf-8", "replace")):
            yield from _shaped(rows[at], at)
        last = _last_row(rows, at)
        for row in range(max(at, done + 1), last + 1):
            above = tuple(rows[max(row - ROWS_ABOVE, 0) : row])
            is_small = len(rows[row]) + sum(map(len, above)) < _LONG_ROW
            spans = (_remembered if is_small else _claimed)(rows[row], above, path)
            yield from (Span(row, *span) for span in spans)
        done = max(done, last)


def _last_row(rows: list[str], at: int) -> int:
    """Of the statement or block that this row begins, as far as its words can speak for it."""
    last, is_open = at, OPEN_END.search(rows[at][-80:])
    for row in range(at + 1, min(at + ROWS_ABOVE + 1, len(rows))):
        if CONTINUES.match(rows[row]) or is_open:
            last = row
    return last


def _shaped(text: str, row: int) -> Iterator[Span]:
    for token in _TOKENS.finditer(text):
        if not _MOCK_TOKEN.fullmatch(token[0]):
            yield Span(row, *token.span())
    for login in _IN_ADDRESS.finditer(text):
        if look_of(login[login.lastindex or 0]):
            yield Span(row, *login.span(login.lastindex or 0))


def _claimed(text: str, above: tuple[str, ...], path: str) -> list[tuple[int, int]]:
    found, done = [], 0
    for literal in _literals(text, paths.is_source(path)):
        value = text[literal.start : literal.end]
        if literal.start < done or not (look := look_of(value)):
            continue
        claim = claim_on(literal, text, above)
        is_wording = paths.is_translation(path) or (value.isalpha() and value.istitle())
        if literal.may_be_code:
            claim = Claim.HINT if claim >= Claim.NAMED else Claim.NONE
        elif is_wording:
            claim = min(claim, Claim.HINT)
        if is_credential(look, claim):
            done = literal.end
            found.append((literal.start, literal.end))
    return found


# The rows around the cursor are judged at every key.
_remembered = lru_cache(maxsize=5 * REACH)(_claimed)


def _literals(text: str, is_source: bool) -> Iterator[Literal]:
    if len(text) < _LONG_ROW:
        yield from literals(text, is_source, 0, len(text))
    else:
        starts = [name.end() for name in _NAMED_IN_LONG_ROW.finditer(text)]
        for start, following in pairwise([*starts, len(text)]):
            # Little past the next name, or a row of names would be read once for each.
            end = min(following + _OVERLAP, start + _LONG_ROW)
            yield from islice(literals(text, is_source, start, end), 1)


def _replaced(text: str, spans: list[Span]) -> str:
    kept, done = [], 0
    for _, start, end in spans:
        if start >= done:
            kept += [text[done:start], HIDDEN]
        done = max(done, end)
    return "".join([*kept, text[done:]])

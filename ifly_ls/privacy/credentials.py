"""Literal credentials inside ordinary files, and the text without them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import re2

from ifly_ls.privacy.files import is_prose, is_source, is_wording
from ifly_ls.privacy.literals import could_be_credential, is_stand_in, kind_of
from ifly_ls.privacy.tokens import SHAPES

HIDDEN = "<hidden>"
Span = tuple[int, int]
_LOOK_BACK = 200  # characters before a name that can show what it is

_NAMED = r"(?i:pass|pw|secret|token|key|credential|auth|密码|口令|密钥|令牌)"
_TOKEN = rf"\b(?:{'|'.join(SHAPES.values())})"
_LOGIN_SIGN = r"://[^\s/]*:\S*@|@tcp\(|Bearer |Basic |curl .*(?:-u|--user) |(?i:identified by)"
_TOKEN_SIGN = re.sub(r"\{\d\d+,?\}", "{6}", _TOKEN)  # long counted repeats swell an automaton


def _automaton(pattern: str) -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # of UTF-8's bytes, which takes far fewer states
    return re2.compile(pattern.encode(), options)


# RE2 finds the few rows that are worth a closer look.
_ROWS_OF_SOURCE, _ROWS_OF_TEXT = (
    _automaton(rf"(?m)(?:{named}|{_TOKEN_SIGN}|{_LOGIN_SIGN}).*")
    for named in (rf"""{_NAMED}(?:.*["'`]|\w*=\S|\w*[ \t]*[=:][ \t]*\(?$)""", _NAMED)
)
_SHAPED = _automaton(f"{_TOKEN_SIGN}|{_LOGIN_SIGN}")

_TOKENS = re.compile(_TOKEN, re.ASCII)
_LOGINS = re.compile(
    r"""://[^\s/:"'`]{0,100}+:([^\s"'`/?#]{1,200})@[\w\[$%{]  # in a URL
    | \b\w{1,100}+:([^\s"'`]{1,200})@tcp\(  # in Go's addresses of MySQL
    | \b(?:Bearer|Basic)\ (?=[\w.+/=~-]{0,99}?(?:[\d=]|[a-z][A-Z]+[a-z]+[A-Z]))([\w.+/=~-]{12,}+)
    | \bcurl\ .{0,300}?(?:-u|--user)\ ["']?[\w.@-]++:([^\s"']++)
    | (?i:identified\ by)\ '([^'\n]++)'""",
    re.VERBOSE,
)
_NAME_END = re.compile(rf"{_NAMED}[\w.-]{{0,40}}+")
_NOT_NAME = re.compile(r"[^\w.-]+")
_STRING = r"""(?:[bruLN@]{1,2}|\[\]byte\()?(?P<quote>"{3}|'{3}|\\?["'`])
    (?P<value>(?:\\.|[^\n]){1,4000}?)(?P=quote)"""
_VALUE_BELOW = r"""["']?[,:]?(?:[ ]?\{)?\n[ \t]*"?(?:value|default)"?[ \t]*[:=][ \t]*"""
# How a string is given to the name that has just ended.
_ASSIGNED = re.compile(
    rf"""(?: \\?["'`]?[\])]{{0,2}}[ \t]*
             (?: (?:\[\d*\]|:[ \t]*[\w&'.\[\]| ]{{1,30}}?|\ string|\{{[^{{}}\n]*\}})?[ \t]*
                 (?:[:?!=]?==?|=>|<-|\|\||\?\?|\bor\b) | : )
             \s*(?:(?:[\w.]*(?:Secret|String)\w*)?\(\s*)?
           | ["'][ \t/]*(?:\n[ \t]*)?value= | {_VALUE_BELOW}
         ){_STRING}""",
    re.VERBOSE,
)
_PASSED = re.compile(rf"""(?:["'],[ \t]*(?:default=)?|\(|[ \t]+){_STRING}""", re.VERBOSE)
_BARE_VALUE = r"(?P<value>[^\s\"'`{\[(|>&*#<][^\s\"'`]*?)"
# In configuration, scripts and prose, where a value needs no quotes.
_BARE = re.compile(
    rf"""(?: ["']?[ \t]*(?::?=|[:：])[ \t]*(?:[|>]-?\n[ \t]+)? | {_VALUE_BELOW} )
         {_BARE_VALUE}[ \t]*(?:[,\\]?$|[ \t]\#)""",
    re.VERBOSE | re.MULTILINE,
)
_ELEMENT = re.compile(r"[\"']?>\s*(?P<value>[^<>\s]+)\s*</")
# In a command, a connection string or a query, which may stand inside any file.
_INLINE = re.compile(
    r"(?:=|:-|[ \t]+)(?P<value>[^\s\"'`;&,()\[\]{}<>\\=]+={0,2})(?![^\s\"'`;&\\}])"
)
_CODE = re.compile(r"[A-Za-z_]\w*(\.\w+)*[(\[].*|[a-z_]+(\.[A-Za-z_]\w*)+;?|[!$].*")


def hide(text: str, path: str = "") -> str:
    """With `<hidden>` for each literal credential. Rows stay, and hiding twice changes nothing."""
    data, lines = text.encode("utf-8", "replace"), list[str]()
    row = offset = 0
    for found in (_ROWS_OF_SOURCE if is_source(path) else _ROWS_OF_TEXT).finditer(data):
        row, offset = row + data.count(b"\n", offset, found.start()), found.start()
        lines = lines or text.split("\n")
        pair = "\n".join(lines[row : row + 2])  # a value may stand below its name
        if spans := sorted(_credentials(pair, len(lines[row]), path)):
            lines[row : row + 2] = _replaced(pair, spans).split("\n")
    return "\n".join(lines) if lines else text


def holds_hidden(text: str) -> bool:
    return HIDDEN in text


def _replaced(text: str, spans: list[Span]) -> str:
    kept, done = [], 0
    for start, end in spans:
        if start >= done:
            kept += [text[done:start], HIDDEN]
        done = max(done, end)
    return "".join([*kept, text[done:]])


def _credentials(text: str, row_end: int, path: str) -> Iterator[Span]:
    """Those that begin, or whose name stands, before `row_end`."""
    if _SHAPED.search(text[:row_end].encode("utf-8", "replace")):
        yield from _shaped(text[:row_end])
    for found in _NAME_END.finditer(text, 0, row_end):
        before = text[max(found.start() - _LOOK_BACK, 0) : found.end()]
        name = _NOT_NAME.split(before)[-1]
        if kind_of(name):
            for given, is_assigned in _values(
                before.removesuffix(name), name, text, found.end(), path
            ):
                if could_be_credential(name, given["value"], is_assigned):
                    yield given.span("value")


def _shaped(row: str) -> Iterator[Span]:
    """Credentials that need no name: tokens of a known shape, and passwords in addresses."""
    for token in _TOKENS.finditer(row):
        # Words joined by hyphens can begin like a token: `sk-fading-circle-wrapper`.
        if not re.fullmatch(r"[a-z]{2,4}(-[a-z]{1,12})+|.{2,12}[xX]{12,}", token[0]):
            yield token.span()
    for login in _LOGINS.finditer(row):
        group = login.lastindex or 0
        if not is_stand_in(login[group]):
            yield login.span(group)


def _values(
    before: str, name: str, text: str, end: int, path: str
) -> Iterator[tuple[re.Match[str], bool]]:
    """What may be given to the name that ends here, and whether it surely is its literal."""
    is_plain = not (is_source(path) or is_prose(path) or is_wording(path))
    if found := _ASSIGNED.match(text, end):
        is_choice = before.endswith(("? '", '? "'))  # the colon is that of `a ? "b" : "c"`
        yield found, not (is_choice or is_wording(path))
    elif found := _PASSED.match(text, end):
        is_setter = name.rpartition(".")[2].lower().startswith(("set", "with"))
        is_argument = before.endswith(("('", '("'))  # and not one of a list of names
        is_defined = name.isupper() and (is_argument or text[end] in " \t")
        if is_setter or is_defined or is_argument or name.startswith("--"):
            yield found, is_setter or is_defined
    elif found := _ELEMENT.match(text, end):
        yield found, is_plain
    elif not is_source(path) and (found := _BARE.match(text, end)):
        if not _CODE.fullmatch(found["value"]):
            yield found, is_plain
    elif found := _INLINE.match(text, end):
        is_option = name.startswith("-") or before.endswith("ENV ")
        is_in_string = not is_source(path) or any(before.count(quote) % 2 for quote in "\"'`")
        is_set = text[end] not in " \t" and (name.isupper() or is_in_string)
        if (is_option or is_set) and not _CODE.fullmatch(found["value"]):
            yield found, before.endswith((";", "; ", "ENV ")) or (is_plain and name.isupper())


REACH = 30  # rows around a value that can show what it is


def hide_rows(rows: Sequence[str], start: int, stop: int, path: str) -> list[str]:
    """These rows of a text, as `hide` would give them. Only `REACH` more on each side are read."""
    first = max(start - REACH, 0)
    around = hide("\n".join(rows[first : stop + REACH]), path).split("\n")
    return around[start - first : min(stop, len(rows)) - first]

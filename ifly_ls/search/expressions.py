"""ripgrep's regular expressions, written for RE2, whose `\\w` and `\\b` know only ASCII.

RE2 cannot look around. So for word boundaries a row is *spelled out*: each character stands
between two marks, `w` for a word's character and a line end for any other. There RE2's own `\\b`,
`^` and `$` see what kind of character is on each side, and matching stays linear.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import re2

from ifly_ls.core.errors import InputError

WORD = r"\pL\pM\p{Nd}\p{Nl}\p{Pc}"
_WORD_CATEGORIES = ("L", "M", "Nd", "Nl", "Pc")
_CLASSES = {
    r"\w": WORD,
    r"\W": r"\pC\pZ\pS\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po}\p{No}",
    r"\d": r"\p{Nd}",
    r"\D": r"\P{Nd}",
    r"\s": r"\t-\r\x85\pZ",
    r"\S": r"\pL\pM\pN\pP\pS\p{Cf}\p{Co}\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f",
}
_ASCII_CLASSES = {r"\s": "[:space:]", r"\S": "[:^space:]"}  # RE2's `\s` lacks the vertical tab
_ANCHORS = {"^": "^", r"\A": "^", "$": "$", r"\z": "$"}
_BOUNDARIES = {  # each as it is tested in a row that is spelled out
    r"\b": r"\b",
    r"\B": r"\B",
    **dict.fromkeys([r"\<", r"\b{start}"], r"(?m:^)\b"),
    **dict.fromkeys([r"\>", r"\b{end}"], r"\b(?m:$)"),
    r"\b{start-half}": "(?m:^)",
    r"\b{end-half}": "(?m:$)",
}
_ESCAPE = r"\\[pPxuU]\{[^}]*\}|\\[pP].|\\x..|\\u.{4}|\\U.{8}|\\\d+|\\."
_MEMBER = re.compile(rf"\[:\^?\w+:\]|{_ESCAPE}|&&|--|~~|.", re.DOTALL)
_TOKEN = re.compile(
    rf"\\Q.*?(?:\\E|\Z)|\\b\{{[a-z-]+\}}|{_ESCAPE}|\[\^?+\]?+(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]"
    r"|\(\?(?:P?<\w+>|[a-zA-Z-]*[:)])|\{ *\d+ *(?:, *\d* *)?\}|\{,\d*\}|.",
    re.DOTALL,
)
_CODE_POINT = re.compile(r"\\[uU]\{?([0-9a-fA-F]+)\}?")
_PROPERTY = re.compile(r"(\\[pP])\{?(?:(?i:sc|script|gc)=)?(\w)(\w*)\}?")
_LINE_END = re.compile(r"\[?\\(?:n|[xuU]\{?0*[aA]\}?)\]?")
_NOT_RIPGREPS = re.compile(r"\\(?:\d+|C|b\{.*)")  # RE2 would take these for something else
HAS_LINE_END = "pattern: it holds a line end, but rows are matched one at a time."


def tokens_of(source: str) -> list[str]:
    """Each is one character to match, an operator, an anchor or a boundary."""
    return _unstacked([part for token in _TOKEN.findall(source) for part in _checked(token)])


def literal_tokens(text: str) -> list[str]:
    return [re2.escape(c) if c.isascii() and c not in "<>" else c for c in text]


def has_boundary(tokens: Sequence[str]) -> bool:
    return any(token in _BOUNDARIES for token in tokens)


def is_plain_in_ascii(tokens: Sequence[str]) -> bool:
    """Whether RE2 has all its boundaries."""
    return all(_BOUNDARIES.get(token, token) == token for token in tokens)


def for_text(tokens: Sequence[str], is_ascii: bool) -> str:
    """For many rows at once. A boundary that RE2 would get wrong there is left out."""

    def written(token: str) -> str:
        if token in _ANCHORS:
            return f"(?m:{_ANCHORS[token]})"
        if token in _BOUNDARIES:
            return token if is_ascii and _BOUNDARIES[token] == token else "(?:)"
        return token if _is_operator(token) else _character(token, is_ascii)

    return "".join(map(written, tokens))


def for_spelled_out(tokens: Sequence[str]) -> str:
    """For one row. Its first group is the match."""

    def written(token: str) -> str:
        if token in _ANCHORS:
            return r"\A" if _ANCHORS[token] == "^" else r"\z"
        if token in _BOUNDARIES:
            return f"(?:{_BOUNDARIES[token]})"
        return token if _is_operator(token) else rf"(?:[w\n]{_character(token, False)}[w\n])"

    return rf"\A(?s:...)*?({''.join(map(written, tokens))})"


def spelled_out(row: str) -> str:
    marks = ("w" if unicodedata.category(c).startswith(_WORD_CATEGORIES) else "\n" for c in row)
    return "".join(mark + character + mark for character, mark in zip(row, marks, strict=True))


def required_literals(tokens: Sequence[str]) -> list[list[bytes]]:
    """For each alternative of an expression, literals that all its matches hold in some case."""
    alternatives, depth = [[""]], 0
    for token in tokens:
        literals, character = alternatives[-1], token[-1]
        depth += token.startswith("(") - (character == ")" and token[0] != "\\")
        is_sign = len(token) == 2 and token[0] == "\\" and not character.isalnum()
        is_plain = token not in ".^$+()" if len(token) == 1 else is_sign and character not in "<>"
        if depth:
            literals.append("")
        elif token == "|":
            alternatives.append([""])
        elif token != "+" and _is_repetition(token):
            literals[-1:] = [literals[-1][:-1], ""]
        elif is_plain and (character.isascii() or character.lower() == character.upper()):
            literals[-1] += character
        else:
            literals.append("")
    return [[literal.encode() for literal in literals if literal] for literals in alternatives]


def _checked(token: str) -> Iterator[str]:
    if _LINE_END.fullmatch(token):
        raise InputError(HAS_LINE_END)
    if token.startswith("{,"):
        raise InputError(f"pattern: {token} lacks its least count; write {{0{token[1:]}.")
    if _NOT_RIPGREPS.fullmatch(token) and token not in _BOUNDARIES:
        raise InputError(f"pattern: {token[:50]} is no escape, and there are no backreferences.")
    if token.startswith(r"\Q"):
        yield from literal_tokens(token[2:].removesuffix(r"\E"))
    elif _is_repetition(token):  # to RE2, `{1, 2}` and `{01}` are plain text
        yield re.sub(r" |\b0+(?=\d)", "", token)
    else:
        yield token


def _unstacked(tokens: Sequence[str]) -> list[str]:
    """RE2 repeats a repetition only inside brackets: `a{2}*` becomes `(?:a{2})*`."""
    written: list[str] = []
    opened: list[int] = []
    start, repetition = 0, ""  # where the last operand begins, and what follows it so far
    for token in tokens:
        if not _is_repetition(token):
            start = opened.pop() if token == ")" and opened else len(written)
            opened += [start] if token[0] == "(" and token[-1] != ")" else []
            repetition = ""
        elif token == "?" and _is_repetition(repetition):  # it only makes that one lazy
            repetition += token
        else:
            if repetition:
                written[start:] = ["(?:", *written[start:], ")"]
            repetition = token
        written.append(token)
    return written


def _is_repetition(token: str) -> bool:
    return token in ("*", "+", "?") or (token.startswith("{") and token.endswith("}"))


def _is_operator(token: str) -> bool:
    return token[0] in "()|" or _is_repetition(token)


def _character(token: str, is_ascii: bool) -> str:
    """For ASCII, RE2's own classes will do, and are far smaller."""

    def member(text: str) -> str:
        if text in ("[", "&&", "--", "~~"):
            raise InputError(
                f"pattern: {token[:50]} nests or combines classes, which cannot be run; "
                f"for the sign itself, write \\{text[0]}."
            )
        if code := _CODE_POINT.fullmatch(text):
            return rf"\x{{{code[1]}}}"
        if named := _PROPERTY.fullmatch(text):
            return f"{named[1]}{{{named[2].upper()}{named[3]}}}"
        return (_ASCII_CLASSES if is_ascii else _CLASSES).get(text, text)

    if token[0] == "[" and len(token) > 1:
        return f"[{''.join(map(member, _MEMBER.findall(token[1:])))}"
    return f"[{member(token)}]" if token in _CLASSES else token if token == "[" else member(token)

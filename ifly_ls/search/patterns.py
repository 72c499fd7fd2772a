"""What an exact search looks for: a literal or a regular expression, matched row by row."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import re2

from ifly_ls.core.errors import InputError
from ifly_ls.privacy.credentials import HIDDEN

LONGEST_PATTERN = 2000  # characters
_NOT_WORD = r"[^\pL\pM\pN_]"
_TOKEN = re.compile(
    r"\\Q.*?(?:\\E|\Z)|\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\\d+|\\."
    r"|\[\^?+\]?+(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]|\{\d+(?:,\d*)?\}|.",
    re.DOTALL,
)
_OPEN_QUOTE = re.compile(r"\\Q(?!.*\\E).*", re.DOTALL)
_KNOWS_ENDS = re.compile(r"\\[AzC]|\(\?[a-zA-Z]*-")  # would tell a row from a whole file
_UNSUPPORTED = {
    r"\(\?<?[=!]": "look-ahead or look-behind",
    r"\\[1-9k]|\(\?P=": "backreferences",
}


class Pattern:
    """Works on UTF-8. Raises InputError for what RE2 cannot run."""

    def __init__(
        self, text: str, regex: bool = False, word: bool = False, ignore_case: bool = False
    ) -> None:
        _check(text)
        source = text if regex else re2.escape(text)
        _compile(source, ignore_case)  # alone, or `a)(b` would pass inside our brackets
        if any(map(_OPEN_QUOTE.fullmatch, _TOKEN.findall(source))):
            source += r"\E"
        self.literals = _required_literals(source)
        source = f"(?:^|{_NOT_WORD})({source})(?:{_NOT_WORD}|$)" if word else f"({source})"
        self._in_row = _compile(source, ignore_case)
        self._by_row = regex and bool(_KNOWS_ENDS.search(text))
        # A match runs on to the end of its row, so that no row is found twice.
        if regex or word or ignore_case:
            self._in_text = _compile(f"(?m){source}.*", ignore_case, capture=False)
        else:  # a match costs a tenth of one through RE2's Python binding
            self._in_text = re.compile(re.escape(text.encode()) + b".*")

    def rows(self, text: bytes) -> Iterator[int]:
        """The matching rows, from 0."""
        if not text:
            return
        text = text.removesuffix(b"\n")
        if self._by_row:
            yield from (n for n, row in enumerate(text.split(b"\n")) if self._in_row.search(row))
            return
        row, counted, last = 0, 0, -1
        for match in self._in_text.finditer(text):
            row += text.count(b"\n", counted, counted := match.start())
            if row > last:  # an empty match may follow, at the row's end
                yield (last := row)

    @cached_property
    def prefilter(self) -> "Pattern":
        """Matches every row that this one can match once its credentials are hidden.

        So whether a row is found never depends on the value that is hidden in it.
        """
        needed = []
        for literals in self.literals:
            parts = (part for text in literals for part in re.split("[<>]", text.decode()))
            sure = [part for part in parts if part.lower() not in HIDDEN]
            needed.append(re2.escape(max(sure, key=len, default="")))
        return Pattern("|".join(needed) if all(needed) else "^", regex=True, ignore_case=True)

    def span(self, row: str) -> tuple[int, int]:
        """The columns of the first match in a row that has one."""
        data = row.encode()
        first, end = self._in_row.search(data).span(1)
        return len(data[:first].decode(errors="ignore")), len(data[:end].decode(errors="ignore"))


def _check(text: str) -> None:
    if not text:
        raise InputError("pattern: it is empty.")
    if len(text) > LONGEST_PATTERN:
        raise InputError(f"pattern: it is longer than {LONGEST_PATTERN:,} characters.")
    if "\n" in text or "\r" in text:
        raise InputError("pattern: it holds a line end, but rows are matched one at a time.")


def _compile(source: str, ignore_case: bool, capture: bool = True) -> Any:
    options = re2.Options()
    options.case_sensitive, options.never_capture = not ignore_case, not capture
    options.never_nl, options.log_errors = True, False
    try:
        return re2.compile(source.encode(), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")[:200]
        lacks = [f"; it has no {name}" for s, name in _UNSUPPORTED.items() if re.search(s, cause)]
        raise InputError(f"pattern: RE2 refuses it ({cause}){''.join(lacks)}.") from None


def _required_literals(source: str) -> list[list[bytes]]:
    """For each alternative of an expression, literals that all its matches hold in some case."""
    alternatives, depth = [[""]], 0
    for token in _TOKEN.findall(source):
        literals, character = alternatives[-1], token[-1]
        depth += (token == "(") - (token == ")")
        is_plain = token not in ".^$+()" if len(token) == 1 else _is_escaped_sign(token)
        if depth:
            literals.append("")
        elif token == "|":
            alternatives.append([""])
        elif token in "*?" or (token[0] == "{" and len(token) > 1):
            literals[-1:] = [literals[-1][:-1], ""]
        elif token == r"\Q\E":
            return [[]]  # a repetition after it belongs to what stands before
        elif is_plain and (character.isascii() or character.lower() == character.upper()):
            literals[-1] += character
        else:
            literals.append("")
    return [[literal.encode() for literal in literals if literal] for literals in alternatives]


def _is_escaped_sign(token: str) -> bool:
    return len(token) == 2 and token[0] == "\\" and not token[1].isalnum()

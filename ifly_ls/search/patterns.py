"""What an exact search looks for: a literal or a regular expression, matched row by row."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import re2

from ifly_ls.core.errors import InputError
from ifly_ls.privacy.credentials import HIDDEN
from ifly_ls.search import expressions

LONGEST_PATTERN = 2000  # characters
_MOST_MEMORY = 64 << 20  # a repeated class of every script's letters is large
_UNSUPPORTED = {
    r"\(\?<?[=!]": "look-ahead or look-behind",
    r"\\[1-9k]|\(\?P=": "backreferences",
}


class Pattern:
    """Works on UTF-8. Raises InputError for what cannot be run in linear time."""

    def __init__(
        self, text: str, regex: bool = False, word: bool = False, ignore_case: bool = False
    ) -> None:
        _check(text)
        self._tokens = expressions.tokens_of(text) if regex else expressions.literal_tokens(text)
        self._word, self._ignore_case = word, ignore_case
        self._compiled: dict[tuple[bool, bool], Any] = {}
        self.literals = expressions.required_literals(self._tokens)
        self._has_boundary = expressions.has_boundary(self._tokens)
        self._is_plain_in_ascii = expressions.is_plain_in_ascii(self._tokens)
        if regex:  # alone, or `a)(b` would pass inside our brackets
            self._compile(expressions.for_text(self._tokens, is_ascii=True))
        elif not (word or ignore_case):  # a match costs a tenth of one through RE2's binding
            plain = re.compile(b"(%s).*" % re.escape(text.encode()))
            self._compiled = {(a, b): plain for a in (True, False) for b in (True, False)}

    def rows(self, text: bytes) -> Iterator[int]:
        """The matching rows, from 0."""
        if not text:
            return
        text = text.removesuffix(b"\n")
        row, counted, last, is_ascii = 0, 0, -1, text.isascii()
        for match in self._in_text(is_ascii, captures=False).finditer(text):
            row += text.count(b"\n", counted, counted := match.start())
            if row > last:  # an empty match may follow, at the row's end
                last = row
                if self._is_exact(is_ascii) or self._span(
                    text[text.rfind(b"\n", 0, counted) + 1 : match.end()].decode(errors="replace")
                ):
                    yield row

    @cached_property
    def prefilter(self) -> "Pattern":
        """Matches every row that this one can match once its credentials are hidden.

        So whether a row is found never depends on the value that is hidden in it.
        """
        needed = []
        for literals in self.literals:
            parts = (part for text in literals for part in re.split("[<>]", text.decode()))
            sure = [part for part in parts if part.lower() not in HIDDEN]
            needed.append("".join(expressions.literal_tokens(max(sure, key=len, default=""))))
        return Pattern("|".join(needed) if all(needed) else "^", regex=True, ignore_case=True)

    def span(self, row: str) -> tuple[int, int]:
        """The columns of the first match in a row that has one."""
        return self._span(row) or (0, 0)

    def _span(self, row: str) -> tuple[int, int] | None:
        is_exact = self._is_exact(row.isascii())
        data = (row if is_exact else expressions.spelled_out(row)).encode()
        matcher = self._in_text(row.isascii(), captures=True) if is_exact else self._spelled_out
        if not (match := matcher.search(data)):
            return None
        first, end = (len(data[:at].decode(errors="ignore")) for at in match.span(1))
        return (first, end) if is_exact else (first // 3, end // 3)

    def _is_exact(self, is_ascii: bool) -> bool:
        """Otherwise each row that is found must be spelled out, and matched again."""
        return self._is_plain_in_ascii if is_ascii else not self._has_boundary

    def _in_text(self, is_ascii: bool, captures: bool) -> Any:
        """A match runs on to the end of its row, so that no row is found twice."""
        if (is_ascii, captures) not in self._compiled:
            source = f"({expressions.for_text(self._tokens, is_ascii)})"
            if self._word:
                other = r"\W" if is_ascii else f"[^{expressions.WORD}]"
                source = f"(?:(?m:^)|{other}){source}(?:{other}|(?m:$))"
            self._compiled[is_ascii, captures] = self._compile(f"{source}.*", captures)
        return self._compiled[is_ascii, captures]

    @cached_property
    def _spelled_out(self) -> Any:
        whole = [r"\b{start-half}", "(?:", *self._tokens, ")", r"\b{end-half}"]
        source = expressions.for_spelled_out(whole if self._word else self._tokens)
        return self._compile(source, in_one_row=False)

    def _compile(self, source: str, captures: bool = True, in_one_row: bool = True) -> Any:
        options = re2.Options()
        options.case_sensitive, options.never_capture = not self._ignore_case, not captures
        options.never_nl, options.log_errors, options.max_mem = in_one_row, False, _MOST_MEMORY
        try:
            return re2.compile(source.encode(), options)
        except re2.error as error:
            cause = error.args[0].decode(errors="replace")[:200]
            lacks = [f"; it has no {n}" for s, n in _UNSUPPORTED.items() if re.search(s, cause)]
            raise InputError(f"pattern: RE2 refuses it ({cause}){''.join(lacks)}.") from None


def _check(text: str) -> None:
    if not text:
        raise InputError("pattern: it is empty.")
    if len(text) > LONGEST_PATTERN:
        raise InputError(f"pattern: it is longer than {LONGEST_PATTERN:,} characters.")
    if "\n" in text or "\r" in text:
        raise InputError(expressions.HAS_LINE_END)

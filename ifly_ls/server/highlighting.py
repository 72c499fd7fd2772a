"""Code as runs of [class, text], so that the page can colour it without ever parsing markup."""

import time
from contextlib import suppress

from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import STANDARD_TYPES
from pygments.util import ClassNotFound

Runs = list[tuple[str, str]]
_LONGEST_LINE, _LONGEST_TEXT = 400, 200_000  # a lexer's patterns can be slow on more
_SECONDS = 0.3


def highlighted(code: str, language: str, path: str) -> Runs:
    """The runs always join up to the code; what is too costly to lex stays plain."""
    runs: Runs = []
    end, deadline = 0, time.monotonic() + _SECONDS
    if len(code) <= _LONGEST_TEXT and max(map(len, code.split("\n"))) <= _LONGEST_LINE:
        with suppress(ClassNotFound):
            try:
                lexer = get_lexer_by_name(language.replace("_", ""))
            except ClassNotFound:
                lexer = get_lexer_for_filename(path)
            for _, kind, text in lexer.get_tokens_unprocessed(code + "\n"):
                if not code.startswith(text, end) or time.monotonic() > deadline:
                    break
                runs.append(
                    (next(filter(None, map(STANDARD_TYPES.get, reversed(kind.split()))), ""), text)
                )
                end += len(text)
    return [*runs, ("", code[end:])]

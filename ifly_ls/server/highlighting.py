"""Code as runs of [class, text], so that the page can colour it without ever parsing markup."""

import time
from contextlib import suppress

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.lexers.special import TextLexer
from pygments.token import STANDARD_TYPES
from pygments.util import ClassNotFound

Runs = list[tuple[str, str]]
_LONGEST_LINE, _LONGEST_TEXT = 400, 200_000  # a lexer's patterns can be slow on more
_SECONDS = 0.3


def highlighted(code: str, language: str, path: str) -> Runs:
    """The runs always join up to the code; what is too costly to lex stays plain."""
    if len(code) > _LONGEST_TEXT or max(map(len, code.split("\n"))) > _LONGEST_LINE:
        return [("", code)]
    lexer, runs, end = _lexer(language, path), [], 0
    deadline = time.thread_time() + _SECONDS
    for _, kind, text in lexer.get_tokens_unprocessed(code + "\n"):
        if not code.startswith(text, end) or time.thread_time() > deadline:
            break
        classes = (STANDARD_TYPES.get(ancestor) for ancestor in reversed(kind.split()))
        runs.append((next(filter(None, classes), ""), text))
        end += len(text)
    return [*runs, ("", code[end:])]


def _lexer(language: str, path: str) -> Lexer:
    with suppress(ClassNotFound):
        return get_lexer_by_name(language.replace("_", ""))
    with suppress(ClassNotFound):
        return get_lexer_for_filename(path)
    return TextLexer()

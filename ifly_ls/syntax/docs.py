"""A definition's doc comment, or its first sentence, read from the text when it is wanted."""

import html
import re
from collections.abc import Sequence
from inspect import cleandoc
from textwrap import indent, shorten

from ifly_ls.syntax.language import Language, literals
from ifly_ls.syntax.outline import Symbol

_MAX_LENGTH = 200  # characters; a longer sentence costs a prompt more than it tells
_DOCSTRING_ROWS = 12  # enough for any first sentence

_DOCSTRING = re.compile(r"""\s*[rRuU]?("{3}|'{3}|"|')(.*?)(?:\1|\Z)""", re.DOTALL)
_MARKER = re.compile(r"^[ \t]*(?:/\*+!?|\*+/|\*+|/{2,}!?|#+|-{2,})?|\*+/$", re.MULTILINE)
_DIRECTIVE = re.compile(r"^ ?(?:eslint-|@ts-|go:|nolint|noqa|type:|[-=*#/]{4}).*\n?", re.MULTILINE)
_REFERENCE = re.compile(r'\{@\w+ ([^{}]*)\}|<(?:see|\w*paramref) \w+="([^"]*)" ?/>')
_MARKUP = re.compile(r"</?(?:summary|p|b|i|c|em|tt|code|para|inheritdoc)\s*/?>|[@\\]brief\b")
_PARAGRAPH_END = re.compile(r"\n\s*(?:\n|[@:\\]\w|<\w)|^@\w")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\.)[.!?](?= |$)|[。！？]")


def summary(symbol: Symbol, lines: Sequence[str], table: Language) -> str:
    """Empty if it has no doc comment."""
    found = _docstring(symbol, lines, _DOCSTRING_ROWS) if table.docstrings else None
    text = found[2] if found else ""
    text = _REFERENCE.sub(r"\1\2", text or _comment(symbol, lines, table))
    paragraph = _PARAGRAPH_END.split(_MARKUP.sub("", text).strip(), maxsplit=1)[0]
    words = html.unescape(" ".join(paragraph.split()))
    end = _SENTENCE_END.search(words)
    sentence = words[: end.end()] if end else words
    return shorten(sentence, _MAX_LENGTH, placeholder="…")


def with_signature(symbol: Symbol, lines: Sequence[str], table: Language) -> str:
    """The signature and the whole doc comment, without the body."""
    found = _docstring(symbol, lines, len(lines)) if table.docstrings else None
    above = [line.strip() for line in lines[symbol.top : symbol.span[0]]]
    below = [indent(cleandoc(found[0]), "    ")] if found else []
    return "\n".join([*above, symbol.signature, *below])


def _docstring(symbol: Symbol, lines: Sequence[str], most_rows: int) -> re.Match[str] | None:
    if not symbol.body:
        return None
    row, column, last, _ = symbol.body
    return _DOCSTRING.match("\n".join(lines[row : min(row + most_rows, last + 1)]), column)


def _comment(symbol: Symbol, lines: Sequence[str], table: Language) -> str:
    above = "\n".join(lines[symbol.top : symbol.span[0]])
    comments = [each[0] for each in literals(table).finditer(above) if not each["string"]]
    blocks = [each for each in comments if each.startswith("/**")]
    return _DIRECTIVE.sub("", _MARKER.sub("", "\n".join(blocks[-1:] or comments)))

"""What a person would read next: the definitions that a passage calls or names."""

import re
from collections.abc import Iterator
from itertools import islice

from ifly_ls.index.roles import Role
from ifly_ls.knowledge.answers.passages import Passage, around
from ifly_ls.syntax import lexing
from ifly_ls.syntax.outline import Kind
from ifly_ls.syntax.project import Definition

_MOST_NAMES = 25  # of one passage
_MOST_NAMESAKES = 2  # of a name in prose, or of one whose receiver's type is unknown
_OF_A_FUNCTION = 3  # passages
_NAME_IN_PROSE = re.compile(r"\b(?:[A-Za-z]\w*_\w+|[A-Za-z][a-z0-9]+[A-Z]\w*)\b")


def leads_of(passage: Passage) -> list[Passage]:
    source, index = passage.source, passage.source.index
    found: list[Passage] = []
    with index.codebase.lock:
        named = _in_prose(passage) if passage.role == Role.DOCUMENT else _in_code(passage)
        for definition in dict.fromkeys(named):
            symbol, file = index.codebase.symbol(definition), index.find(definition.path)
            if file is not None and index.column("file_role")[file] == Role.SOURCE:
                count = _OF_A_FUNCTION if symbol.kind == Kind.FUNCTION else 1
                found += around(source, file, symbol.row)[:count]
    return [each for each in dict.fromkeys(found) if each.chunk != passage.chunk]


def _in_code(passage: Passage) -> Iterator[Definition]:
    codebase = passage.source.index.codebase
    code, start = codebase.code(passage.path), passage.rows.start
    start = code.offset(start, 0)
    names = lexing.names(code.table).finditer(
        code.text, start, start + sum(map(len, passage.lines)) + len(passage.lines)
    )
    defined = {name[0]: name.start() for name in names if codebase.project.defining(name[0])}
    for name, offset in islice(defined.items(), _MOST_NAMES):
        resolution = codebase.resolve(passage.path, offset)
        yield from resolution.definitions if resolution.is_known else _if_rare(passage, name)


def _in_prose(passage: Passage) -> Iterator[Definition]:
    for name in islice(dict.fromkeys(_NAME_IN_PROSE.findall(passage.text)), _MOST_NAMES):
        yield from _if_rare(passage, name)


def _if_rare(passage: Passage, name: str) -> list[Definition]:
    found = list(passage.source.index.codebase.project.defining(name))
    return found if len(found) <= _MOST_NAMESAKES else []

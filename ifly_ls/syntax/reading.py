"""Texts to `Code`, by way of the workers in which tree-sitter runs."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import msgspec
from cachetools import LRUCache, cached

from ifly_ls.core.workers import Pool, WorkerFailed, usable_cores
from ifly_ls.syntax import catalogue
from ifly_ls.syntax.code import Code
from ifly_ls.syntax.outline import Outline
from ifly_ls.syntax.scopes import Scopes

_PARSER = "ifly_ls.syntax.parser"
_HUNG_SECONDS = 10.0
_IDLE_SECONDS = 300.0
_CACHED_CHARACTERS = 2_000_000  # about 20 MB; typing fills it with outdated versions of files
_CACHED_EXCERPTS = 64
_WORTH_A_WORKER = 200_000  # characters; a second worker takes as long to start as these to parse

_pool = Pool("parser", min(usable_cores(), 4), _IDLE_SECONDS)
_decode = msgspec.msgpack.Decoder(Scopes).decode


def _size(code: Code) -> int:
    return min(len(code.raw) + 1000, _CACHED_CHARACTERS // 2)


# By content, so no entry can be out of date.
@cached(LRUCache(_CACHED_CHARACTERS, _size), lock=threading.Lock())
def read(text: str, language: str) -> Code:
    return _code(text, language, is_excerpt=False)


# Each key makes a new one, which would push whole files out of their cache.
@cached(LRUCache(_CACHED_EXCERPTS), lock=threading.Lock())
def read_excerpt(text: str, language: str) -> Code:
    """Code alone, without the markup that its language has around it."""
    return _code(text, language, is_excerpt=True)


def _code(text: str, language: str, is_excerpt: bool) -> Code:
    table = catalogue.table(language)
    return Code(
        text, table, partial(_scopes, text, language, is_excerpt) if table.grammar else Scopes
    )


def parse_all(codes: Sequence[Code]) -> None:
    """Have the scopes of many texts at hand, sooner than by asking for each."""
    waiting = [code for code in codes if "scopes" not in vars(code)]
    if sum(len(code.raw) for code in waiting) > _WORTH_A_WORKER:
        with ThreadPoolExecutor(_pool.size + 1) as threads:
            list(threads.map(lambda code: (code.text, code.scopes), waiting))


@cached(LRUCache(64), lock=threading.Lock())
def outline(text: str, language: str, path: str) -> Outline:
    return _run("parse", text, language, path) or Outline(language)


def _scopes(text: str, language: str, is_excerpt: bool) -> Scopes:
    packed = _run("packed_scopes", text, language, is_excerpt)
    return _decode(packed) if packed else Scopes()


def _run(job: str, *arguments: Any) -> Any:
    """None for a text that the parser cannot read. The index names such files."""
    with _pool.worker() as worker:
        try:
            return worker.run(f"{_PARSER}:{job}", *arguments, seconds=_HUNG_SECONDS)
        except WorkerFailed:
            return None

"""What a worker process does. Only here does tree-sitter run, for it can crash or hang."""

import time
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from ifly_ls.core.files import Skipped
from ifly_ls.core.text import printable
from ifly_ls.index.admission import admit
from ifly_ls.index.parsed import Cleared, Parsed, Task, parse_text, skipped
from ifly_ls.syntax.catalogue import language_of
from ifly_ls.syntax.outline import Outline
from ifly_ls.syntax.parser import Reparser

if TYPE_CHECKING:
    from ifly_ls.index.analysis import Analysis


def parse_files(tasks: list[Task], max_bytes: int) -> list[Parsed]:
    return [_read(task, max_bytes) for task in tasks]


def analyze_files(tasks: list[Task], max_bytes: int) -> "Analysis":
    return _analyze(parse_files(tasks, max_bytes))


def analyze_document(uri: str, path: str, language: str, text: str, fault: str) -> "Analysis":
    try:
        parsed = parse_text(path, language, text, fault or partial(_outline, _reparser(uri)))
    except Exception:
        _reparser.cache_clear()  # its tree may be half updated
        raise
    return _analyze([parsed])


def _analyze(batch: list[Parsed]) -> "Analysis":
    from ifly_ls.index.analysis import analyze

    return analyze(batch)


def _outline(parser: Reparser, text: str, language: str, path: str) -> Outline:
    """A module is named after its file, and that name need not be UTF-8."""
    return parser.parse(text, language, printable(path))


@lru_cache(maxsize=4)
def _reparser(uri: str) -> Reparser:
    return Reparser()


def _read(task: Task, max_bytes: int) -> Parsed:
    cleared = task.source.decode() if isinstance(task.source, Cleared) else ""
    try:
        text = cleared or admit(task.path, task.source, max_bytes, task.encoding)
    except Skipped as reason:
        return skipped(task.path, task.stamp, str(reason))
    modified = time.time()
    if isinstance(task.source, Path):
        with suppress(OSError):
            modified = task.source.stat().st_mtime
    language = language_of(task.path, text)
    how = task.fault or partial(_outline, Reparser())
    return parse_text(
        task.path, language, text, how, task.stamp, int(modified * 1000), bool(cleared)
    )

"""Reading libraries in the background, ahead of the keystrokes that will need them."""

import logging
import re
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from ifly_ls.core.pauses import Pauses
from ifly_ls.libraries.memory import Memory
from ifly_ls.libraries.project import Origin, ProjectWithLibraries
from ifly_ls.syntax import catalogue
from ifly_ls.syntax.imports import resolve
from ifly_ls.syntax.inference.sites import MAX_LINE
from ifly_ls.syntax.outline import Outline
from ifly_ls.syntax.project import Project, is_library
from ifly_ls.syntax.types import Receiver, Types

_AFTER_MISS_SECONDS = 0.03  # by then the keystroke that missed has its answer
_PATIENCE_SECONDS = 1.5  # for which one job gives way to requests
_MAX_WAITING = 8  # files; an editor that restores a hundred tabs shows few of them
_ROWS_NEAR, _ROWS_OPENED = 12, 120  # whose types are followed: at a cursor, and without one
_ACCESS = re.compile(r"[\w)\]](?:\.|->|::)|\w\(")


class Libraries:
    def __init__(self) -> None:
        self._memory = Memory()
        self._changed = threading.Condition()
        self._waiting: dict[object, tuple[float, Callable[[], None]]] = {}  # each with its time
        self._is_reading = False
        self.pauses = Pauses()

    def project(
        self, own: Project, root: Path | None, path: str, language: str, waits: bool
    ) -> ProjectWithLibraries:
        """For a file under a root; without one, no library is read.

        One that `waits` reads what it needs at once. Any other knows only what has been read ahead.
        """
        ecosystem = catalogue.table(language).ecosystem if root else ""
        origin = Origin(ecosystem, root or Path(), path)
        return ProjectWithLibraries(own, origin, self._memory, waits)

    def follow(
        self, project: ProjectWithLibraries, outline: Outline, lines: Sequence[str], row: int
    ) -> None:
        """Read in the background what a project misses at this cursor. The next one knows it."""
        project.on_miss = partial(self._missed, outline, lines, row)

    def later(self, key: object, seconds: float, read: Callable[[], None]) -> None:
        """Run on the reading thread, in place of what still waits under this key."""
        with self._changed:
            self._waiting.pop(key, None)
            self._waiting[key] = time.monotonic() + seconds, read
            if len(self._waiting) > _MAX_WAITING:
                del self._waiting[next(iter(self._waiting))]
            self._changed.notify()
            if not self._is_reading:
                self._is_reading = True
                threading.Thread(target=self._work, name="ifly-libraries", daemon=True).start()

    def give_way(self) -> None:
        """For a job that no keystroke is waiting for."""
        self.pauses.wait(time.monotonic() + _PATIENCE_SECONDS)

    def read_ahead(
        self, project: ProjectWithLibraries, outline: Outline, lines: Sequence[str], row: int | None
    ) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        _read_ahead(project, outline, lines, row, partial(self.pauses.wait, deadline))

    def close(self) -> None:
        with self._changed:
            self._waiting.clear()
            self._changed.notify()

    def _missed(
        self, outline: Outline, lines: Sequence[str], row: int, project: ProjectWithLibraries
    ) -> None:
        def read() -> None:
            reader = ProjectWithLibraries(project.own, project.origin, self._memory, waits=True)
            for question in project.take_missed():
                reader.answer(question)
            _read_ahead(reader, outline, lines, row)  # at once: the next keystroke needs it

        self.later(project, _AFTER_MISS_SECONDS, read)

    def _work(self) -> None:
        while read := self._next():
            try:
                read()
            except Exception:
                logging.getLogger(__name__).exception("Libraries could not be read")
            self._memory.publish()

    def _next(self) -> Callable[[], None] | None:
        with self._changed:
            while self._waiting:
                key = min(self._waiting, key=lambda key: self._waiting[key][0])
                if (seconds := self._waiting[key][0] - time.monotonic()) <= 0:
                    return self._waiting.pop(key)[1]
                self._changed.wait(seconds)
            self._is_reading = False
            return None


def _read_ahead(
    project: ProjectWithLibraries,
    outline: Outline,
    lines: Sequence[str],
    row: int | None,
    give_way: Callable[[], None] = lambda: None,
) -> None:
    """Ask what keystrokes near a row would ask, since each answer may lead to the next file."""
    path = project.origin.path
    if not project.libraries(path):
        return
    give_way()
    dependencies = resolve(path, outline, project)
    types = Types(path, outline, project)
    types.parents(row or 0)
    rows = [at for at, line in enumerate(lines) if line.strip()]
    rows.sort(key=lambda at: abs(at - (row or 0)))
    for at in rows[: _ROWS_OPENED if row is None else _ROWS_NEAR]:
        give_way()
        for definition in types.variables(lines, at, at + 1):
            types.offered(Receiver(types.lineage(definition), []), at)
        for access in _ACCESS.finditer(lines[at], 0, MAX_LINE):
            if access[0].endswith("("):
                types.callee(lines, at, access.end())
            elif receiver := types.receiver(lines, at, access.end()):
                types.offered(receiver, at)
    for dependency in dependencies:
        for file in filter(is_library, dependency.paths):
            project.outline(file)

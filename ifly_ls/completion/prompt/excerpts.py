"""The similar code of a prompt while it is being chosen."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ifly_ls.completion.context.cursor import CursorContext
from ifly_ls.completion.prompt.budget import Window
from ifly_ls.completion.prompt.prompt import GAP, Excerpt
from ifly_ls.completion.prompt.statements import Statements
from ifly_ls.completion.prompt.templates import may_show
from ifly_ls.core.memo import Memo
from ifly_ls.syntax.catalogue import table


class Excerpts:
    def __init__(self, cursor: CursorContext, wording: str, heading: int) -> None:
        """`heading` is what naming a file takes besides its path."""
        index = cursor.file.index
        self._cursor, self._wording, self._heading = cursor, wording, heading
        self._paths = Memo[int, str](lambda file: index.file(file).path)
        self.statements = Memo[int, Statements](
            lambda file: Statements(index.lines(file), table(index.file(file).language))
        )
        self._rows: dict[int, dict[int, float]] = defaultdict(dict)  # per file, each with its score
        self._visible = range(0)
        self.size = 0  # never less than their text's

    def see(self, window: Window) -> None:
        """Rows that are in the window, or have changed since the parse, are not shown again."""
        diff, changed = self._cursor.diff, self._cursor.line.changed
        first, end = diff.old_row(window.first), diff.old_row(window.last) + 1
        self._visible = range(min(first, changed.start), max(end, changed.stop))
        own = self._cursor.file.number
        for row in [row for row in self._rows[own] if row in self._visible]:
            del self._rows[own][row]
            self.size -= len(self.statements[own].lines[row]) + 1

    def new_lines(self, file: int, rows: range) -> dict[int, str]:
        lines, shown = self.statements[file].lines, self._rows[file]
        visible = self._visible if file == self._cursor.file.number else ()
        new = ((row, lines[row]) for row in rows if row not in shown and row not in visible)
        return {row: line for row, line in new if may_show(line, self._wording)}

    def cost(self, file: int, lines: dict[int, str]) -> int:
        shown = self._rows[file]
        gaps = sum(row - 1 not in lines and row - 1 not in shown for row in lines)
        heading = 0 if shown else self._heading + len(self._paths[file])
        return sum(map(len, lines.values())) + len(lines) + gaps * (len(GAP) + 1) + heading

    def add(self, file: int, lines: dict[int, str], score: float) -> None:
        self.size += self.cost(file, lines)
        self._rows[file] |= dict.fromkeys(lines, score)

    @property
    def files(self) -> list[int]:
        """The best last, where a model attends most."""
        shown = [file for file, rows in self._rows.items() if rows]
        return sorted(shown, key=lambda file: max(self._rows[file].values()))

    def listed(self) -> list[Excerpt]:
        """The file's own are at the rows that they have now."""
        found = []
        for file in self.files:
            lines, scores = self.statements[file].lines, self._rows[file]
            is_own = file == self._cursor.file.number
            for run in _runs(lines, scores, self._visible if is_own else range(0)):
                first = self._cursor.diff.new_row(run.start) if is_own else run.start
                score = max(scores.get(row, 0) for row in run)
                found.append(Excerpt(self._paths[file], [lines[r] for r in run], first, score))
        return found


def _runs(lines: Sequence[str], rows: Iterable[int], visible: range) -> list[range]:
    """Rows that only an empty line or two set apart are one run."""

    def is_gap(between: range) -> bool:
        return len(between) > 2 or any(lines[row].strip() or row in visible for row in between)

    runs: list[range] = []
    for row in sorted(row for row in rows if lines[row].strip()):
        if runs and not is_gap(range(runs[-1].stop, row)):
            runs[-1] = range(runs[-1].start, row + 1)
        else:
            runs.append(range(row, row + 1))
    return runs

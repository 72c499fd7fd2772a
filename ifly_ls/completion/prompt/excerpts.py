"""The similar code of a prompt while it is being chosen, and how each excerpt grows."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ifly_ls.completion.context.cursor import CursorContext
from ifly_ls.completion.prompt.budget import Window
from ifly_ls.completion.prompt.gain import MarginalGain
from ifly_ls.completion.prompt.prompt import GAP, Excerpt
from ifly_ls.completion.prompt.seeds import USUAL_EXCERPT, Seed
from ifly_ls.completion.prompt.statements import Statements
from ifly_ls.completion.prompt.templates import may_show
from ifly_ls.core.memo import Memo
from ifly_ls.syntax.catalogue import line_comment, table
from ifly_ls.syntax.outline import Kind

_LIKELY_COPY = 0.02  # from this probability on, a line brings more of the lines above it
_LONGEST_FUNCTION = 30  # rows
_MOST_GROWTH = 12  # statements on either side
_BRIDGED = 2  # empty lines between two excerpts that make one of them


class ScoredRows(NamedTuple):
    file: int
    rows: range
    score: float = 0.0


class Excerpts:
    def __init__(
        self, cursor: CursorContext, gain: MarginalGain, wording: str, heading: Callable[[str], int]
    ) -> None:
        index = cursor.file.index
        self._cursor, self._gain, self._wording, self._heading = cursor, gain, wording, heading
        self._paths = Memo[int, str](lambda file: index.file(file).path)
        self.statements = Memo[int, Statements](
            lambda file: Statements(index.lines(file), table(index.file(file).language))
        )
        self._rows: dict[int, dict[int, float]] = defaultdict(dict)  # per file, each with its score
        self._visible: dict[int, range] = defaultdict(lambda: range(0))
        self._chosen: list[ScoredRows] = []
        self.size = 0

    def see(self, window: Window) -> None:
        """Rows that are in the window, or have changed since the parse, are not shown again."""
        diff, changed, own = self._cursor.diff, self._cursor.line.changed, self._cursor.file.number
        first, end = diff.old_row(window.first), diff.old_row(window.last) + 1
        self.size -= self._size(own, self._rows[own])
        visible = self._visible[own] = range(min(first, changed.start), max(end, changed.stop))
        self._rows[own] = {row: s for row, s in self._rows[own].items() if row not in visible}
        self.size += self._size(own, self._rows[own])

    def new_lines(self, excerpt: ScoredRows) -> dict[int, str]:
        file, rows, _ = excerpt
        lines, shown, visible = self.statements[file].lines, self._rows[file], self._visible[file]
        new = ((row, lines[row]) for row in rows if row not in shown and row not in visible)
        return {row: line for row, line in new if line.strip() and may_show(line, self._wording)}

    def cost(self, file: int, rows: dict[int, str]) -> int:
        """Only the rows that these may join are measured, and one more for the heading."""
        shown, reach = self._rows[file], _BRIDGED + 1
        near = {row for row in range(min(rows) - reach, max(rows) + reach + 1) if row in shown}
        near = near or set(list(shown)[:1])
        return self._size(file, near.union(rows)) - self._size(file, near)

    def add(self, excerpt: ScoredRows, room: int) -> bool:
        lines = self.new_lines(excerpt)
        if not lines or (size := self.size + self.cost(excerpt.file, lines)) > room:
            return False
        self.size = size
        self._rows[excerpt.file] |= dict.fromkeys(lines, excerpt.score)
        self._gain.take(lines.values())
        self._chosen.append(excerpt)
        return True

    def grown(self, seed: Seed) -> ScoredRows:
        """Whole statements. A model copies a line when the lines above it match, so a likely copy
        comes with those; and a single line says little, so it brings its shorter neighbour."""
        statements, marks = (
            self.statements[seed.file],
            line_comment(self._cursor.file.outline.language),
        )
        wants_comment = seed.is_definition or self._cursor.typed.startswith((marks, "/*", "*"))
        if not wants_comment and statements.is_comment(seed.row):
            return ScoredRows(seed.file, range(0))
        rows = statements.around(seed.row)
        for step in (-1, -1, -1, 1) if seed.near_copy >= _LIKELY_COPY else ():
            rows = statements.next(rows, step) or rows
        if len(rows) == 1:
            longer = [found for step in (-1, 1) if (found := statements.next(rows, step))]
            rows = min(longer, key=len, default=rows)
        return ScoredRows(seed.file, statements.whole(rows), seed.score)

    def lengthen(self, room: int) -> None:
        """The best excerpts grow into whole functions, and then all by a statement at a time."""
        chosen = sorted(self._chosen, key=lambda excerpt: -excerpt.score)
        for step in (0, *(1, -1) * _MOST_GROWTH):
            for at, excerpt in enumerate(chosen):
                if room - self.size < USUAL_EXCERPT:
                    break
                statements = self.statements[excerpt.file]
                rows = statements.next(excerpt.rows, step) if step else self._function(excerpt)
                if rows and self.add(longer := excerpt._replace(rows=statements.whole(rows)), room):
                    chosen[at] = longer
        self._chosen = chosen

    def fill(self, seeds: list[Seed], share: int, room: int) -> None:
        """Like functions say nothing new, but a template's share is theirs all the same."""
        while self.size < share and seeds:
            if self.new_lines(excerpt := self.grown(seeds.pop())):
                whole = excerpt._replace(rows=self._function(excerpt))
                if not (self.add(whole, room) or self.add(excerpt, room)):
                    return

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
            for run in self._runs(file, scores):
                first = self._cursor.diff.new_row(run.start) if is_own else run.start
                score = max(scores.get(row, 0) for row in run)
                found.append(Excerpt(self._paths[file], [lines[r] for r in run], first, score))
        return found

    def _function(self, excerpt: ScoredRows) -> range:
        """With the rest of the function that it is in, if that is short."""
        first, end = excerpt.rows.start, excerpt.rows.stop
        for symbol in self._cursor.file.index.outline(excerpt.file).symbols:
            top, _, last, _ = symbol.span
            is_short = symbol.kind is Kind.FUNCTION and last < top + _LONGEST_FUNCTION
            if is_short and top < end and first <= last:
                return range(min(top, first), max(last + 1, end))
        return excerpt.rows

    def _size(self, file: int, rows: Iterable[int]) -> int:
        if not (runs := self._runs(file, rows)):
            return 0
        lines, marks = self.statements[file].lines, (len(runs) - 1) * (len(GAP) + 1)
        text = sum(len(lines[row]) + 1 for run in runs for row in run)
        return self._heading(self._paths[file]) + text + marks

    def _runs(self, file: int, rows: Iterable[int]) -> list[range]:
        runs: list[range] = []
        for row in sorted(rows):
            if runs and not self._is_gap(file, range(runs[-1].stop, row)):
                runs[-1] = range(runs[-1].start, row + 1)
            else:
                runs.append(range(row, row + 1))
        return runs

    def _is_gap(self, file: int, rows: range) -> bool:
        lines, visible = self.statements[file].lines, self._visible[file]
        return len(rows) > _BRIDGED or any(lines[row].strip() or row in visible for row in rows)

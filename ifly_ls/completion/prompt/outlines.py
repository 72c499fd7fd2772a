"""The outlines of a prompt while they are being chosen."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import islice, pairwise

from ifly_ls.completion.context.cursor import CursorContext
from ifly_ls.completion.prompt.gain import MarginalGain
from ifly_ls.completion.prompt.prompt import GAP, Excerpt
from ifly_ls.completion.prompt.templates import WORDINGS, may_show
from ifly_ls.core.memo import Memo
from ifly_ls.core.text import indentation
from ifly_ls.syntax import render
from ifly_ls.syntax.catalogue import line_comment
from ifly_ls.syntax.outline import Outline
from ifly_ls.syntax.project import Definition

_SHORT_SIGNATURE = 12  # characters; it bounds how many symbols are worth trying in some room


class Outlines:
    """Some symbols of some files, each under those that it is nested in."""

    def __init__(
        self,
        cursor: CursorContext,
        gain: MarginalGain,
        wording: str,
        heading: Callable[[str], int] | None,
    ) -> None:
        """`heading` is what naming a file takes; None for the template's frame."""
        current = cursor.file
        self._cursor, self._gain, self._wording, self._heading = cursor, gain, wording, heading
        self._own = current.parse.file.path
        self._parents = {parent.path for parent in cursor.line.parents} - {self._own}
        self.of = Memo[str, Outline](lambda path: current.project.outline(path) or Outline("text"))
        self._kept: dict[str, set[int]] = {}
        self._docs: dict[tuple[str, int], str] = {}
        self.shown: dict[str, list[str]] = {}  # each file's lines, in the order of adding
        self.size = 0

    def heading(self, path: str) -> int:
        """What it takes to name a file that is not yet shown."""
        if path in self.shown:
            return 0
        return self._heading(self._name(path)) if self._heading else len(self._frame(path)) + 2

    def add(self, path: str, symbols: Iterable[int], room: int) -> bool:
        """The first of these, as many as keep the whole within `room`."""
        kept, all_symbols = self._kept.get(path, set()), self.of[path].symbols
        others = self.size - _size(self.shown.get(path, [])) + self.heading(path)
        free = room - self.size - self.heading(path)
        new = (s for s in symbols if s not in kept and len(all_symbols[s].signature) < free)
        wanted = list(
            islice((s for s in new if self._may_show(path, s)), max(free, 0) // _SHORT_SIGNATURE)
        )
        lines = Memo[int, list[str]](lambda count: self._lines(path, kept.union(wanted[:count])))
        count = bisect_right(
            range(1, len(wanted) + 1), room - others, key=lambda n: _size(lines[n])
        )
        if not count or not lines[count]:
            return False
        self._kept[path], self.shown[path] = kept.union(wanted[:count]), lines[count]
        self.size = others + _size(lines[count])
        self._gain.take(all_symbols[symbol].signature for symbol in wanted[:count])
        return True

    def add_with_doc(self, definition: Definition, room: int) -> None:
        """With the first sentence of its doc comment, if there is room for that."""
        path, symbol = definition
        sentence = self._cursor.file.types.doc(definition)
        is_new = symbol not in self._kept.get(path, ())
        if sentence and is_new and may_show(sentence, self._wording):
            self._docs[definition] = f"{line_comment(self.of[path].language)} {sentence}"
            if not self.add(path, [symbol], room):
                del self._docs[definition]
        self.add(path, [symbol], room)

    def excerpt(self, path: str) -> Excerpt:
        return Excerpt(self._name(path), self.shown[path])

    def framed(self, path: str) -> str:
        return "\n".join([self._frame(path), *self.shown[path]]) if path in self.shown else ""

    def _name(self, path: str) -> str:
        return self._cursor.file.project.shown_path(path)

    def _frame(self, path: str) -> str:
        namespace = self.of[path].namespace
        return WORDINGS[self._wording].frame(namespace, self._name(path), path in self._parents)

    def _may_show(self, path: str, symbol: int) -> bool:
        outline, cursor = self.of[path], self._cursor
        if path != self._own and not cursor.file.types.may_use(
            Definition(path, symbol), cursor.line.old_row
        ):
            return False
        nesting = render.with_parents(outline, [symbol])
        return all(may_show(outline.symbols[each].signature, self._wording) for each in nesting)

    def _lines(self, path: str, kept: set[int]) -> list[str]:
        """With a mark wherever symbols are left out, unless those are private to another file."""
        outline, lines = self.of[path], list[str]()
        symbols, kept = outline.symbols, render.with_parents(outline, kept) | {-1}
        for symbol, following in pairwise([*sorted(kept), len(symbols)]):
            line = render.line(outline, symbol) if symbol >= 0 else ""
            is_twin = line in lines[-1:] and symbols[symbol - 1].span == symbols[symbol].span
            if line and not is_twin:  # as in `int x, y`
                doc = self._docs.get((path, symbol))
                lines += [indentation(line) + doc, line] if doc else [line]
            for left_out in range(symbol + 1, following):
                if symbols[left_out].parent in kept and (
                    path == self._own or not symbols[left_out].private
                ):
                    lines.append(indentation(render.line(outline, left_out)) + GAP)
                    break
        return lines if any(line.strip() != GAP for line in lines) else []


def _size(lines: list[str]) -> int:
    return sum(map(len, lines)) + len(lines)

"""The symbols that an outline shows whatever their scores: what is being called, the receiver's
members, the parent classes, and, while a template has room, the rest."""

from collections.abc import Iterable

from ifly_ls.completion.context.cursor import CursorContext
from ifly_ls.completion.prompt.gain import MarginalGain
from ifly_ls.completion.prompt.outlines import Outlines
from ifly_ls.index import words
from ifly_ls.syntax.outline import Kind
from ifly_ls.syntax.project import Definition, is_library

# Shares of the outlines' room, each with those before it.
_UP_TO_RECEIVER, _UP_TO_OWN = 0.7, 0.12
_MOST_OVERLOADS, _MOST_MEMBERS, _MOST_LIBRARY_MEMBERS = 3, 24, 4
_MOST_SIBLINGS = 4
_MOST_WEIGHED = 1000  # members; a generated module may have many thousands
_LEAST_ROOM = 30  # characters that are worth looking for a symbol for


class Members:
    def __init__(
        self, cursor: CursorContext, outlines: Outlines, gain: MarginalGain, has_structure: bool
    ) -> None:
        self._cursor, self._outlines, self._gain = cursor, outlines, gain
        self._own, self._has_structure = cursor.file.parse.file.path, has_structure

    def lead(self, room: int, first_visible: int | None) -> None:
        cursor, current, receiver = self._cursor, self._cursor.file, self._cursor.receiver
        documented = [*(receiver.types[:1] if receiver else ()), *cursor.callee[:_MOST_OVERLOADS]]
        for definition in documented:
            if self._has_structure or definition.path != self._own:
                self._outlines.add_with_doc(definition, room)
        for member in self._likeliest(self._of_receiver())[:_MOST_MEMBERS]:
            self._add(member.path, [member.symbol], int(room * _UP_TO_RECEIVER))
        enclosing = current.enclosing(cursor.line.old_row)
        if first_visible is None:
            self._add_each(cursor.line.parents[:1], room)
            self._add(self._own, enclosing, room)
            share = int(room * _UP_TO_OWN) + self._outlines.heading(self._own)
            self._add(self._own, self._own_order(), min(room, self._outlines.size + share))
        else:
            unseen = [symbol for symbol in enclosing if current.spans[symbol, 0] < first_visible]
            self._add(self._own, unseen, room)
            self._add_each(self._likeliest(self._siblings(first_visible))[:_MOST_SIBLINGS], room)
        # The scorer knows only the workspace's definitions.
        for holder in [*cursor.line.variable_types[:2], *cursor.line.parents[:1]]:
            if is_library(holder.path) and not receiver:
                members = self._likeliest(current.types.members(holder))
                self._add_each(members[:_MOST_LIBRARY_MEMBERS], room // 2)

    def fill(self, room: int) -> None:
        """Whole outlines: the files that are shown, then imports by their use near the cursor."""
        current, outlines, near = self._cursor.file, self._outlines, self._cursor.line.suppliers
        imported = sorted(current.imported, key=lambda file: -near.files[file])
        paths = [*self.import_order(), *(current.index.file(file).path for file in imported)]
        self._add_each(self._likeliest(self._of_receiver()), room)
        for path in dict.fromkeys([self._own, *paths]):
            if room - outlines.size < _LEAST_ROOM:
                return
            if not is_library(path) and room - outlines.size > outlines.heading(path):
                every = range(len(outlines.of[path].symbols))
                self._add(path, self._own_order() if path == self._own else every, room)

    def import_order(self) -> list[str]:
        """The receiver's type and the parent classes, then the others as they were chosen."""
        cursor, shown = self._cursor, self._outlines.shown
        paths = [*cursor.receiver_files, *(parent.path for parent in cursor.line.parents), *shown]
        return [path for path in dict.fromkeys(paths) if path in shown and path != self._own]

    def _of_receiver(self) -> list[Definition]:
        if not (receiver := self._cursor.receiver):
            return []
        members = [m for each in receiver.types for m in self._cursor.file.types.members(each)]
        for path in receiver.files:
            symbols = enumerate(self._outlines.of[path].symbols)
            members += [Definition(path, at) for at, s in symbols if s.parent < 0 and not s.owner]
            if len(members) > _MOST_WEIGHED:
                break
        return members

    def _siblings(self, first_visible: int) -> list[Definition]:
        """The other functions of the cursor's class or file that are out of sight."""
        current, row = self._cursor.file, self._cursor.line.old_row
        around = {-1, *current.enclosing(row)}
        return [
            Definition(self._own, number)
            for number, symbol in enumerate(current.outline.symbols[:_MOST_WEIGHED])
            if symbol.parent in around and symbol.kind is Kind.FUNCTION
            if not first_visible <= symbol.row <= row and self._gain.of_name(symbol.name)
        ]

    def _likeliest(self, members: list[Definition]) -> list[Definition]:
        """Those that begin as typed, then by their gain, then by their uses in the workspace."""
        names = [self._outlines.of[path].symbols[symbol].name for path, symbol in members]
        uses = self._cursor.file.index.count("token_name", words.keys(names)).tolist()
        typed = self._cursor.partial.lower()
        ranks = [
            (
                not name.lower().startswith(typed),
                name.startswith("__"),
                -self._gain.of_name(name),
                -count,
            )
            for name, count in zip(names, uses, strict=True)
        ]
        return [members[at] for at in sorted(range(len(members)), key=ranks.__getitem__)]

    def _own_order(self) -> list[int]:
        """The nearest first."""
        distances = abs(self._cursor.file.spans[:, 0] - self._cursor.line.old_row)
        order: list[int] = distances.argsort(kind="stable").tolist()
        return order

    def _add_each(self, definitions: Iterable[Definition], room: int) -> None:
        for path, symbol in definitions:
            if room - self._outlines.size < _LEAST_ROOM:
                return
            self._add(path, [symbol], room)

    def _add(self, path: str, symbols: Iterable[int], room: int) -> None:
        if self._has_structure or path != self._own:
            self._outlines.add(path, symbols, room)

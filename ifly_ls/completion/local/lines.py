"""Gathers the text that a line's suggestions are drawn from, and keeps it while it holds."""

from dataclasses import replace
from itertools import chain

from cachetools import LRUCache

from ifly_ls.completion.context.file import FileContext
from ifly_ls.completion.local import passages
from ifly_ls.completion.local.corpus import Corpus
from ifly_ls.completion.local.step import Deleted, Line
from ifly_ls.workspace.document import Document
from ifly_ls.workspace.snapshot import Snapshot

_DOCUMENTS = 2  # that a person goes back and forth between; each costs some megabytes
_SAME_RELATED = 0.75  # while so many of the related files are still wanted, they are not read anew


class Lines:
    def __init__(self) -> None:
        self._last: Line | None = None
        # By document: the digests of the related files, and their text.
        self._related: LRUCache[str, tuple[dict[str, str], Corpus]] = LRUCache(_DOCUMENTS)

    def at(
        self, file: FileContext, snapshot: Snapshot, document: Document, row: int, indent: str
    ) -> Line:
        last, lines, uri = self._last, document.shared.lines, document.uri
        if (
            last
            and (last.file, last.row, last.indent) == (file, row, indent)
            and last.lines[:row] == lines[:row]
            and last.lines[row + 1 :] == lines[row + 1 :]
        ):
            return last
        nearby = chain(
            passages.around_cursor(lines, row, snapshot.edits, uri),
            passages.edited(snapshot.edits, uri, row),
            passages.similar(file, lines, row),
        )
        line = Line(file, lines, row, indent, Corpus(nearby), self._read(file, snapshot, uri))
        self._last = line
        return line

    def with_deleted(self, deleted: Deleted) -> Line:
        """The last line, whose end the person has deleted."""
        assert self._last
        self._last = replace(self._last, deleted=deleted)
        return self._last

    def release_index(self) -> None:
        self._last = None

    def _read(self, file: FileContext, snapshot: Snapshot, uri: str) -> Corpus:
        open_paths = [snapshot.place(document)[1] for document in snapshot.documents[::-1]]
        numbers = passages.related_files(file, open_paths)
        wanted = {each.path: each.digest for each in map(file.index.file, numbers)}
        if uri in self._related:
            held, corpus = self._related[uri]
            is_current = all(
                file.index.find(*each) not in (None, file.number) for each in held.items()
            )
            has_best = held.keys() >= set(list(wanted)[:3])
            if is_current and has_best and len(held.keys() & wanted) >= _SAME_RELATED * len(wanted):
                return corpus
        corpus = Corpus(passages.whole_files(file, numbers))
        self._related[uri] = wanted, corpus
        return corpus

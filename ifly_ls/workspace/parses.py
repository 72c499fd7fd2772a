"""The structure of a document at one moment, and how far its text has moved on since."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ifly_ls.embedding.model import EmbeddingModel
from ifly_ls.index.analysis import Analysis, analyze
from ifly_ls.index.parsed import File, Parsed
from ifly_ls.index.reader import IndexReader, SegmentReader
from ifly_ls.index.segment import Segment
from ifly_ls.privacy.credentials import hide
from ifly_ls.syntax.outline import Outline
from ifly_ls.workspace.document import Document
from ifly_ls.workspace.line_diff import common_start


class LineDiff(NamedTuple):
    """The rows that differ between a parsed text and a later one."""

    first: int
    old_end: int
    new_end: int

    @classmethod
    def between(cls, old: list[str], new: list[str]) -> "LineDiff":
        first = len(old) if old is new else common_start(old, new)
        tail = common_start(old[first:][::-1], new[first:][::-1])
        return cls(first, len(old) - tail, len(new) - tail)

    def __bool__(self) -> bool:
        return self.first < max(self.old_end, self.new_end)

    def new_row(self, row: int) -> int:
        """Of a row that has not changed."""
        return row + (self.new_end - self.old_end) * (row >= self.old_end)

    def old_row(self, row: int) -> int:
        if row >= self.new_end:
            return row + self.old_end - self.new_end
        return min(row, max(self.old_end - 1, self.first))


@dataclass(frozen=True, eq=False)
class Parse:
    document: Document  # what was read of it: nothing, if it is past the limits
    file: File
    outline: Outline
    refusal: str | None = None  # why such a text has no place in the index
    analysis: Analysis | None = None  # if the parser's process has made it already
    _alone: dict[EmbeddingModel | None, IndexReader] = field(default_factory=dict)
    _segments: dict[EmbeddingModel | None, Segment] = field(default_factory=dict)

    @classmethod
    def of(cls, document: Document, analysis: Analysis, refusal: str | None) -> "Parse":
        segment = analysis.segment
        return cls(document, segment.files[0], segment.outline(0), refusal, analysis)

    def alone(self, model: EmbeddingModel | None) -> IndexReader:
        """The index of a document that is served by itself."""
        if model not in self._alone:
            self._alone[model] = IndexReader([SegmentReader.of(self.segment(model))])
        return self._alone[model]

    def segment(self, model: EmbeddingModel | None) -> Segment:
        if model not in self._segments:
            parsed = Parsed(self.file, hide(self.document.text, self.file.path), self.outline)
            self._segments.setdefault(model, (self.analysis or analyze([parsed])).embedded(model))
        return self._segments[model]

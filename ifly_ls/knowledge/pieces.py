"""What sources hand in: rows of some text, and how much they are worth to the question."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ifly_ls.core.records import Record
from ifly_ls.knowledge.templates import open_fence
from ifly_ls.readers.article import PASSAGE_CHARACTERS

_LONGEST_PART = 3 * PASSAGE_CHARACTERS


class Item(Record, frozen=True, omit_defaults=True):
    """Where something in the prompt came from."""

    source: str
    path: str
    uri: str | None = None
    collection: str | None = None  # the added repository or the document collection
    title: str | None = None
    heading: str | None = None
    page: int | None = None
    start_row: int | None = None  # a source gives 1 if it has rows; the room puts in the true ones
    end_row: int | None = None
    tables: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        """As in a list of sources: `design.pdf, page 3`."""
        name = f"{self.collection}: {self.path}" if self.collection else self.path
        if self.start_row:
            name += f":{self.start_row}-{self.end_row}"
        place = f"page {self.page}" if self.page else self.heading or self.title
        return ", ".join([name, *filter(None, [place]), *self.tables])


@dataclass(frozen=True)
class Origin:
    """A text that pieces are rows of. Pieces of one origin join up in the prompt."""

    key: str  # no row of one key is shown twice
    template: Literal["file", "database", "web", "plain"]
    header: str = ""  # the path or title
    language: str = ""
    place: str = ""  # the heading or page, shown above the text


@dataclass(frozen=True)
class Piece:
    item: Item
    origin: Origin
    first_row: int
    lines: Sequence[str]
    value: float = 0.0  # comparable between sources
    expected: bool = False  # leaving it out deserves a notice

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


def parts(lines: Sequence[str]) -> Iterator[tuple[int, Sequence[str]]]:
    """All the lines in runs, each with its first row, that end with a paragraph or a block."""
    start = size = 0
    fence = ""
    for row, line in enumerate(lines):
        at_break = row and not fence and not lines[row - 1].strip() and line.strip()
        wanted = PASSAGE_CHARACTERS // (1 if line[:1].isspace() else 3)
        if (at_break and size > wanted) or (size and size + len(line) > _LONGEST_PART):
            yield start + 1, lines[start:row]
            start, size = row, 0
        size += len(line) + 1
        fence = open_fence(line, fence)
    yield start + 1, lines[start:]

"""A document's text at one moment. An edit makes a new one."""

import os
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from ifly_ls.core import uris
from ifly_ls.core.errors import InputError
from ifly_ls.core.files import Skipped, read_bytes
from ifly_ls.core.positions import Encoding, Position, Range
from ifly_ls.core.text import printable
from ifly_ls.core.uris import path_of
from ifly_ls.index.admission import BINARY, is_binary, text_of
from ifly_ls.index.parsed import digest
from ifly_ls.privacy.credentials import REACH, hide, hide_rows
from ifly_ls.privacy.files import is_credential_file
from ifly_ls.syntax import notebooks
from ifly_ls.syntax.catalogue import canonical, language_of, outlined

# Only these end a line in LSP: a form feed or U+2028 does not.
_LINE_END = re.compile(r"(\r\n|\n|\r)")
LARGEST_FILE = 64 << 20


@dataclass(frozen=True, eq=False)
class Document:
    uri: str
    language: str
    version: int
    lines: list[str]
    ends: list[str]  # each line's own terminator; the last line has none
    cell: "Document | None" = None  # in a notebook's text, the open cell that it was made for
    cell_row: int = 0  # where that cell starts
    relative_path: str = ""  # in its workspace folder, by which the index judges it too

    @classmethod
    def of(cls, uri: str, text: str, language_id: str = "", version: int = 0) -> "Document":
        by_name = language_of(_name(uri), text)
        if notebooks.is_notebook(_name(uri)) and not notebooks.is_text(text):
            # An editor shows a notebook's JSON, or one of its cells.
            by_name = canonical(printable(language_id)) if uris.notebook_of(uri) else "json"
            return cls(uri, by_name or "python", version, *_split(text))
        # Editors call every `.h` the same, and know best only what has no telling name.
        trusted = by_name in {language.id for language in outlined()} or not language_id
        language = by_name if trusted else canonical(printable(language_id))
        return cls(uri, language, version, *_split(text))

    @classmethod
    def read(cls, uri: str, encoding: str = "auto") -> "Document":
        """The file as the disk has it."""
        file = path_of(uri)
        if file is None or not os.path.lexists(file):
            raise InputError(f"uri: unknown document {uri}: it is not open, and no file on disk.")
        try:
            if os.path.isdir(file):  # noqa: PTH112
                raise Skipped("a folder")
            data = read_bytes(file, LARGEST_FILE)
            if len(data) > LARGEST_FILE:
                raise Skipped("oversized: larger than 64 MiB")
            if is_binary(text := text_of(file.name, data, encoding)):
                raise Skipped(BINARY)
        except Skipped as reason:
            raise InputError(f"uri: {file} is {reason}.") from None
        return cls.of(uris.canonical(uri), text)

    @cached_property
    def path(self) -> Path | None:
        return path_of(self.uri)

    @cached_property
    def text(self) -> str:
        """With LF line ends."""
        return "\n".join(self.lines)

    @cached_property
    def size(self) -> int:
        return sum(map(len, self.lines)) + len(self.lines) - 1

    @cached_property
    def digest(self) -> str:
        return digest(self.text)

    def at(self, relative_path: str) -> "Document":
        is_there = relative_path == self.relative_path
        return self if is_there else replace(self, relative_path=relative_path)

    @property
    def _judged_path(self) -> str:
        return self.relative_path or (self.path.name if self.path else _name(self.uri))

    @cached_property
    def is_credential_file(self) -> bool:
        return is_credential_file(self._judged_path, self.text)

    @cached_property
    def _hidden(self) -> "Document | None":
        text = hide(self.text, self._judged_path)
        return None if text == self.text else replace(self, lines=text.split("\n"))

    @property
    def shared(self) -> "Document":
        """As it may leave the machine: with its literal credentials hidden."""
        return self._hidden or self

    @property
    def is_notebook(self) -> bool:
        """Or a cell of one."""
        return notebooks.is_notebook(_name(self.uri))

    @property
    def as_indexed(self) -> "Document":
        """The text of a notebook that is open as JSON; any other document as it is."""
        if not (self.is_notebook and self.language == "json" and self.path):
            return self
        try:
            text = notebooks.text_of(self.text)
            return Document.of(self.uri, text, version=self.version).at(self.relative_path)
        except Skipped as reason:
            raise InputError(f"uri: {self.path} is {reason}.") from None

    @property
    def newline(self) -> str:
        return self.ends[0] or "\n"

    def edited(
        self, span: Range | None, text: str, version: int, encoding: Encoding = Encoding.UTF32
    ) -> "Document":
        """With `text` in place of a client's range, or of everything."""
        if span is None:
            return Document(self.uri, self.language, version, *_split(text)).at(self.relative_path)
        start, end = sorted(self.clamped(at, encoding) for at in (span.start, span.end))
        # From the line above, whose CR may join an LF that is put after it.
        first = max(start.line - 1, 0)
        above = self.lines[first] + self.ends[first] if start.line else ""
        before = above + self.lines[start.line][: start.character]
        after = self.lines[end.line][end.character :] + self.ends[end.line]
        lines, ends = _split(before + text + after)
        if self.ends[end.line]:
            del lines[-1], ends[-1]
        after_edit = replace(
            self,
            version=version,
            lines=self.lines[:first] + lines + self.lines[end.line + 1 :],
            ends=self.ends[:first] + ends + self.ends[end.line + 1 :],
        )
        # The first row may be a table's header, which speaks for all the others.
        if first and len(self.lines) > 4 * REACH and "_hidden" in vars(self):
            after_edit._hide_near(range(first, first + len(lines)), self.shared.lines)
        return after_edit

    def _hide_near(self, changed: range, earlier: list[str]) -> None:
        """A long file is judged again only as far as an edit can matter."""
        start, stop = max(changed.start - REACH, 0), min(changed.stop + REACH, len(self.lines))
        near = hide_rows(self.lines, start, stop, self._judged_path)
        lines = earlier[:start] + near + earlier[stop + len(earlier) - len(self.lines) :]
        vars(self)["_hidden"] = None if lines == self.lines else replace(self, lines=lines)

    def clamped(self, position: Position, encoding: Encoding = Encoding.UTF32) -> Position:
        if position.line >= len(self.lines):
            return Position(len(self.lines) - 1, len(self.lines[-1]))
        return encoding.from_client(self.lines, position)


def _name(uri: str) -> str:
    """Other schemes name files too, as in `git:/app/.env?ref=HEAD`."""
    file = path_of(uri)
    return file.as_posix() if file else unquote(re.split("[?#]", uri)[0]).replace(":", "/")


def _split(text: str) -> tuple[list[str], list[str]]:
    parts = _LINE_END.split(printable(text))
    return parts[0::2], [*parts[1::2], ""]

"""A text of any size, read a block of rows at a time."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path

from ifly_ls.core.files import Skipped, read_bytes
from ifly_ls.core.text import codec_of
from ifly_ls.index.admission import BINARY, is_binary, text_of
from ifly_ls.privacy.credentials import REACH, hide_rows
from ifly_ls.privacy.files import REASON, is_credential_file
from ifly_ls.syntax import notebooks

BLOCK = 2 << 20  # characters, and then up to a row's end
LONGEST_ROW = 32 << 20
_HEAD = 8192  # bytes that tell a binary file


@dataclass(frozen=True)
class Block:
    path: str
    text: str
    first: int = 0  # row, from 0
    above: str = ""  # the neighbouring blocks, which may show that a value is a credential
    below: str = ""
    header: str = ""  # the file's first row, which may name a table's columns

    @property
    def end(self) -> int:
        return self.first + self.text.count("\n") + (not self.text.endswith("\n"))

    @cached_property
    def rows(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n")

    def shared(self, start: int, stop: int) -> list[str]:
        """These of its rows as they may leave the machine."""
        above = self.above.rsplit("\n", REACH + 1)[-REACH - 1 : -1] if start < REACH else []
        above = [self.header, *above] if self.first else above
        below = self.below.split("\n", REACH)[:REACH] if stop + REACH > len(self.rows) else []
        start, stop = len(above) + start, len(above) + min(stop, len(self.rows))
        return hide_rows([*above, *self.rows, *below], start, stop, self.path)

    def around(self, row: int, count: int, hides: bool) -> tuple[list[str], int]:
        """One of its rows, with so many on each side in whichever block, and its place there."""
        block = self
        if not count <= row < len(self.rows) - count:
            earlier, text = self.above.count("\n"), self.above + self.text + self.below
            block = Block(self.path, text, self.first - earlier, header=self.header)
            row += earlier
        start, stop = max(row - count, 0), row + count + 1
        return block.shared(start, stop) if hides else block.rows[start:stop], row - start


def blocks_of(root: Path, path: str, encoding: str) -> Iterator[Block]:
    """Raises Skipped for what is no text, or a credential file."""
    first, above, header = 0, "", ""
    for text, below in pairwise(chain(_texts(root / path, encoding), [""])):
        if not first and is_credential_file(path, text):
            raise Skipped(REASON)
        header = header if first else text.partition("\n")[0]
        yield (block := Block(path, text, first, above, below, header))
        first, above = block.end, text


def _texts(file: Path, encoding: str) -> Iterable[str]:
    if notebooks.is_notebook(file.name):
        if len(data := read_bytes(file, notebooks.MAX_BYTES)) > notebooks.MAX_BYTES:
            raise Skipped("oversized")
        yield text_of(file.name, data)
        return
    if is_binary(text_of(file.name, read_bytes(file, _HEAD), encoding)):
        raise Skipped(BINARY)
    codec = codec_of(read_bytes(file, BLOCK), encoding)
    try:
        with io.TextIOWrapper(file.open("rb"), codec, "replace") as stream:
            while text := stream.read(BLOCK):
                if len(rest := stream.readline(LONGEST_ROW)) == LONGEST_ROW:
                    raise Skipped(f"oversized: a row has over {LONGEST_ROW:,} characters")
                yield text + rest
    except OSError as error:
        raise Skipped(f"unreadable: {error.strerror}") from None

"""A file with its text and outline. Free of numpy, which is most of a worker's start."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ifly_ls.privacy.credentials import hide
from ifly_ls.syntax.outline import Outline, Unparsable


@dataclass(frozen=True, slots=True)
class File:
    path: str
    stamp: str = ""  # changes whenever the content may have
    digest: str = ""  # of the text as written; empty for a file that was skipped
    language: str = ""
    namespace: str = ""
    modified: int = 0  # epoch milliseconds
    fault: str = ""  # why it was skipped, or indexed without an outline
    # The rows that hold a credential, as they are written.
    hidden_rows: Sequence[tuple[int, str]] = field(default=(), compare=False)


class Cleared(bytes):
    """A part of a text that has passed `privacy/` whole, and is not judged again by itself."""


class Task(NamedTuple):
    """A file for a worker to parse."""

    path: str
    stamp: str
    source: Path | bytes
    encoding: str = "auto"
    fault: str = ""  # what the parser did on this file, if it is not to be tried again


class Parsed(NamedTuple):
    file: File
    text: str
    outline: Outline


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=12).hexdigest()


def parse_text(
    path: str,
    language: str,
    text: str,
    parse: Callable[[str, str, str], Outline] | str,
    stamp: str = "",
    modified: int = 0,
    is_cleared: bool = False,
) -> Parsed:
    """`parse` is a parser, or the reason why none can be used: then the text is plain lines.

    Credentials are hidden here, so nothing that is built on an index can show or match them.
    """
    written, text = text, text if is_cleared else hide(text, path)
    rows = zip(written.split("\n"), text.split("\n"), strict=True) if text != written else ()
    hidden = tuple((row, line) for row, (line, shown) in enumerate(rows) if line != shown)
    outline, fault = Outline(language), ""
    try:
        if isinstance(parse, str):
            raise Unparsable(parse)
        outline = parse(text, language, path)
    except Unparsable as reason:
        fault = f"{str(reason).rstrip('.')}; indexed as plain text, without an outline"
    file = File(path, stamp, digest(written), language, outline.namespace, modified, fault, hidden)
    return Parsed(file, text, outline)


def skipped(path: str, stamp: str, reason: str) -> Parsed:
    return Parsed(File(path, stamp, fault=reason), "", Outline(""))

"""Matching rows as grep prints them: `path:row:text`, in colour on a terminal."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

from ifly_ls.cli.hits import path_for_editor, shown_path
from ifly_ls.cli.terminal import STDOUT
from ifly_ls.commands.context_rows import with_context
from ifly_ls.core.positions import Encoding
from ifly_ls.core.text import inert
from ifly_ls.search.preview import clipped

EVERY_MATCH = 1 << 31  # as a page size
_PATH, _ROW, _MATCH, _PLAIN = "\x1b[34m", "\x1b[32m", "\x1b[1;31m", "\x1b[0m"


def print_in_context(matches: Iterable[dict[str, Any]], root: Path, options: Namespace) -> None:
    for number, (_, group) in enumerate(groupby(matches, lambda match: match["uri"])):
        in_file = list(group)
        if number:
            print("--")
        for row, text, match in with_context(in_file):
            if match:
                print_matches([match], root, options)
            else:
                print(f"{shown_path(in_file[0], root)}-{row}-{text}" if row else "--")


def print_matches(matches: Iterable[dict[str, Any]], root: Path, options: Namespace) -> None:
    in_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for match in matches:
        row, text, cut = match["row"], match["text"], match.get("textStart", 0)
        first, end = (match["range"][side]["character"] - cut for side in ("start", "end"))
        if options.vimgrep:
            place = f":{row}:{cut + first + 1}:{clipped(text, Encoding.UTF8.column(text, first))}\n"
            sys.stdout.buffer.write(path_for_editor(match["uri"]) + place.encode())
        elif in_colour:
            marked = f"{inert(text[:first][-200:])}{_MATCH}{inert(text[first:end][:300])}{_PLAIN}"
            place = f"{_PATH}{inert(shown_path(match, root))}{_PLAIN}:{_ROW}{row}{_PLAIN}"
            print(f"{place}:{marked}{clipped(inert(text[end:]))}", file=STDOUT)
        else:
            print(f"{shown_path(match, root)}:{row}:{text}")

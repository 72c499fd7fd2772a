"""Search hits on a terminal, in a pipe, and for an editor's quickfix list."""

import os
import posixpath
import re
import sys
import textwrap
from argparse import ArgumentParser, Namespace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from ifly_ls.cli.terminal import STDOUT
from ifly_ls.core.text import inert
from ifly_ls.core.uris import path_of
from ifly_ls.search.filters import escaped
from ifly_ls.search.preview import clipped, preview

_SHOWN_ROWS = 14
_WILD_PART = re.compile(r"[^/]*[*?\[{].*", re.DOTALL)


def add_filters(parser: ArgumentParser) -> None:
    parser.add_argument("--language", action="append", metavar="L", help="only this language")
    parser.add_argument("--path", action="append", metavar="GLOB", help="only these paths")
    parser.add_argument("--vimgrep", action="store_true", help="one line each, for quickfix")


def add_options(parser: ArgumentParser) -> None:
    add_filters(parser)
    parser.add_argument("--repo", action="append", metavar="NAME", help="only this repository")
    parser.add_argument("--page", type=int, metavar="N")
    parser.add_argument("--page-size", type=int, metavar="N")


def filters(options: Namespace, root: Path) -> dict[str, Any]:
    return {"languages": options.language, "paths": globs(options.path, root)}


def paging(options: Namespace, root: Path) -> dict[str, Any]:
    page = {"repoIds": options.repo, "currentPage": options.page, "pageSize": options.page_size}
    return filters(options, root) | page


def globs(given: list[str] | None, root: Path) -> list[str]:
    """Those that start at something in the current folder are read from there."""
    here = _current_folder(root)

    def from_root(glob: str) -> str:
        sign, path = "!" * glob.startswith("!"), glob.removeprefix("!")
        start = path if os.path.lexists(path) else _WILD_PART.sub("", path)
        if here in (None, ".") or Path(path).is_absolute() or not os.path.lexists(start):
            return glob
        joined = f"{escaped(Path(str(here)).as_posix())}/{path.replace(os.sep, '/')}"
        return f"{sign}./{posixpath.normpath(joined)}"

    return list(map(from_root, given or ()))


def shown_path(hit: dict[str, Any], root: Path) -> str:
    """From the current folder if that is inside the root, else from the root."""
    if not hit["uri"].startswith("file:"):
        return f"{hit['repoName']}: {hit['filePath']}"
    here = _current_folder(root)
    path: str = hit["filePath"]
    return path if here in (None, ".") else os.path.relpath(path, here)


def path_for_editor(uri: str) -> bytes:
    """The name's own bytes, for the editor to open."""
    if not (file := path_of(uri)):
        return uri.encode()
    return os.fsencode(os.path.relpath(file) if file.is_relative_to(Path.cwd()) else file)


def print_page(page: dict[str, Any], root: Path, options: Namespace) -> None:
    if options.vimgrep:
        return _print_vimgrep(page)
    for hit in page["content"]:
        place = f"{shown_path(hit, root)}:{hit['startRow']}-{hit['endRow']}"
        place += f" (cell {hit['cell']})" if hit.get("cell") else ""
        (_print_highlighted if sys.stdout.isatty() else _print_plain)(hit, place)
    if not page["total"]:
        print("No hits.", file=sys.stderr)
    elif sys.stdout.isatty():
        more = f"; more with --page {page['currentPage'] + 1}" * (
            page["currentPage"] < page["totalPage"]
        )
        print(f"Page {page['currentPage']} of {page['totalPage']}{more}")
    return None


@cache
def _current_folder(root: Path) -> str | None:
    here, top = Path.cwd().resolve(), root.resolve()
    return here.relative_to(top).as_posix() if here.is_relative_to(top) else None


def _print_vimgrep(page: dict[str, Any]) -> None:
    for hit in page["content"]:
        row = hit["matchRow"] or hit["startRow"]
        line = clipped(hit["code"].split("\n")[row - hit["startRow"]].strip())
        text = f"{hit['symbol']}: {line}" if hit["symbol"] else line
        sys.stdout.buffer.write(path_for_editor(hit["uri"]) + f":{row}:1:{text}\n".encode())


def _excerpt(hit: dict[str, Any]) -> tuple[list[tuple[int, list[str]]], int]:
    """Runs of rows without their common indent, each with its first row; and how many are left."""
    rows = preview(hit["code"], hit["startRow"], hit["matchRows"], _SHOWN_ROWS)
    lines = textwrap.dedent("\n".join(line.expandtabs(4) for _, line in rows)).split("\n")
    runs = (list(run) for _, run in groupby(range(len(rows)), lambda n: rows[n][0] - n))
    more = hit["endRow"] - hit["startRow"] + 1 - len(rows)
    return [(rows[run[0]][0], [lines[n] for n in run]) for run in runs], more


def _print_plain(hit: dict[str, Any], place: str) -> None:
    runs, more = _excerpt(hit)
    print(f"{place}  {hit['symbol']}".rstrip())
    for first, lines in runs:
        for row, line in enumerate(lines, first):
            print(f"{row:6} {line}".rstrip())
    print(f"     … {more} more rows\n" if more else "")


def _print_highlighted(hit: dict[str, Any], place: str) -> None:
    from rich.console import Console
    from rich.syntax import Syntax
    from rich.text import Text

    console, (runs, more) = Console(file=STDOUT, highlight=False), _excerpt(hit)
    console.print(Text.assemble((inert(place), "bold blue"), "  ", (inert(hit["symbol"]), "bold")))
    # The whole hit is lexed, since a run may start inside a comment or a string.
    code = "\n".join(clipped(line) for line in inert(hit["code"]).expandtabs(4).split("\n"))
    lexer = Syntax.guess_lexer(hit["fileName"].lower())
    rows = Syntax("", lexer, theme="ansi_dark").highlight(textwrap.dedent(code)).split("\n")
    for first, lines in runs:
        for row in range(first, first + len(lines)):
            number = (f"{row:6} ", "bold" if row == hit["matchRow"] else "dim")
            line = Text.assemble(number, *rows[row - hit["startRow"] :][:1])
            console.print(line, no_wrap=True, overflow="ellipsis")
    console.print(f"     … {more} more rows\n" if more else "", style="dim")

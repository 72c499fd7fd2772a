"""Search hits on a terminal, in a pipe, and for an editor's quickfix list."""

import os
import sys
import textwrap
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ifly_ls.core.text import inert
from ifly_ls.core.uris import path_of

_SHOWN_ROWS = 14


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--language", action="append", metavar="L", help="only this language")
    parser.add_argument("--path", action="append", metavar="GLOB", help="only these paths")
    parser.add_argument("--repo", action="append", metavar="NAME", help="only this repository")
    parser.add_argument("--page", type=int, metavar="N")
    parser.add_argument("--page-size", type=int, metavar="N")
    parser.add_argument("--vimgrep", action="store_true", help="one line a hit, for quickfix")


def paging(options: Namespace) -> dict[str, Any]:
    return {
        "languages": options.language,
        "paths": options.path,
        "repoIds": options.repo,
        "currentPage": options.page,
        "pageSize": options.page_size,
    }


def print_page(page: dict[str, Any]) -> None:
    for hit in page["content"]:
        (_print_highlighted if sys.stdout.isatty() else _print_plain)(hit)
    if not page["total"]:
        print("No hits.", file=sys.stderr)
    elif sys.stdout.isatty():
        more = f"; more with --page {page['currentPage'] + 1}" * (
            page["currentPage"] < page["totalPage"]
        )
        print(f"Page {page['currentPage']} of {page['totalPage']}{more}")


def print_vimgrep(page: dict[str, Any]) -> None:
    for hit in page["content"]:
        file, name = path_of(hit["uri"]), hit["uri"]
        if file:
            name = os.path.relpath(file) if file.is_relative_to(Path.cwd()) else str(file)
        first = hit["code"].partition("\n")[0].strip()
        text = inert(f"{hit['symbol']}: {first}" if hit["symbol"] else first)[:300]
        # The name's own bytes, for the editor to open.
        sys.stdout.buffer.write(os.fsencode(name) + f":{hit['startRow']}:1:{text}\n".encode())


def _place(hit: dict[str, Any]) -> str:
    repository = "" if hit["uri"].startswith("file:") else f"{hit['repoName']}: "
    return inert(f"{repository}{hit['filePath']}:{hit['startRow']}-{hit['endRow']}")


def _excerpt(hit: dict[str, Any]) -> tuple[str, int]:
    """The first rows without their common indent, and how many are left out."""
    rows = inert(hit["code"]).expandtabs(4).split("\n")
    shown = rows if len(rows) <= _SHOWN_ROWS + 2 else rows[:_SHOWN_ROWS]
    return textwrap.dedent("\n".join(row[:300] for row in shown)), len(rows) - len(shown)


def _print_plain(hit: dict[str, Any]) -> None:
    code, more = _excerpt(hit)
    print(f"{_place(hit)}  {inert(hit['symbol'])}".rstrip())
    for row, line in enumerate(code.split("\n"), start=hit["startRow"]):
        print(f"{row:6} {line}".rstrip())
    print(f"     … {more} more rows\n" if more else "")


def _print_highlighted(hit: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.syntax import Syntax
    from rich.text import Text

    console, (code, more) = Console(highlight=False), _excerpt(hit)
    console.print(Text.assemble((_place(hit), "bold blue"), "  ", (inert(hit["symbol"]), "bold")))
    lexer = Syntax.guess_lexer(hit["fileName"].lower())
    console.print(
        Syntax(code, lexer, theme="ansi_dark", line_numbers=True, start_line=hit["startRow"])
    )
    console.print(f"    … {more} more rows\n" if more else "", style="dim")

"""Print where a name is defined and implemented, and then its sure and its possible uses."""

import re
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ifly_ls.cli import hits
from ifly_ls.cli.matches import EVERY_MATCH, print_matches
from ifly_ls.cli.shell import Shell, add_common
from ifly_ls.commands.reference_groups import all_groups


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("symbol", metavar="SYMBOL|FILE:LINE:COL", help="SYMBOL may be Type.name")
    hits.add_filters(parser)
    add_common(parser)


def run(options: Namespace) -> None:
    place = options.symbol if re.search(r":\d+$", options.symbol) else None
    with Shell(options, vectors=False, file=place) as shell:
        target = shell.locate(place) if place else {"symbol": options.symbol}
        arguments = target | hits.filters(options, shell.root) | {"pageSize": EVERY_MATCH}
        shell.show(
            shell.execute("ifly.references", arguments),
            lambda page: _print_groups(page, shell.root, options),
        )


def _print_groups(page: dict[str, Any], root: Path, options: Namespace) -> None:
    """Headings go to standard error, so that a pipe gets only rows."""
    for heading, matches in all_groups(page).items():
        if not options.vimgrep:
            print(f"{heading}:", file=sys.stderr, flush=True)
        print_matches(matches, root, options)
        sys.stdout.flush()

"""Find code like some rows of a file."""

import re
from argparse import ArgumentParser, Namespace

from ifly_ls.cli import hits
from ifly_ls.cli.shell import Shell, add_common
from ifly_ls.core.errors import InputError
from ifly_ls.core.positions import LINE_END


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("rows", metavar="FILE:FIRST[-LAST]")
    hits.add_options(parser)
    add_common(parser)


def run(options: Namespace) -> None:
    found = re.fullmatch(r"(.+):([1-9]\d*)(?:-([1-9]\d*))?", options.rows, re.DOTALL)
    if not found:
        raise InputError(f"{options.rows} is not FILE:FIRST-LAST, with rows counted from 1.")
    start = {"line": int(found[2]) - 1, "character": 0}
    end = {"line": int(found[3] or found[2]) - 1, "character": LINE_END}
    with Shell(options, file=options.rows) as shell:
        selection = {"uri": shell.file(found[1]).as_uri(), "range": {"start": start, "end": end}}
        page = shell.execute("ifly.similar", selection | hits.paging(options, shell.root))
        shell.show(page, lambda page: hits.print_page(page, shell.root, options))

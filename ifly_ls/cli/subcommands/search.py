"""Find code from a sentence, a name or a piece of code."""

from argparse import ArgumentParser, Namespace

from ifly_ls.cli import hits
from ifly_ls.cli.shell import Shell, add_common
from ifly_ls.core.background import in_background
from ifly_ls.core.errors import InputError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("query", nargs="+", metavar="QUERY")
    parser.add_argument("--deep", action="store_true", help="rerank with a transformer")
    hits.add_options(parser)
    add_common(parser)


def run(options: Namespace) -> None:
    query = " ".join(options.query)
    if not query.strip():
        raise InputError("query: it is empty.")
    with Shell(options, settings={"search": {"deep": options.deep or None}}) as shell:
        in_background(shell.session.embedder.read_weights)  # while the folder is scanned
        page = shell.execute("ifly.search", {"query": query} | hits.paging(options, shell.root))
        shell.show(page, lambda page: hits.print_page(page, shell.root, options))

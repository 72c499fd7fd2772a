"""Print every row that holds a text or matches a regular expression."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ifly_ls.cli import hits
from ifly_ls.cli.matches import EVERY_MATCH, print_in_context, print_matches
from ifly_ls.cli.shell import Shell, add_common
from ifly_ls.search.patterns import Pattern


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("pattern", metavar="PATTERN", help="put -- before one that starts with -")
    parser.add_argument("-E", "--regex", action="store_true", help="as ripgrep reads one")
    parser.add_argument("-w", "--word", action="store_true", help="match whole words only")
    parser.add_argument("-i", "--ignore-case", action="store_true", help="match in any case")
    parser.add_argument("-l", "--files-with-matches", action="store_true", help="list only files")
    parser.add_argument("-C", "--context", type=int, default=0, metavar="N", help="rows around")
    hits.add_filters(parser)
    add_common(parser)


def run(options: Namespace) -> None:
    how = {"regex": options.regex, "word": options.word, "ignoreCase": options.ignore_case}
    Pattern(options.pattern, *how.values())  # refused now, and not after a long first index
    with Shell(options, vectors=False) as shell:

        def print_page(page: dict[str, Any]) -> None:
            if not options.files_with_matches:
                is_plain = options.vimgrep or not options.context
                show = print_matches if is_plain else print_in_context
                return show(page["matches"], shell.root, options)
            for match in {match["uri"]: match for match in page["matches"]}.values():
                print(hits.shown_path(match, shell.root))
            return None

        arguments = {"pattern": options.pattern, "pageSize": EVERY_MATCH} | how
        arguments["context"] = options.context
        page = shell.execute("ifly.grep", arguments | hits.filters(options, shell.root))
        shell.show(page, print_page)

"""List the languages that have outlines."""

from argparse import Namespace

from ifly_ls.cli.shell import Shell, add_common

configure = add_common


def run(options: Namespace) -> None:
    with Shell(options, index=False, settings={"embedding": {"model": "none"}}) as shell:
        shell.show(shell.execute("ifly.languages"), lambda found: print(*found["list"], sep="\n"))

"""List the languages that have outlines."""

from argparse import ArgumentParser, Namespace

from ifly_ls.cli.session import Session, add_common


def configure(parser: ArgumentParser) -> None:
    add_common(parser)


def run(options: Namespace) -> None:
    with Session(options, index=False, settings={"embedding": {"model": "none"}}) as session:
        session.show(
            session.execute("ifly.languages"), lambda found: print(*found["list"], sep="\n")
        )

"""Bring the index up to date with the disk."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ifly_ls.cli.session import Session, add_common


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="choose the model and read all anew")
    add_common(parser)


def run(options: Namespace) -> None:
    with Session(options) as session:
        now = session.workspace.snapshot()  # the command itself waits
        session.show(
            session.execute("ifly.reindex", {"force": options.force}, snapshot=now), _print
        )


def _print(result: dict[str, Any]) -> None:
    changes = ", ".join(f"{result[kind]:,} {kind}" for kind in ("added", "modified", "deleted"))
    print(f"{result['files']:,} files in {result['chunks']:,} chunks ({changes})")

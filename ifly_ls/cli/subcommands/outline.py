"""Show a file's types, signatures and imports, without the bodies."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ifly_ls.cli.session import Session, add_common


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    add_common(parser)


def run(options: Namespace) -> None:
    with Session(options) as session:
        uri = session.file(options.file).as_uri()
        session.show(session.execute("ifly.outline", {"uri": uri}), _print)


def _print(outline: dict[str, Any]) -> None:
    print(f"{outline['path']} ({', '.join(filter(None, (outline['lang'], outline['namespace'])))})")
    for entry in outline["imports"]:
        print(f"  {entry['module']}" + (f" → {entry['filePath']}" if entry["filePath"] else ""))
    print(f"\n{outline['structure']}")

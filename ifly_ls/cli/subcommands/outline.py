"""Show a file's types, signatures and imports, without the bodies."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ifly_ls.cli.session import Session, add_common
from ifly_ls.core.text import inert


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    add_common(parser)


def run(options: Namespace) -> None:
    with Session(options) as session:
        uri = session.file(options.file).as_uri()
        session.show(session.execute("ifly.outline", {"uri": uri}), _print)


def _print(outline: dict[str, Any]) -> None:
    kind = ", ".join(filter(None, (outline["lang"], outline["namespace"])))
    lines = [f"{outline['path']} ({kind})"]
    for entry in outline["imports"]:
        lines.append(f"  {' → '.join(filter(None, (entry['module'], entry['filePath'])))}")
    print(inert("\n".join([*lines, "", outline["structure"]])))

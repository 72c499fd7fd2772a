"""Show what is indexed, and what was skipped and why."""

from argparse import Namespace
from typing import Any

from ifly_ls.cli.shell import Shell, add_common
from ifly_ls.completion.builtin.service import AtWork

configure = add_common


def run(options: Namespace) -> None:
    with Shell(options) as shell:
        if not options.json:
            print(f"Root     {shell.root}")
        shell.show(shell.execute("ifly.status"), _print)


def _print(status: dict[str, Any]) -> None:
    print(f"Index    {status['files']:,} files in {status['chunks']:,} chunks")
    model = status["model"] or {"name": "none", "standsInFor": None}
    wanted = model["standsInFor"]
    print(f"Model    {model['name']}" + (f", a stand-in for {wanted}" if wanted else ""))
    print(f"Suggests {AtWork(**status['suggestions']).text}")
    print(f"Skipped  {len(status['skipped']):,}")
    for file in status["skipped"]:
        print(f"  {file['filePath']}: {file['reason']}")

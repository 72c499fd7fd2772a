"""Milliseconds for every command that needs no server, through the CLI, LSP and MCP.

The projects are Go's standard library, and ten files of its archive/tar. A cell is the first
call and the second. The index is stored by then: its building is the first `reindex` of the CLI.
`status` is a server's first request, so it includes the start. Suggestions use no language model.
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import corpora
from client import serve

PROGRAM = shlex.split(os.environ.get("IFLY_LS", "ifly-ls"))
FILE = "archive/tar/reader.go"
QUERY, QUESTION = "skip the padding after an entry", "How are sparse files read from an archive?"
TOOLS = "knowledgeList outline read search similar grep references map context knowledge"


def calls(root: Path) -> dict[str, tuple[list[str], dict[str, Any]]]:
    """Each command's words on the command line, and its argument."""
    file = {"uri": (root / FILE).as_uri()}
    cursor = file | {"position": {"line": 50, "character": 16}}
    rows = {"start": {"line": 247, "character": 0}, "end": {"line": 270, "character": 0}}
    return {
        "reindex": (["index"], {}),
        "status": (["status"], {}),
        "languages": (["languages"], {}),
        "knowledgeList": (["repo", "list"], {}),
        "outline": (["outline", FILE], file),
        "read": ([], {"symbol": "mergePAX"}),
        "search": (["search", QUERY], {"query": QUERY}),
        "similar": (["similar", f"{FILE}:248-270"], file | {"range": rows}),
        "grep": (["grep", "ErrHeader"], {"pattern": "ErrHeader"}),
        "references": (["references", "Reader.Next"], {"symbol": "Reader.Next"}),
        "map": (["map"], {}),
        "context": (["context", f"{FILE}:51:17"], cursor),
        "complete": (["complete", f"{FILE}:51:17"], cursor),
        "nextEdit": ([], cursor),
        "knowledge": (["knowledge", QUESTION], {"question": QUESTION}),
        "doctor": (["doctor"], {}),
    }


def twice(action: Callable[[], object], since: float | None = None) -> str:
    times = [since or time.perf_counter()]
    for _ in range(2):
        action()
        times.append(time.perf_counter())
    return f"{1000 * (times[1] - times[0]):,.0f}; {1000 * (times[2] - times[1]):,.0f}"


def through_cli(root: Path) -> dict[str, str]:
    run = partial(subprocess.run, cwd=root, capture_output=True, check=True)
    listed = calls(root).items()
    return {name: twice(partial(run, PROGRAM + words)) for name, (words, _) in listed if words}


def through_lsp(root: Path) -> dict[str, str]:
    started = time.perf_counter()
    with serve(root, Path(os.environ["IFLY_LS_CACHE"])) as client:
        cells = {"status": twice(partial(client.command, "ifly.status"), started)}
        for name, (_, argument) in calls(root).items():
            if name not in ("status", "doctor"):
                cells[name] = twice(partial(client.command, f"ifly.{name}", **argument))
    return cells


def through_mcp(root: Path) -> dict[str, str]:
    started, pipe = time.perf_counter(), subprocess.PIPE
    with subprocess.Popen([*PROGRAM, "mcp"], cwd=root, stdin=pipe, stdout=pipe, text=True) as agent:

        def send(**message: Any) -> None:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=agent.stdin, flush=True)

        def ask(method: str, **params: Any) -> None:
            send(id=time.monotonic_ns(), method=method, params=params)
            answer = json.loads(agent.stdout.readline())
            assert not answer["result"].get("isError"), answer

        name = {"name": "benchmark", "version": "1"}
        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=name)
        send(method="notifications/initialized")
        cells = {"status": twice(partial(ask, "tools/list"), started)}
        for tool in TOOLS.split():
            arguments = calls(root)[tool][1]
            cells[tool] = twice(partial(ask, "tools/call", name=tool, arguments=arguments))
    return cells


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    large = corpora.load()["go-std"].root()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ.update({f"IFLY_LS_{n}": str(scratch / n) for n in ("CACHE", "DATA", "CONFIG")})
        (scratch / "CONFIG").write_text('completion.provider = "repository"\n')
        (package := (small := scratch / "small") / Path(FILE).parent).mkdir(parents=True)
        for file in sorted((large / FILE).parent.iterdir())[:10]:
            shutil.copy(file, package)
        ways = (through_cli, through_lsp, through_mcp)
        columns = [through(root) for root in (small, large) for through in ways]
    print("| | Ten files: CLI | LSP | MCP | Two million lines: CLI | LSP | MCP |")
    print("|---" * 7 + "|")
    for name in calls(large):
        print(f"| `{name}` |", " | ".join(column.get(name, "") for column in columns), "|")


if __name__ == "__main__":
    main()

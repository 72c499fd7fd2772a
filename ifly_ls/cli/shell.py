"""One subcommand's session, and how it names files and prints results."""

import json
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ifly_ls.cli.progress import ProgressBar
from ifly_ls.commands.session import Session
from ifly_ls.commands.table import Call, execute, named
from ifly_ls.core.errors import InputError
from ifly_ls.core.positions import LINE_END, Encoding
from ifly_ls.index.store import Store
from ifly_ls.workspace import git
from ifly_ls.workspace.embedder import has_vectors
from ifly_ls.workspace.snapshot import Snapshot

_PLACE = re.compile(r"(.+?):(\d{1,18})(?::(\d{1,18}))?", re.DOTALL)
_BARE_CONTROL = re.compile("[\x7f-\x9f]")  # the control characters that JSON need not escape
_ROWS = re.compile(r"(?::\d+(?:-\d+)?){1,2}$")


def add_common(parser: ArgumentParser) -> None:
    parser.add_argument("--root", metavar="DIR", help="default: the enclosing git work tree")
    parser.add_argument("--json", action="store_true", help="print the command's result as JSON")


def print_json(value: Any) -> None:
    text = json.dumps(value, ensure_ascii=False)
    # Escaped, these stay exact on a terminal too.
    print(_BARE_CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text), flush=True)


def warn(text: str) -> None:
    print(f"ifly-ls: {text}", file=sys.stderr)


def root_of(given: str | None) -> Path:
    if given is None:
        return git.work_tree(Path.cwd()) or Path.cwd()
    root = _expanded(given)
    if not os.path.isdir(root):  # noqa: PTH112
        raise InputError(f"root: {given} is not a folder.")
    return root.resolve() if ".." in root.parts else root


def _root_around(place: str) -> Path | None:
    """The work tree of a FILE, or None if it is in neither that nor the current folder's."""
    here, file = root_of(None), _expanded(_ROWS.sub("", place))
    if not os.path.lexists(file):
        return here
    folder = Path(os.path.realpath(file.parent))
    return git.work_tree(folder) or (here if folder.is_relative_to(here) else None)


def _expanded(name: str) -> Path:
    return Path(os.path.expanduser(name)).absolute()  # noqa: PTH111


class Shell:
    """With `index`, commands wait until the root's index matches the disk; else there is none."""

    def __init__(
        self,
        options: Namespace,
        index: bool = True,
        settings: Any = None,
        quiet: bool = False,
        vectors: bool = True,
        file: str | None = None,
    ) -> None:
        """Without `vectors`, an index that must be built is built without the embedding model.

        `file`, perhaps with its rows, is what the command is about, and chooses the root.
        """
        given = getattr(options, "root", None)
        root = _root_around(file) if file and given is None else root_of(given)
        self.root = root or Path.cwd()
        counts_bytes = getattr(options, "vimgrep", False) and not options.json  # as quickfix does
        self._encoding = Encoding.UTF8 if counts_bytes else Encoding.UTF32
        self.as_json: bool = getattr(options, "json", False)
        # A batch has no such option, and runs long. Windows could not delete a mapped file.
        Store.maps = hasattr(options, "json") and os.name != "nt"
        self.bar = ProgressBar()
        self._waits, self._vectors = index, vectors
        uses_model = vectors or has_vectors(self.root)
        self.session = Session(
            [root] if index and root else [],
            [settings, None if uses_model else {"embedding": {"model": "none"}}],
            report=self.bar.report,
            warn=(lambda _: None) if quiet else warn,
        )

    def snapshot(self) -> Snapshot:
        if self._waits:
            self.session.workspace.wait_until_indexed()
            self._waits = False
        snapshot = self.session.workspace.snapshot()
        return snapshot if self._vectors else replace(snapshot, model_notices=())

    def execute(
        self,
        name: str,
        argument: Any = None,
        stream: Callable[[str], None] | None = None,
        snapshot: Snapshot | None = None,
    ) -> Any:
        if snapshot is None:
            self._check(name, argument)
        view = self.session.view(snapshot or self.snapshot(), batch=True, is_own=True)
        call = Call(self.session, view, self._encoding, report=self.bar.report, stream=stream)
        try:
            return execute(call, name, argument)
        finally:
            self.bar.close()

    def _check(self, name: str, argument: Any) -> None:
        """Refuse bad input now, and not after a long first index."""
        arguments = named(name).parse(argument)
        if (uri := getattr(arguments, "uri", None) or "").startswith("file:"):
            lines = self.session.workspace.snapshot().read(uri).lines
            if position := getattr(arguments, "position", None):
                Encoding.UTF32.from_client(lines, position)
            if span := getattr(arguments, "range", None):
                Encoding.UTF32.range_from_client(lines, span)

    def show(self, result: Any, as_text: Callable[[Any], None]) -> None:
        """Print a result as JSON, or as text with its notices on standard error."""
        if self.as_json:
            return print_json(result)
        as_text(result)
        sys.stdout.flush()
        for notice in result.get("notices", ()):
            warn(notice)
        return None

    def file(self, name: str) -> Path:
        """A file named from the current folder, else from the root."""
        here, there = _expanded(name), self.root / name
        found = [file for file in (here, there) if os.path.lexists(file)]
        if not found:
            raise InputError(f"{name}: no such file, in the current folder or in {self.root}.")
        inside = Path(os.path.realpath(found[0])).is_relative_to(os.path.realpath(self.root))
        return found[0] if inside else found[-1]

    def locate(self, place: str) -> dict[str, Any]:
        """`FILE:LINE[:COL]` as a command's `uri` and `position`."""
        found = _PLACE.fullmatch(place)
        if not found:
            raise InputError(f"{place} is not FILE:LINE or FILE:LINE:COL.")
        line, column = int(found[2]), int(found[3] or LINE_END)
        if min(line, column) < 1:
            raise InputError(f"{place}: lines and columns count from 1.")
        position = {"line": line - 1, "character": column - 1}
        return {"uri": self.file(found[1]).as_uri(), "position": position}

    def __enter__(self) -> "Shell":
        return self

    def __exit__(self, *_: object) -> None:
        self.bar.close()
        self.session.close()
        Store.maps = False

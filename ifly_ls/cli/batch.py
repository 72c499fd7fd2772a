"""Many cursors from JSON Lines, for evaluations that must not see their own answers."""

import json
import math
import os
import sys
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec.structs import fields

from ifly_ls import __version__
from ifly_ls.cli.shell import Shell, print_json, root_of, warn
from ifly_ls.core.errors import IflyError, InputError
from ifly_ls.core.positions import LINE_END, Encoding, Position, Range, text_in
from ifly_ls.core.records import Record, nearest, parse, plain
from ifly_ls.core.settings import Budget, Format, Positive
from ifly_ls.core.text import decode
from ifly_ls.core.uris import canonical
from ifly_ls.search.filters import Filters
from ifly_ls.workspace.document import Document


class Line(Record, frozen=True):
    path: str
    line: Positive
    column: Positive | None = None
    root: str | None = None
    budget: Budget | None = None
    format: Format | None = None
    text: str | None = None
    end_line: Positive | None = None
    end_column: Positive | None = None
    exclude: tuple[str, ...] | None = None
    id: Any = None
    metadata: Any = None


def run_batch(options: Namespace, command: str, **arguments: Any) -> int:
    """Run a command for each line of `options.batch`. Gives the exit code."""
    failures = 0
    root_of(options.root)
    with ExitStack() as stack:
        shell: Shell | None = None
        for number, text in enumerate(_read(options.batch).split("\n"), start=1):
            if not text.strip():
                continue
            echoed: dict[str, Any] = {"id": None}
            try:
                entry = _entry(text, number)
                echoed |= {key: entry[key] for key in ("id", "metadata") if key in entry}
                line = _line(entry)
                root = root_of(line.root or options.root)
                if shell is None or shell.root != root:
                    stack.close()
                    shell = stack.enter_context(Shell(Namespace(root=str(root))))
                result = _answer(shell, line, command, arguments)
                model = shell.session.embedder.model
                result |= {"version": __version__, "model": model and model.name}
            except Exception as error:  # the run goes on, whatever one line holds
                cause = str(error) if isinstance(error, IflyError | OSError) else repr(error)
                result, failures = {"error": cause}, failures + 1
            print_json(plain(echoed | result))
    if failures:
        warn(f"{failures} of the batch's lines failed; each says why.")
    return 2 if failures else 0


def _read(name: str) -> str:
    try:
        return decode(sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes())
    except OSError as error:
        raise InputError(f"--batch: {name} cannot be read: {error.strerror}.") from None


def _entry(text: str, number: int) -> dict[str, Any]:
    try:
        entry = json.loads(text, parse_constant=str, parse_float=_number)
    except (ValueError, RecursionError) as error:
        raise InputError(f"Line {number} is not JSON: {error}.") from None
    if not isinstance(entry, dict):
        raise InputError(f"Line {number} is not a JSON object.")
    return entry


def _number(text: str) -> float | str:
    """One that is too large stays text: it would be echoed as `Infinity`, which is not JSON."""
    return float(text) if math.isfinite(float(text)) else text


def _line(entry: dict[str, Any]) -> Line:
    """A misspelt `exclude` that was ignored would show an evaluation its answer."""
    known = [field.encode_name for field in fields(Line)]
    for key in entry:
        if key not in known:
            advice = f"did you mean {nearest(key, known)}? Fields of your own go into metadata."
            raise InputError(f"{key}: no such field; {advice}")
    # pandas writes a column of whole numbers as 3.0 once it has a gap.
    whole = {k: int(v) for k, v in entry.items() if isinstance(v, float) and v.is_integer()}
    return parse(entry | whole, Line)


def _answer(shell: Shell, line: Line, command: str, arguments: dict[str, Any]) -> dict[str, Any]:
    uri = canonical((shell.root / line.path).as_uri())
    now = shell.snapshot()
    document = now.read(uri) if line.text is None else now.placed(Document.of(uri, line.text))
    cursor = Position(line.line - 1, (line.column or LINE_END) - 1)
    cursor = Encoding.UTF32.from_client(document.lines, cursor)
    cut = ""
    if line.end_line or line.end_column:
        end = Position((line.end_line or line.line) - 1, (line.end_column or LINE_END) - 1)
        if end < cursor:
            raise InputError("endLine: the span ends before the cursor.")
        if document.clamped(end) == cursor:
            raise InputError(
                "endLine: nothing is cut out, so the answer would be seen; "
                "without `column` the cursor is at the end of its line."
            )
        cut = text_in(document.lines, Range(cursor, document.clamped(end)))
        document = document.edited(Range(cursor, end), "", 1)

    snapshot = shell.snapshot().with_document(document)
    if line.exclude:
        globs = Filters(paths=tuple(_from_root(glob, shell.root) for glob in line.exclude))
        named = {_from_root(path, shell.root).lstrip("/") for path in line.exclude}  # as `[id].ts`
        paths = [file.path for _, file in snapshot.folders[0].index.files()]
        snapshot = snapshot.hiding(
            (shell.root, p) for p in paths if p in named or globs.admit(p, "")
        )
    argument = arguments | {"uri": uri, "position": plain(cursor)}
    if line.budget:
        argument["budget"] = line.budget
    if line.format and command == "ifly.context":
        argument["format"] = line.format
    elif command == "ifly.complete":
        shell.session.configure([{"completion": {"format": line.format}}])
        snapshot = replace(snapshot, settings=shell.session.settings)
    result: dict[str, Any] = shell.execute(command, argument, snapshot=snapshot)
    return result | {"cutText": cut}


def _from_root(glob: str, root: Path) -> str:
    """A glob as `paths` takes it. One that is absolute, or has `.` or `..`, names one place."""
    if Path(glob).is_relative_to(root) or {".", ".."} & set(glob.split("/")):
        return "/" + Path(os.path.relpath(root / glob, root)).as_posix()
    return glob

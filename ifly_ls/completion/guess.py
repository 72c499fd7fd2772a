"""A suggestion without a model: what follows where the repository has the same code."""

from typing import NamedTuple

import numpy as np

from ifly_ls.completion.retrieval.findings import Findings, retrieve
from ifly_ls.completion.retrieval.surroundings import Surroundings
from ifly_ls.core.positions import Position
from ifly_ls.index.arrays import best
from ifly_ls.workspace.document import Document
from ifly_ls.workspace.snapshot import Snapshot
from ifly_ls.workspace.workspace import Workspace

_SURE = 0.2
_COPIED = 60  # characters before the cursor
_CONSIDERED = 60
_COMPARED_LINES = 5


class Guess(NamedTuple):
    text: str
    file: int
    likelihood: float
    copied: int  # how much of the code before the cursor stands before it too


def guess(workspace: Workspace, snapshot: Snapshot, document: Document, cursor: Position) -> str:
    """The rest of the line, or nothing when unsure."""
    findings = retrieve(workspace, snapshot, document, cursor)
    sure = choose(options(findings))
    if not sure or snapshot.without_stale([(findings.site.scene.shards, sure.file)]):
        return ""
    return sure.text


def options(findings: Findings) -> list[Guess]:
    """The ways in which the line may go on, the likeliest first."""
    site, lines, described = findings.site, findings.lines, findings.lines.described
    beginning = site.typed.encode("utf-8", "replace")[:1]
    likely = lines.exact * (described.ends[:, 0] == beginning[0] if beginning else 1)
    kept = best(likely * findings.has_query, _CONSIDERED)
    found: dict[str, Guess] = {}
    for at in kept[np.argsort(-likely[kept], kind="stable")].tolist():
        file, row = int(described.files[at]), int(described.rows[at])
        line = site.scene.shards.lines(file)[row].strip()
        if line.startswith(site.typed) and line != site.typed:
            copied = len(site.typed) + _copied(site.around, file, row)
            option = Guess(line[len(site.typed) :], file, float(likely[at]), copied)
            known = found.setdefault(line, option)
            found[line] = known._replace(copied=max(copied, known.copied))
    return list(found.values())


def choose(options: list[Guess]) -> Guess | None:
    """One that is far likelier than its rivals, or that alone follows a long copy of the code."""
    if not options:
        return None
    first, total = options[0], sum(option.likelihood for option in options)
    if first.likelihood**2 >= _SURE * total:
        return first
    rival = max((option.copied for option in options[1:]), default=0)
    return first if first.copied >= max(_COPIED, 2 * rival) else None


def _copied(around: Surroundings, file: int, row: int) -> int:
    first = max(row - 2 * _COMPARED_LINES, 0)
    if file == around.scene.file and first <= around.old_row < row:
        return 0  # the lines above it are the cursor's own
    above = around.scene.shards.lines(file)[first:row]
    theirs = filter(None, map(str.strip, reversed(above)))
    size = 0
    for own, other in zip(around.above[:_COMPARED_LINES], theirs, strict=False):
        if own.text != other:
            break
        size += len(own.text)
    return size

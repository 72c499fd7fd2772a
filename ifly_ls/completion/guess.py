"""A suggestion without a model: what follows where the repository has the same code."""

import numpy as np

from ifly_ls.completion.retrieval.findings import Findings, retrieve
from ifly_ls.core.positions import Position
from ifly_ls.workspace.document import Document
from ifly_ls.workspace.snapshot import Snapshot
from ifly_ls.workspace.workspace import Workspace

_SURE = 0.4
_CONSIDERED = 60


def guess(workspace: Workspace, snapshot: Snapshot, document: Document, cursor: Position) -> str:
    """The rest of the line, or nothing when unsure."""
    findings = retrieve(workspace, snapshot, document, cursor)
    text, file, confidence = best_guess(findings)
    if confidence < _SURE or snapshot.without_stale([(findings.site.scene.shards, file)]):
        return ""
    return text


def best_guess(findings: Findings) -> tuple[str, int, float]:
    """The likeliest rest of the line, the file that has it, and how sure that is."""
    lines, site = findings.lines, findings.site
    options: dict[str, tuple[float, int]] = {}
    for at in np.argsort(-lines.exact, kind="stable")[:_CONSIDERED] if findings.has_query else ():
        file = int(lines.files[at])
        text = site.scene.shards.lines(file)[lines.rows[at]].strip()
        if text.startswith(site.typed) and text != site.typed:
            options.setdefault(text[len(site.typed) :], (float(lines.exact[at]), file))
    if not options:
        return "", 0, 0.0
    text, (likelihood, file) = next(iter(options.items()))
    rivals = sum(other for other, _ in options.values()) - likelihood
    return text, file, likelihood * likelihood / (likelihood + rivals)

"""Fit the two networks that score lines and definitions for the prompt.

The examples come from the histories of training.toml, which no benchmark uses: the new lines of
their commits, typed with the edits before them, and holes cut into their last state. It prints what
each feature earns: how much the loss on left-out histories grows when that feature is shuffled.
"""

from __future__ import annotations

import argparse
import random
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import corpora
import holes
import numpy as np
from clones import git
from history import Commit, History, indent
from rapidfuzz import fuzz, process

from ifly_ls.commands.session import Session
from ifly_ls.completion.context.phrases import pairs_of, phrases_in
from ifly_ls.completion.engine import request_at
from ifly_ls.completion.request import TriggerKind
from ifly_ls.completion.retrieval import lines, symbols
from ifly_ls.completion.retrieval.retriever import RetrievalResult
from ifly_ls.core.positions import Position
from ifly_ls.index import words
from ifly_ls.index.arrays import Array, owners
from ifly_ls.ranking.network import Network, Weights
from ifly_ls.workspace.document import Document
from scripts.fit import training
from scripts.fit.networks import Recipe, fit_labels

LINES_PER_COMMIT = 6
NETWORKS = {"lines": lines.NETWORK, "symbols": symbols.NETWORK}
NEGATIVES = {"lines": 0.06, "symbols": 0.015}  # the share of unlabelled rows that is kept
MOST_POSITIVES = {"lines": 30, "symbols": 3}  # a common line or name must not outweigh the rest
RECIPE = Recipe(hidden=(32, 12), steps=4000, batch=512)
RNG = np.random.default_rng(0)


class Example(NamedTuple):
    document: Document
    position: Position
    missing: str  # the rest of the line
    name: str = ""  # that an `api` hole starts with


class Rows(NamedTuple):
    table: Array
    labels: Array  # a column for each output


def examples(project: History, commits: int, count: int) -> Iterator[tuple[Session, Example]]:
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        git(root, "clone", "--quiet", "--shared", "--no-checkout", str(project.clone), ".")
        with Session([root]) as session:
            for commit in project.commits(commits):
                if any(edit.is_typed for edit in commit.edits):
                    git(root, "checkout", "--quiet", "--force", commit.parent)
                    session.reindex(False, threading.Event())
                    yield from ((session, each) for each in typed(session, root, commit, rng))
            cut = cut_holes(root, project.language, count)
            session.reindex(False, threading.Event())
            yield from ((session, each) for each in cut)


def typed(session: Session, root: Path, commit: Commit, rng: random.Random) -> Iterator[Example]:
    """Some of a commit's new lines; a quarter of them are partly typed."""
    new = [edit for edit in commit.edits if edit.is_typed]
    chosen = set(map(id, rng.sample(new, min(LINES_PER_COMMIT, len(new)))))
    files = {path: list(rows) for path, rows in commit.before.items()}

    def show(path: str, rows: list[str]) -> Document:
        document = Document.of((root / path).as_uri(), "\n".join(rows))
        session.workspace.update(document.uri, document)
        return document

    for edit in commit.edits:
        rows, row = files[edit.path], edit.line
        if not session.workspace.opened((root / edit.path).as_uri()):
            show(edit.path, rows)
        if id(edit) in chosen and edit.new:
            column = indent(edit.new)
            if rng.random() < 0.25:
                column += rng.randrange(len(edit.new) - column) * 2 // 3
            document = show(edit.path, [*rows[:row], edit.new[:column], *rows[row:]])
            yield Example(document, Position(row, column), edit.new[column:])
        rows[row : row + (edit.old is not None)] = [] if edit.new is None else [edit.new]
        show(edit.path, rows)
    for uri in session.workspace.snapshot().opened:
        session.workspace.update(uri, None)


def cut_holes(root: Path, language: str, count: int) -> list[Example]:
    files = corpora.read_sources(root)
    chosen = holes.choose(files, language, count, seed=7)
    chosen = [hole for at, hole in enumerate(chosen) if hole.kind == "api" or at % 3 == 0]
    files, documents = holes.cut(files, chosen), {}
    for path in {hole.path for hole in chosen}:
        (root / path).write_text(files[path], "utf-8")
        documents[path] = Document.read((root / path).as_uri())
    return [
        Example(documents[h.path], Position(h.line, h.column), h.missing, h.name) for h in chosen
    ]


def line_labels(example: Example, found: RetrievalResult) -> Array:
    """Whether each line is a near copy, and whether one of its new phrases, drawn by its rarity,
    is in the missing line."""
    cursor, (numbers, counts, names, _) = found.cursor, found.lines.candidates
    index, whole = cursor.file.index, (cursor.typed + example.missing).strip()
    files = index.file_of("line", numbers)
    rows = numbers - index.starts("line")[files]
    known = {file: index.lines(file) for file in set(files.tolist())}
    texts = [known[file][row].strip() for file, row in zip(files, rows, strict=True)]
    is_near = process.cdist([whole], texts, scorer=fuzz.ratio)[0] >= 80

    phrases, holders = np.append(names, pairs_of(names, counts)), np.tile(owners(counts), 2)
    shown = [*cursor.line.phrases_above.keys, *phrases_in(cursor.typed)]
    weights = np.tile(cursor.file.idf(index.count("token_name", names)), 2)
    weights *= ~np.isin(phrases, shown)
    reused = np.bincount(holders, weights * np.isin(phrases, phrases_in(whole)), len(numbers))
    share = reused / np.maximum(np.bincount(holders, weights, len(numbers)), 0.5)
    return np.column_stack([is_near, RNG.random(len(share)) < share])


def labelled(name: str, example: Example, found: RetrievalResult) -> Rows:
    """A definition counts only if its name is out of sight."""
    if name == "lines":
        return Rows(lines.NETWORK.table(found.lines.features), line_labels(example, found))
    row, cursor, names = example.position.line, found.cursor, found.symbols.names
    shown = words.name_keys_in(" ".join(cursor.lines[max(row - 40, 0) : row + 10]))
    wanted = words.name_keys_in(example.name or cursor.partial + example.missing)
    unseen, table = ~np.isin(names, shown), symbols.NETWORK.table(found.symbols.features)
    return Rows(table[unseen], np.isin(names, wanted)[unseen, None])


def thinned(name: str, rows: Rows) -> Rows:
    is_positive = rows.labels.any(1)
    for_positive = MOST_POSITIVES[name] / max(is_positive.sum(), 1)
    kept = RNG.random(len(rows.table)) < np.where(is_positive, for_positive, NEGATIVES[name])
    return Rows(rows.table[kept], rows.labels[kept])


def joined(parts: list[Rows]) -> Rows:
    return Rows(*map(np.concatenate, zip(*parts, strict=True)))


def log_loss(weights: Weights, table: Array, labels: Array) -> float:
    scores = weights.scores(table)
    return float(np.logaddexp(0, np.where(labels, -scores, scores)).mean())


def report(network: Network, known: Rows, left_out: Rows) -> None:
    weights = fit_labels(*known, RECIPE)
    print(f"loss {(base := log_loss(weights, *left_out)):.4f}")
    for column, feature in enumerate(network.features):
        shuffled = left_out.table.copy()
        RNG.shuffle(shuffled[:, column])
        print(f"{log_loss(weights, shuffled, left_out.labels) / base - 1:8.1%}  {feature}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=NETWORKS, help="symbols depend on lines")
    parser.add_argument("--commits", type=int, default=30, help="per history")
    parser.add_argument("--holes", type=int, default=240, help="per history")
    parser.add_argument("--only", nargs="+", default=[], metavar="REPOSITORY")
    options = parser.parse_args()
    name, parts = options.network, []
    for project in training.repositories(options.only):
        rows = []
        for session, example in examples(project, options.commits, options.holes):
            view = session.view(batch=True)
            request = request_at(view, example.document, example.position, TriggerKind.COMMAND)
            found = session.completer.retrieve(view, request)
            rows.append(thinned(name, labelled(name, example, found)))
        parts.append(joined(rows))
    report(NETWORKS[name], joined(parts[0::2]), joined(parts[1::2]))
    weights = fit_labels(*joined(parts), RECIPE)
    weights.layers[-1].bias[:] += np.log(NEGATIVES[name])  # for the rows that were thinned out
    NETWORKS[name].save(weights)


if __name__ == "__main__":
    main()

"""Replay real commits in this process, and stop at new lines as grey text would see them."""

from __future__ import annotations

import random
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from clones import git
from history import Commit, History, as_typed, indent
from new_project import short_files

from ifly_ls.commands.session import Session
from ifly_ls.completion.context.cache import ContextCache
from ifly_ls.completion.engine import request_at
from ifly_ls.completion.local.corpus import Corpus, Fragment, Origin
from ifly_ls.completion.local.lines import Lines
from ifly_ls.completion.local.step import Line
from ifly_ls.completion.model.prompt_cache import BuildPrompt
from ifly_ls.completion.request import CompletionRequest, TriggerKind
from ifly_ls.core.positions import Position
from ifly_ls.workspace.document import Document

CODE_LINES, OTHER_LINES = 14, 1  # per commit; the others are comments, imports and brackets
FEWEST_LINES = 3  # a commit with fewer is not worth its checkout
SETTINGS = {"embedding": {"model": "none"}}
SMALL_SHARE = 0.25  # of the lines are typed again with little text at hand
AGAIN_SHARE = 0.1  # are typed again as if for the second time
NEW_FILES = 3  # per repository


class NewLine(NamedTuple):
    line: Line
    text: str
    is_code: bool  # and so a line of the kind that keystrokes.py measures
    request: CompletionRequest
    build: BuildPrompt
    kind: str = "commits"


def new_lines(history: History, commits: int) -> Iterator[NewLine]:
    """Those of the last commits, some of them again in other settings, and those of new files."""
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        for new in lines_of_commits(history, history.commits(commits), Path(folder), CODE_LINES):
            yield new
            if rng.random() < SMALL_SHARE:
                yield new._replace(line=_in_small_project(new.line, rng), kind="small")
            if rng.random() < AGAIN_SHARE:
                line = _in_small_project(new.line, rng) if rng.random() < 0.7 else new.line
                yield new._replace(line=_typed_before(line, new.text, rng), kind="again")
    for name, rows in islice(short_files(history, 1), NEW_FILES):
        with tempfile.TemporaryDirectory() as folder:
            for new in lines_of_new_file(name, rows, Path(folder)):
                yield new._replace(kind="new files")


def lines_of_commits(
    history: History, commits: list[Commit], root: Path, most: int
) -> Iterator[NewLine]:
    """Make the commits' edits as editor.py does, in a clone at `root`."""
    rng = random.Random(0)
    git(root, "clone", "--quiet", "--shared", "--no-checkout", str(history.clone), ".")
    git(root, "checkout", "--quiet", "--force", commits[0].parent)
    with Session([root], [SETTINGS]) as session:
        for commit in commits:
            if len(chosen := _sample(commit, most, rng)) >= FEWEST_LINES:
                git(root, "checkout", "--quiet", "--force", commit.parent)
                yield from _replay(session, root, commit, chosen)


def lines_of_new_file(name: str, rows: list[str], root: Path) -> Iterator[NewLine]:
    """Every line of code of a file that is alone in its project."""
    git(root, "init", "--quiet")
    commit = Commit("", {name: [""]}, as_typed(name, rows))
    with Session([root], [SETTINGS]) as session:
        yield from _replay(session, root, commit, _sample(commit, len(rows), random.Random(0)))


def _sample(commit: Commit, most: int, rng: random.Random) -> set[int]:
    added = [
        (place, edit.is_typed)
        for place, edit in enumerate(commit.edits)
        if edit.old is None and not edit.moved and 0 < len((edit.new or "").strip()) <= 120
    ]
    rng.shuffle(added)
    code, others = ([place for place, is_code in added if is_code == kind] for kind in (1, 0))
    return {*code[:most], *others[:OTHER_LINES]}


def _replay(session: Session, root: Path, commit: Commit, chosen: set[int]) -> Iterator[NewLine]:
    workspace, contexts, lines = session.workspace, ContextCache(), Lines()
    workspace.reindex(False, threading.Event())

    def show(uri: str, rows: list[str]) -> Document:
        workspace.update(uri, document := Document.of(uri, "\n".join(rows)))
        return document

    for place, edit in enumerate(commit.edits[: max(chosen) + 1]):
        if not place or edit.path != commit.edits[place - 1].path:
            uri, rows = (root / edit.path).as_uri(), list(commit.before[edit.path])
            show(uri, rows)
        if place in chosen and edit.new:
            margin = edit.new[: indent(edit.new)]
            document = show(uri, [*rows[: edit.line], margin, *rows[edit.line :]])
            view, position = session.view(), Position(edit.line, len(margin))
            request = request_at(view, document, position, TriggerKind.TYPING)
            file = contexts.at(view, request).file
            line = lines.at(file, view.snapshot, document, edit.line, margin)
            build = session.completer.prompt_builder(view, request)
            yield NewLine(line, edit.new.strip(), edit.is_typed, request, build)
        rows[edit.line : edit.line + (edit.old is not None)] = (
            [] if edit.new is None else [edit.new]
        )
        show(uri, rows)
    for uri in workspace.snapshot().opened:
        workspace.update(uri, None)


def _in_small_project(line: Line, rng: random.Random) -> Line:
    """With little text at hand, which commits seldom have: a short file, often with few others."""
    reach, (above, below, *_) = rng.choice([3, 6, 12, 25]), line.nearby.passages
    nearby = [_part(above, slice(-reach, None)), _part(below, slice(rng.choice([0, reach])))]
    if rng.random() < 0.35:
        return replace(line, nearby=Corpus(nearby))
    related = [p._replace(texts=p.texts[:40]) for p in line.related.passages[: rng.randrange(3)]]
    alone = replace(line.file, views=(line.file.parse.alone(None),))
    return replace(line, file=alone, nearby=Corpus(nearby), related=Corpus(related))


def _part(fragment: Fragment, rows: slice) -> Fragment:
    texts, origin, nearness, recency = fragment
    return Fragment(texts[rows], origin, np.asarray(nearness)[rows], np.asarray(recency)[rows])


def _typed_before(line: Line, text: str, rng: random.Random) -> Line:
    """As if the person had just typed the same line, a little further up or in another file."""
    above, *others = line.nearby.passages
    recency = rng.choice([1, 1, 0.85, 0.6])
    if len(above.texts) > 1 and rng.random() < 0.5:
        at = rng.randrange(max(len(above.texts) - 12, 0), len(above.texts) - 1)
        texts, recencies = list(above.texts), np.array(above.recency)
        texts[at], recencies[at : at + rng.choice([1, 12])] = line.indent + text, recency
        above = above._replace(texts=texts, recency=recencies)
    else:
        texts = rng.sample(line.related.rows, rng.randrange(5))
        texts.insert(rng.randint(0, len(texts)), line.indent + text)
        others.append(Fragment(texts, Origin.WRITTEN, recency, recency))
    return replace(line, nearby=Corpus([above, *others]))

"""Fit the ranker of repeated replacements on the commits of the training repositories.

Each commit is replayed in this process. After each edit the rules propose their candidates, and
one counts as right if the rest of the commit makes exactly that change.
"""

import argparse
import io
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import history
import numpy as np

from ifly_ls.completion.next_edit import replacements
from ifly_ls.completion.next_edit.candidates import File
from ifly_ls.completion.next_edit.changes import Change
from ifly_ls.completion.next_edit.features import is_habit
from ifly_ls.completion.next_edit.offer import Offer
from ifly_ls.index.words import names_in
from ifly_ls.ranking.network import Array, Network, Weights
from ifly_ls.syntax import catalogue
from ifly_ls.workspace.edits import EditHistory
from scripts.fit.networks import Recipe, fit_labels
from scripts.fit.training import repositories

GENERATED = re.compile(r"^(dist|vendor)/|script\.output")  # no person edits these
FOLDS = 3
THRESHOLDS = (0.5, 0.6, 0.65, 0.7, 0.75, 0.8)
DRAWS = 800_000
RECIPE = Recipe(hidden=(128,), steps=1500, decay=1.0)


class Sample(NamedTuple):
    """One candidate, after one edit."""

    step: tuple[str, int, str, int]  # the commit's parent, the edit's number, and the cursor
    offer: Offer
    identity: tuple[str, str, int, str]  # the same for each time that it is proposed
    features: dict[str, float]
    is_right: bool
    is_code: bool  # the benchmark does not count comments and imports as foreseen


class Checkout:
    """A commit's source files in memory, which is many times faster than a real workspace."""

    def __init__(self, clone: Path) -> None:
        self._git = ["git", "-C", str(clone)]
        self._blobs: dict[str, str] = {}
        self._files: dict[str, File] = {}
        self._names: dict[str, set[str]] = defaultdict(set)
        self._users: dict[str, set[str]] = defaultdict(set)

    def file(self, path: str) -> File:
        return self._files.get(path) or self.edit(path, [""])

    def holding(self, word: str) -> set[str]:
        return self._users[word]

    def edit(self, path: str, lines: list[str]) -> File:
        self._blobs.pop(path, None)
        self._files[path] = File(path, lines, catalogue.table(catalogue.language_of(path)))
        return self._files[path]

    def save(self, path: str) -> None:
        old, self._names[path] = self._names[path], set(names_in(self._files[path].text))
        for name in old ^ self._names[path]:
            self._users[name] ^= {path}

    def move_to(self, commit: str) -> None:
        listing = subprocess.check_output([*self._git, "ls-tree", "-r", commit], text=True)
        rows = (row.split(None, 3) for row in listing.splitlines())
        blobs = {path: blob for *_, blob, path in rows if history.is_source(path)}
        changed = dict(blobs.items() - self._blobs.items())
        texts = dict(zip(changed, self._read(list(changed.values())), strict=True))
        for path in texts.keys() | (self._files.keys() - blobs.keys()):
            self.edit(path, texts.get(path, "").split("\n"))
            self.save(path)
        self._blobs = blobs

    def _read(self, blobs: list[str]) -> Iterator[str]:
        command = [*self._git, "cat-file", "--batch"]
        stream = io.BytesIO(subprocess.check_output(command, input="\n".join(blobs).encode()))
        for _ in blobs:
            data = stream.read(int(stream.readline().split()[2]) + 1)[:-1]
            yield data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def collect(clone: Path, commits: list[history.Commit]) -> tuple[list[Sample], int]:
    """With the number of changed lines that there are to foresee."""
    checkout, samples, total = Checkout(clone), list[Sample](), 0
    for commit in commits:
        count = sum(edit.is_change for edit in commit.edits)
        if count and not any(map(GENERATED.search, commit.before)):
            checkout.move_to(commit.parent)
            samples += replay(commit, checkout)
            total += count
    return samples, total


def replay(commit: history.Commit, checkout: Checkout) -> Iterator[Sample]:
    edits = EditHistory()
    for number, edit in enumerate(commit.edits):
        later, path = commit.edits[number + 1 :], edit.path
        lines = checkout.file(path).lines
        end = edit.line if edit.old is None else edit.line + 1
        new = [*lines[: edit.line], *([] if edit.new is None else [edit.new]), *lines[end:]]
        checkout.edit(path, new)
        edits = edits.edited(path, lines, new)
        if not later or later[0].path != path:
            checkout.save(path)
        elif None in (edit.old, edit.new) and later[0].line - edit.line < 2:
            continue  # within a run of added or deleted lines little changes
        changes = [Change.of(e, e.uri, 0, age) for age, e in enumerate(reversed(edits.lines))]
        cursor = min(edit.line, len(new) - 1)
        for candidate, features in replacements.described(changes, checkout, path, cursor):
            offer = candidate.offer
            if not GENERATED.search(offer.path):
                made = made_by(later, offer)
                rows_below = len(candidate.file.lines) - offer.row
                identity = commit.parent, offer.path, rows_below, offer.text
                step = commit.parent, number, path, cursor
                yield Sample(
                    step, offer, identity, features, bool(made), bool(made and made.is_change)
                )


def made_by(later: list[history.Edit], offer: Offer) -> history.Edit | None:
    """The later edit that makes the offered change."""
    row = offer.row
    for edit in later:
        if edit.path == offer.path and edit.line <= row:
            if edit.old is None:
                row += 1
            elif edit.line == row:
                return edit if edit.new == offer.text else None
            elif edit.new is None:
                row -= 1
    return None


def fit(samples: list[Sample]) -> Weights:
    """A change that is proposed again and again counts for little more than once."""
    times = Counter(sample.identity for sample in samples)
    sweeps = Counter(sample.step[0] for sample in samples if sample.is_right)
    shares = np.array(
        [(times[s.identity] ** -0.7) * (1 + sweeps[s.step[0]] / 30) ** -0.3 for s in samples]
    )
    drawn = np.random.default_rng(0).choice(len(samples), DRAWS, p=shares / shares.sum())
    labels = np.array([sample.is_right for sample in samples])
    return fit_labels(table_of(samples)[drawn], labels[drawn], RECIPE)


def table_of(samples: list[Sample]) -> Array:
    return np.array([list(sample.features.values()) for sample in samples], np.float32)


def shown(samples: list[Sample], chances: Array, least: float) -> list[Sample]:
    """The distinct offers that would have come first."""
    likely = [(samples[at], chances[at]) for at in np.flatnonzero(chances >= least)]
    first = {}
    for (*_, path, cursor), pairs in groupby(likely, lambda pair: pair[0].step):
        sample, _ = min(pairs, key=lambda pair: (pair[0].offer.order(path, cursor), -pair[1]))
        first[sample.identity] = sample
    return list(first.values())


def cross_check(data: dict[str, tuple[list[Sample], int]]) -> None:
    """Each history is judged by a network that was fitted without it."""
    figures = defaultdict(list)
    for fold in range(FOLDS):
        held = list(data)[fold::FOLDS]
        weights = fit([sample for name in data if name not in held for sample in data[name][0]])
        for samples, total in (data[name] for name in held):
            chances = weights.probabilities(table_of(samples))[0]
            chances += [replacements.HABIT_BONUS if is_habit(s.features) else 0 for s in samples]
            for least in THRESHOLDS:
                offered = shown(samples, chances, least)
                right = sum(sample.is_right for sample in offered) / max(len(offered), 1)
                figures[least].append((sum(sample.is_code for sample in offered) / total, right))
    for least, each in figures.items():
        foreseen, right = np.mean(each, axis=0)
        print(f"from a chance of {least:.2f}: foreseen {foreseen:.1%}, right {right:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, default=600, help="per history")
    count = parser.parse_args().commits
    data = {each.name: collect(each.clone, each.commits(count)) for each in repositories()}
    cross_check(data)
    samples = [sample for samples, _ in data.values() for sample in samples]
    Network(replacements.WEIGHTS, samples[0].features).save(fit(samples))


if __name__ == "__main__":
    main()

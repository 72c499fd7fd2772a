"""Fit the ranker's last stage, which weighs the built-in model against the repository.

It retypes lines of training.toml's commits, and short files of theirs in empty projects. That takes
about a second a line, so the records are kept in --records. `report` fits on half of the
repositories and retypes the other half's lines, at several confidences.
"""

from __future__ import annotations

import argparse
import pickle
import random
import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import corpora
import numpy as np
from history import History
from new_project import short_files

from ifly_ls.completion.builtin import mixing
from ifly_ls.completion.builtin.model import BuiltinModel
from ifly_ls.completion.local.step import Step
from ifly_ls.completion.local.tokens import UNKNOWN, tokenize
from ifly_ls.core.progress import unreported
from ifly_ls.transformer import store
from scripts.fit import grey_text, training
from scripts.fit.grey_text_records import Record, TypedLine, letters_of
from scripts.fit.grey_text_replay import NewLine, lines_of_commits, lines_of_new_file
from scripts.fit.networks import Recipe

RECIPE = Recipe(hidden=(48, 24), batch=96, rate=0.004, decay=0.1, least_spread=0.15, rivals=True)
LINES_PER_COMMIT = 5
KNOWN_TO_RANKER = 104  # the last commits: it is surer of their lines than it should be of others
SETTLED = 0.97  # once the model and the repository give a token so much, few more keys are typed
STILL_TYPED = 0.15
CHANCES = [list(mixing.FEATURES).index(name) for name in ("repository", "model")]


def record(model: BuiltinModel, lines: Iterable[NewLine]) -> Iterator[TypedLine]:
    rng = random.Random(0)
    for new in lines:
        reading = model.read(new.request, new.build)
        reading.prompt.result()
        ask = model.asker(reading, lambda: False)
        typed = TypedLine(tokens := tokenize([new.text]), new.is_code)
        for number, token in enumerate(tokens):
            is_settled = False
            for letters in letters_of(token):
                if not is_settled or letters == len(token) or rng.random() < STILL_TYPED:
                    step = Step(new.line, tuple(tokens[:number]), token[:letters])
                    found, features = mixing.candidates(ask, step)
                    right = found.index(token if token in found else UNKNOWN)
                    is_right = np.arange(len(found)) == right
                    typed.records[number, letters] = Record(features, is_right, found)
                    is_settled |= bool(right and features[right, CHANCES].min() > SETTLED)
        yield typed


def replay(project: History, options: argparse.Namespace) -> tuple[list[TypedLine], ...]:
    """The lines of commits, and those of new files."""
    file: Path = options.records / f"{project.name}.pickle"
    if not file.exists():
        model = BuiltinModel(options.model, store.folder_for(options.model, unreported))
        with tempfile.TemporaryDirectory() as folder:
            commits = project.commits(KNOWN_TO_RANKER + options.commits)[: options.commits]
            old = list(
                record(model, lines_of_commits(project, commits, Path(folder), LINES_PER_COMMIT))
            )
        new: list[TypedLine] = []
        for name, rows in islice(short_files(project, 0), options.files):
            with tempfile.TemporaryDirectory() as folder:
                new += record(model, lines_of_new_file(name, rows, Path(folder)))
        model.close()
        file.write_bytes(pickle.dumps((old, new)))
        print(project.name, len(old), len(new), flush=True)
    found: tuple[list[TypedLine], ...] = pickle.loads(file.read_bytes())
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["fit", "report"])
    parser.add_argument("--records", type=Path, default=corpora.CACHE / "mixing")
    parser.add_argument("--model", default=store.DEFAULT)
    parser.add_argument("--commits", type=int, default=16, help="per history")
    parser.add_argument("--files", type=int, default=1, help="per history")
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--only", nargs="+", default=[], metavar="REPOSITORY")
    options = parser.parse_args()

    options.records.mkdir(parents=True, exist_ok=True)
    replays = [replay(project, options) for project in training.repositories(options.only)]
    projects = [[*old, *new] for old, new in replays]
    if options.task == "fit":
        records = grey_text.records_of(line for project in projects for line in project)
        mixing.NETWORK.save(grey_text.fit(records.values(), RECIPE, options.epochs))
        return
    predicted = grey_text.cross_validated(projects, options.epochs, recipe=RECIPE)
    for kind, lines in zip(("commits", "new files"), zip(*replays, strict=True), strict=True):
        for confidence in (0.6, 0.7, 0.75, 0.8, 0.85, 0.9):
            print(f"{kind} {confidence:4}", grey_text.figures(list(lines), predicted, confidence))


if __name__ == "__main__":
    main()

"""Fit the networks of grey text on the commits of training.toml, which no benchmark uses.

Fit `places` first: the ranker takes its votes as features. The replay is slow, so its records are
kept in --records: delete them after a change to a source. `report` fits the ranker on half of the
repositories and retypes the other half's lines as keystrokes.py does, at several confidences;
`ablate` does that without each source, and then drops them one after another, since they overlap.
"""

from __future__ import annotations

import argparse
import pickle
from collections.abc import Collection, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

import corpora
import numpy as np
from history import History
from keystrokes import Tally

from ifly_ls.completion.local import ranker
from ifly_ls.completion.local.decoding import SHORTEST
from ifly_ls.completion.local.sources import copies
from ifly_ls.completion.local.stopping import tokens_to_show
from ifly_ls.core.settings import Settings
from ifly_ls.ranking.network import Weights
from scripts.fit import training
from scripts.fit.grey_text_records import Record, TypedLine, record_candidates, record_places
from scripts.fit.grey_text_replay import new_lines
from scripts.fit.networks import Choices, Recipe, fit_choices

PLACES = Recipe(hidden=(32, 16), batch=96, rate=0.006, decay=0.02, least_spread=0.15)
RANKER = Recipe(hidden=(128, 48), batch=96, rate=0.003, decay=0.15, least_spread=0.15, rivals=True)
MEASURED = ("commits", "new files")  # kinds of lines; the others are made up
BEARABLE_LOSS = 0.3  # points of net, for all the dropped sources together
Predictions = dict[int, tuple[str, float]]  # by a record's identity: its likeliest token and chance


def replay(project: History, network: str, options: argparse.Namespace) -> Path:
    file: Path = options.records / f"{project.name}.{network}.pickle"
    if not file.exists():
        record = record_places if network == "places" else record_candidates
        file.write_bytes(pickle.dumps(list(record(new_lines(project, options.commits)))))
    return file


def fit(
    records: Collection[Record], recipe: Recipe, epochs: int, none_score: float | None = None
) -> Weights:
    table = np.concatenate([each.features for each in records])
    counts = np.array([len(each.is_right) for each in records])
    is_right = np.concatenate([each.is_right for each in records])
    recipe = recipe._replace(steps=epochs * len(records) // recipe.batch + 1)
    return fit_choices(Choices(table, counts, is_right), recipe, none_score)


def records_of(lines: Iterable[TypedLine], without: Collection[str] = ()) -> dict[int, Record]:
    """The records that have a candidate, by their identity, as if some sources were not there."""
    others = sum((source.name not in without) << bit for bit, source in enumerate(ranker.SOURCES))
    columns = np.array([name.partition(":")[0] not in without for name in ranker.FEATURES])
    found = {}
    for each in (record for line in lines for record in line.records.values()):
        found[id(each)] = each.only(others, columns) if without else each
    return {key: each for key, each in found.items() if len(each.tokens) > 1}


def predictions(weights: Weights, records: dict[int, Record]) -> Predictions:
    return {
        key: ranker.best_of(each.tokens, weights.scores(each.features.astype(np.float32))[:, 0])
        for key, each in records.items()
    }


def cross_validated(
    projects: list[list[TypedLine]],
    epochs: int,
    without: Collection[str] = (),
    recipe: Recipe = RANKER,
) -> Predictions:
    halves = [records_of((line for p in projects[i::2] for line in p), without) for i in (0, 1)]
    found: Predictions = {}
    for known, left_out in (halves, halves[::-1]):
        found |= predictions(fit(known.values(), recipe, epochs), left_out)
    return found


def retype(line: TypedLine, predicted: Predictions, confidence: float, tally: Tally) -> None:
    """A suggestion is cut after its first wrong token, beyond which nothing was recorded."""
    starts = np.cumsum([0, *map(len, line.tokens)]).tolist()
    shown = ""

    def suggest(typed: str) -> str:
        nonlocal shown
        if shown.startswith(typed) and shown != typed:
            return shown[len(typed) :]
        number = int(np.searchsorted(starts, len(typed), "right")) - 1
        key = number, len(typed) - starts[number]
        if number and not key[1] and (number - 1, len(line.tokens[number - 1])) in line.records:
            key = number - 1, len(line.tokens[number - 1])
        tokens: list[tuple[str, float]] = []
        each, letters = line.records.get(key), key[1]
        while id(each) in predicted:
            token, share = predicted[id(each)]
            tokens.append((token[letters:], share))
            key, letters = (key[0] + 1, 0), 0
            each = line.records.get(key) if token == line.tokens[key[0] - 1] else None
        text = "".join(token for token, _ in tokens[: tokens_to_show(tokens, confidence)]).rstrip()
        shown = typed + text if len(text) >= SHORTEST else ""
        return shown[len(typed) :]

    tally.retype("".join(line.tokens[:-1]), suggest)


def means(
    projects: list[list[TypedLine]], predicted: Predictions, confidence: float
) -> dict[str, float]:
    tallies = [Tally() for _ in projects]
    for lines, tally in zip(projects, tallies, strict=True):
        for line in lines:
            if line.is_code:
                retype(line, predicted, confidence, tally)
    rows = [tally.figures() for tally in tallies if tally.characters]
    return {key: float(np.mean([row[key] for row in rows])) for key in rows[0]}


def figures(projects: list[list[TypedLine]], predicted: Predictions, confidence: float) -> str:
    found = means(projects, predicted, confidence)
    return "  ".join(f"{key} {value:4.1f}" for key, value in found.items())


def of_kind(projects: list[list[TypedLine]], kind: str) -> list[list[TypedLine]]:
    return [[line for line in lines if line.kind == kind] for lines in projects]


def ablate(projects: list[list[TypedLine]], epochs: int, names: list[str]) -> None:
    """Drop each source alone. Then drop them for good, first those that were missed least."""
    confidence = Settings().completion.min_confidence

    def net(without: list[str]) -> float:
        predicted = cross_validated(projects, epochs, without)
        found = {kind: means(of_kind(projects, kind), predicted, confidence) for kind in MEASURED}
        shown = (f"{kind} {f['net']:.2f} at {f['right']:.1f}%" for kind, f in found.items())
        print(*shown, f"without {', '.join(without) or 'none'}", sep="; ", flush=True)
        return found["commits"]["net"]

    least = net([]) - BEARABLE_LOSS
    alone = {name: net([name]) for name in names}
    dropped: list[str] = []
    for name in sorted(names, key=lambda name: -alone[name]):
        if alone[name] >= least and (not dropped or net([*dropped, name]) >= least):
            dropped.append(name)
    print("Not needed:", ", ".join(dropped) or "none")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["places", "ranker", "report", "ablate"])
    parser.add_argument("--records", type=Path, default=corpora.CACHE / "grey-text")
    parser.add_argument("--commits", type=int, default=80, help="per history")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--keep", nargs="+", default=[], metavar="SOURCE", help="from ablation")
    parser.add_argument("--only", nargs="+", default=[], metavar="REPOSITORY")
    options = parser.parse_args()

    options.records.mkdir(parents=True, exist_ok=True)
    network = "places" if options.task == "places" else "ranker"
    with ProcessPoolExecutor() as pool:
        repositories = training.repositories(options.only)
        files = pool.map(partial(replay, network=network, options=options), repositories)
        projects = [pickle.loads(file.read_bytes()) for file in files]
    everything = [each for project in projects for each in project]
    if options.task == "places":
        weights = fit(everything, PLACES, options.epochs, copies.UNKNOWN_SCORE)
        copies.NETWORK.save(weights, np.float16)
    elif options.task == "ranker":
        weights = fit(records_of(everything).values(), RANKER, options.epochs)
        ranker.NETWORK.save(weights, np.float16)
    elif options.task == "report":
        predicted = cross_validated(projects, options.epochs)
        for kind, confidence in product(MEASURED, (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95)):
            print(f"{kind} {confidence:4}", figures(of_kind(projects, kind), predicted, confidence))
    else:
        names = [source.name for source in ranker.SOURCES if source.name not in options.keep]
        ablate(projects, options.epochs, names)


if __name__ == "__main__":
    main()

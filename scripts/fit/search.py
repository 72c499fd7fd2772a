"""Fit the weights of search's features, in ifly_ls/search/data/weights.json.

The examples are those of search_examples.py. A chunk's odds of being the answer are a softmax over
the candidates, and each kind of example has a fixed share of the loss. The last line has the mean
reciprocal rank of each kind, on repositories that were left out of the fit.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize

from ifly_ls.commands.session import Session
from ifly_ls.embedding.model import EmbeddingModel
from ifly_ls.index.arrays import Array, owners
from ifly_ls.index.reader import IndexReader
from ifly_ls.index.roles import Role
from ifly_ls.search import ranking
from ifly_ls.search.candidates import candidates_for
from ifly_ls.search.query import parse_query
from ifly_ls.search.ranking import Weights
from scripts.fit import search_examples
from scripts.fit.networks import choice_losses
from scripts.fit.search_examples import Example

# Each kind's share of the loss, in the weights for finding a chunk and in those for a file.
SHARES = {
    "chunk": {"sentence": 2.0, "chinese": 0.5, "doc": 0.4, "commit": 0.3, "report": 0.6},
    "file": {"topic": 1.0, "commit": 0.7, "report": 1.0, "sentence": 0.2},
}
DECAY = 3e-4  # pulls the weights towards 0, and the two of a feature towards each other
FOLDS = 4
# These may count against a chunk. A word that matches never does, whatever the examples say.
SIGNED = re.compile("^is_|length$|_chunks$")
NOT_FITTED = {"chinese"}


class Case(NamedTuple):
    repository: str
    kind: str
    length: float
    features: dict[str, Array]
    files: Array
    in_file: Array  # per candidate: whether it is in a file of the answer
    is_answer: Array


def cases_of(
    name: str, index: IndexReader, examples: list[Example], model: EmbeddingModel
) -> Iterator[Case]:
    """Only sources compete, since no example's answer is a test or a document."""
    allowed = index.live & (index.column("file_role") == Role.SOURCE)
    for example in examples:
        query = parse_query(example.query, model)
        found = candidates_for(index, query, allowed, None)
        files, spans = index.chunk_file[found.chunks], index.column("chunk_rows")[found.chunks]
        in_file, is_answer = np.zeros((2, len(files)), bool)
        for path, rows in example.answers.items():
            in_file |= (own := files == index.find(path))
            holds = (spans[:, :1] <= rows) & (spans[:, 1:] >= rows)
            is_answer |= own & (holds.any(1) | (not rows))
        features = {name: values.astype(np.float32) for name, values in found.features.items()}
        yield Case(
            name, example.kind, ranking.length_of(query), features, files, in_file, is_answer
        )


def fit(cases: list[Case]) -> dict[str, Weights]:
    return {goal: _fit(cases, goal) for goal in SHARES}


def _fit(cases: list[Case], goal: str) -> Weights:
    counts = Counter(case.kind for case in cases)
    cases = [case for case in cases if case.is_answer.any() and case.kind in SHARES[goal]]
    names = [name for name in cases[0].features if name not in NOT_FITTED]
    table = np.concatenate([np.stack([case.features[n] for n in names], 1) for case in cases])
    features = torch.from_numpy(table)
    case_of = torch.from_numpy(owners(np.array([len(case.files) for case in cases]))).long()
    lengths = torch.tensor([case.length for case in cases])[case_of]
    shares = torch.tensor([SHARES[goal][case.kind] / counts[case.kind] for case in cases])
    target = np.concatenate([case.in_file if goal == "file" else case.is_answer for case in cases])

    def loss(flat: Array) -> tuple[float, Array]:
        """With its gradient. The optimiser is scipy's, since torch's take no bounds."""
        weights = torch.tensor(flat.reshape(-1, 2), dtype=torch.float32, requires_grad=True)
        short, long = weights.T
        scores = torch.lerp(features @ short, features @ long, lengths)
        total = shares @ choice_losses(scores, case_of, torch.from_numpy(target))
        total = total + DECAY * (weights.square().sum() + (short - long).square().sum())
        (gradient,) = torch.autograd.grad(total, weights)
        return total.item(), gradient.double().numpy().ravel()

    bounds = [(None if SIGNED.search(name) else 0, None) for name in names for _ in range(2)]
    start, limits = np.zeros(2 * len(names)), {"maxiter": 60, "ftol": 1e-5}
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=limits).x
    return dict(zip(names, best.reshape(-1, 2).round(2).tolist(), strict=True))


def reciprocal_rank(case: Case, weights: dict[str, Weights]) -> float:
    """Of the file for a topic or a report, else of the chunk."""
    if not len(case.files):
        return 0.0
    for_chunk, for_file = [
        ranking.log_odds(case.length, case.features, weights[goal]) for goal in SHARES
    ]
    order = np.argsort(-ranking.mixed(for_chunk, for_file, case.files))[:10]
    is_right = (case.in_file if case.kind in ("topic", "report") else case.is_answer)[order]
    return float(is_right.any() / (1 + is_right.argmax()))


def validate(cases: list[Case]) -> dict[str, float]:
    names, ranks = sorted({case.repository for case in cases}), defaultdict(list)
    for fold in range(min(FOLDS, len(names))):
        weights = fit([case for case in cases if case.repository not in names[fold::FOLDS]])
        for case in cases:
            if case.repository in names[fold::FOLDS]:
                ranks[case.kind].append(reciprocal_rank(case, weights))
    return {kind: round(float(np.mean(ranks[kind])), 3) for kind in sorted(ranks)}


def save(weights: dict[str, Weights]) -> None:
    text = re.sub(r"\[\s+(\S+)\s+(\S+)\s+\]", r"[\1 \2]", json.dumps(weights, indent=2))
    ranking.WEIGHTS.write_text(text + "\n", "utf-8")


def indexed(root: Path) -> tuple[IndexReader, EmbeddingModel]:
    with Session([root]) as session:
        session.workspace.wait_until_indexed()
        (folder,) = session.workspace.snapshot().folders
    assert folder.model, "there is no embedding model"
    return folder.index, folder.model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=[], metavar="REPOSITORY")
    cases: list[Case] = []
    for repository in search_examples.repositories(parser.parse_args().only):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["IFLY_LS_CACHE"] = f"{scratch}/cache"
            repository.unpack(root := Path(scratch, "files"))
            index, model = indexed(root)
            examples = search_examples.from_commits(repository, index)
            examples += search_examples.labelled(repository.name, index)
            cases += cases_of(repository.name, index, examples, model)
            examples = search_examples.cut_out_docs(root, index)
            cases += cases_of(repository.name, indexed(root)[0], examples, model)
        print(repository.name, len(cases), flush=True)
    save(fit(cases))
    print(json.dumps(validate(cases)))


if __name__ == "__main__":
    main()

"""Fit the intents, and then the ranking of passages, on model-labelled questions on training.toml.

The second round starts from what the weights like best, so run it twice after a large change.
"""

from __future__ import annotations

import json
import tempfile
import threading
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from clones import git
from questions import answers

from ifly_ls.commands.session import Session
from ifly_ls.knowledge.answers import intent
from ifly_ls.knowledge.answers.features import WITH_MEANING, WITH_WORDS
from ifly_ls.knowledge.answers.pool import Pool
from ifly_ls.knowledge.request import KnowledgeRequest
from ifly_ls.knowledge.source_spec import LIMITS
from ifly_ls.ranking.network import Network
from scripts.fit import training
from scripts.fit.networks import Choices, Recipe, fit_choices, fit_labels

HERE = Path(__file__).parent
LABELS = list(map(json.loads, (HERE / "questions.jsonl").read_text("utf-8").splitlines()))
RECIPE = Recipe(hidden=(), steps=600, batch=64, rate=0.02, decay=0.6)  # so few fit only a sum
FOR_INTENTS = Recipe(hidden=(), steps=400, batch=64, rate=0.02, decay=0.5, least_spread=1)


def fit_intents() -> None:
    listed = tomllib.loads((HERE / "intents.toml").read_text("utf-8"))
    kinds = {question: kind for kind, text in listed.items() for question in text.splitlines()}
    kinds |= {label["question"]: label["kind"] for label in LABELS}
    grams = list(map(intent.grams_of, kinds))
    counts = Counter(gram for each in grams for gram in each)
    network = Network(intent.WEIGHTS, sorted(gram for gram in counts if counts[gram] > 1))
    table = network.table({name: [name in each for each in grams] for name in network.features})
    labels = np.array([[kind == each for each in intent.Intent._fields] for kind in kinds.values()])
    network.save(fit_labels(table, labels, FOR_INTENTS), np.float16)


def pools() -> Iterator[tuple[dict[str, Any], Pool]]:
    for project in training.repositories([]):
        if own := [label for label in LABELS if label["commit"] == project.head]:
            with tempfile.TemporaryDirectory() as folder:
                git(root := Path(folder), "clone", "-q", "--shared", "-n", str(project.clone), ".")
                git(root, "checkout", "-q", project.head)
                with Session([root], [{}]) as session:
                    session.reindex(False, threading.Event())
                    session.reranker.done.wait()
                    for label in own:
                        view, model = session.view(), session.embedder.model
                        request = KnowledgeRequest(
                            *(label["question"], LIMITS["iFlyDev"], view, session.catalog, model),
                            load_reranker=lambda: session.reranker,
                        )
                        yield label, Pool(request, view.sources, None)


def main() -> None:
    fit_intents()
    groups: dict[Any, list[Any]] = {WITH_WORDS: [], WITH_MEANING: []}
    for label, pool in pools():
        for network, found in groups.items():
            passages, table = pool.table(network)
            for fact in label["evidence"]:
                is_right = [answers(each.text, {"evidence": [fact]}) for each in passages]
                found += [(table, np.array(is_right))] * any(is_right)
    for network, found in groups.items():
        tables, truths = zip(*found, strict=True)
        counts = np.array(list(map(len, tables)))
        network.save(fit_choices(Choices(np.vstack(tables), counts, np.hstack(truths)), RECIPE))
        weights = network.weights.layers[0].matrix[:, 0].tolist()
        print(len(found), "facts:", *map("{} {:.2f}".format, network.features, weights))


if __name__ == "__main__":
    main()

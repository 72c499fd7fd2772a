"""Fit the ranking of passages on questions.jsonl: model-labelled questions on training.toml.

The second round starts from what the weights like best, so run it twice after a large change.
"""

from __future__ import annotations

import json
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from clones import git
from questions import answers

from ifly_ls.commands.session import Session
from ifly_ls.knowledge.answers.features import WITH_MEANING, WITH_WORDS
from ifly_ls.knowledge.answers.pool import Pool
from ifly_ls.knowledge.request import KnowledgeRequest
from ifly_ls.knowledge.source_spec import LIMITS
from scripts.fit import training
from scripts.fit.networks import Choices, Recipe, fit_choices

LABELS = Path(__file__).with_name("questions.jsonl")
RECIPE = Recipe(hidden=(), steps=600, batch=64, rate=0.02, decay=0.6)  # so few fit only a sum


def pools() -> Iterator[tuple[dict[str, Any], Pool]]:
    labels = list(map(json.loads, LABELS.read_text("utf-8").splitlines()))
    for project in training.repositories([]):
        if own := [label for label in labels if label["commit"] == project.head]:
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

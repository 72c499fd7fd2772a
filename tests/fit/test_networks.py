"""What the trainer fits, the product's own forward pass must reproduce."""

import numpy as np
import pytest

from ifly_ls.ranking.network import Network

pytest.importorskip("torch")

from scripts.fit.networks import Choices, Recipe, fit_choices, fit_labels

QUICK = Recipe(hidden=(16, 8), steps=400, batch=64, rate=0.02)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_labels_are_learned_from_features_of_any_scale(tmp_path, rng):
    features = {"size": rng.normal(5000, 900, 2000), "share": rng.normal(0, 1, 2000)}
    labels = (features["size"] > 5000) ^ (features["share"] > 0)
    network = Network(tmp_path / "n.npz", features)
    network.save(fit_labels(network.table(features), labels, QUICK))
    stored = Network(tmp_path / "n.npz", ["share", "size"])
    assert np.mean((stored.probabilities(features)[0] > 0.5) == labels) > 0.95


def test_a_choice_can_depend_on_its_rivals(rng):
    """The largest is right if any row of the group has the mark, and else the smallest."""
    sizes, marks = rng.normal(size=(900, 4)), rng.random((900, 4)) < 0.16
    right = np.where(marks.any(1), sizes.argmax(1), sizes.argmin(1))
    groups = np.stack([sizes, marks], axis=2).astype(np.float32)
    choices = Choices(groups.reshape(-1, 2), np.full(900, 4), np.eye(4, dtype=bool)[right].ravel())
    weights = fit_choices(choices, QUICK._replace(rivals=True))
    assert np.mean([weights.scores(group).argmax() for group in groups] == right) > 0.9


def test_rows_of_a_group_with_no_right_one_score_below_none(rng):
    table = rng.normal(size=(3000, 1)).astype(np.float32)
    weights = fit_choices(Choices(table, np.full(1000, 3), table[:, 0] > 1), QUICK, none_score=3.0)
    wrong, right = weights.scores(np.array([[0.5], [1.5]]))[:, 0]
    assert wrong < 3.0 < right

"""Stored weights are read by their features' names."""

import numpy as np
import pytest

from ifly_ls.ranking.network import Layer, Network, Weights

TWICE_NEAR_LESS_FAR = Weights([Layer(np.array([[2.0], [-1.0]]), np.zeros(1))])


def test_features_may_come_in_another_order(tmp_path):
    Network(tmp_path / "n.npz", ["near", "far"]).save(TWICE_NEAR_LESS_FAR)
    network = Network(tmp_path / "n.npz", ["far", "near"])
    assert network.scores(network.table({"near": [1, 0], "far": [0, 3]})).tolist() == [2, -3]


@pytest.mark.parametrize("features, named", [(["near"], "far"), (["near", "far", "new"], "new")])
def test_a_missing_or_unknown_feature_is_an_error(tmp_path, features, named):
    Network(tmp_path / "n.npz", ["near", "far"]).save(TWICE_NEAR_LESS_FAR)
    with pytest.raises(ValueError, match=f"fitted again, for {named}"):
        Network(tmp_path / "n.npz", features).scores(np.zeros((1, len(features))))

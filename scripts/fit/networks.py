"""The one trainer of the networks that `ifly_ls/ranking/` runs.

`fit_labels` learns a probability for each row by itself. `fit_choices` learns which row of a group
is the right one. Store what they give with `Network.save`.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ifly_ls.index.arrays import Array, concat_ranges, owners, starts_of
from ifly_ls.ranking.network import Layer, Weights

WARM_UP = 50  # steps until the full learning rate
SCALED_BY = 100_000  # rows, whose mean and spread standardise the features


class Recipe(NamedTuple):
    hidden: tuple[int, ...] = (32, 12)  # the width of each hidden layer
    steps: int = 4000
    batch: int = 512  # rows, or groups of rows
    rate: float = 0.006
    decay: float = 0.02
    least_spread: float = 0.05  # keeps a rare feature from being scaled up without bound
    rivals: bool = False  # see `Weights.rivals`; for choices only


class Choices(NamedTuple):
    """Groups of rows, end to end."""

    table: Array
    counts: Array  # of the rows of each group
    is_right: Array  # per row; where several of a group are right, their chances add up


def fit_labels(table: Array, labels: Array, recipe: Recipe) -> Weights:
    """`labels` has a truth value for each row, or a column of them for each output."""
    labels = labels.reshape(len(table), -1)
    model = _Perceptron(table, labels.shape[1], recipe)

    def loss(rows: Array) -> Tensor:
        wanted = torch.from_numpy(labels[rows]).float()
        return functional.binary_cross_entropy_with_logits(model.scores(table[rows]), wanted)

    return _descend(model, loss, len(table), recipe)


def fit_choices(choices: Choices, recipe: Recipe, none_score: float | None = None) -> Weights:
    """By a softmax over each group. With `none_score`, that score stands for "no row is right"."""
    model, firsts = _Perceptron(choices.table, 1, recipe), starts_of(choices.counts)

    def loss(groups: Array) -> Tensor:
        rows = concat_ranges(firsts[groups], choices.counts[groups])
        group_of = torch.from_numpy(owners(choices.counts[groups])).long()
        scores = model.scores(choices.table[rows], group_of)[:, 0]
        is_right = torch.from_numpy(choices.is_right[rows])
        if none_score is not None:
            has_right = torch.bincount(group_of[is_right], minlength=len(groups)) > 0
            scores = torch.cat([scores, torch.full([len(groups)], none_score)])
            group_of = torch.cat([group_of, torch.arange(len(groups))])
            is_right = torch.cat([is_right, ~has_right])
        return choice_losses(scores, group_of, is_right).mean()

    return _descend(model, loss, len(choices.counts), recipe)


def choice_losses(scores: Tensor, group_of: Tensor, is_right: Tensor) -> Tensor:
    """The cross-entropy of each group, of which some row must be right."""
    return _log_sums(scores, group_of) - _log_sums(scores[is_right], group_of[is_right])


def _log_sums(scores: Tensor, group_of: Tensor) -> Tensor:
    top = _maxima(scores.detach()[:, None], group_of)[:, 0]
    sums = torch.zeros_like(top).index_add(0, group_of, (scores - top[group_of]).exp())
    return top + sums.log()


def _maxima(values: Tensor, group_of: Tensor) -> Tensor:
    """A row for each group."""
    empty = values.new_zeros(int(group_of.max()) + 1, values.shape[1])
    places = group_of[:, None].expand_as(values)
    return empty.scatter_reduce(0, places, values, "amax", include_self=False)


class _Perceptron:
    """`Weights.scores` with gradients, for many groups at once, on standardised features."""

    def __init__(self, table: Array, outputs: int, recipe: Recipe) -> None:
        torch.manual_seed(0)
        sample = table[:: len(table) // SCALED_BY + 1].astype(np.float32)
        self.mean = torch.from_numpy(sample.mean(0))
        self.spread = torch.from_numpy(sample.std(0) + recipe.least_spread)
        widths = [table.shape[1], *recipe.hidden, outputs]
        self.layers = [torch.nn.Linear(*shape) for shape in pairwise(widths)]
        self.rivals = torch.nn.Linear(widths[1], widths[2], bias=False) if recipe.rivals else None

    def parameters(self) -> Sequence[Tensor]:
        return [each for part in (*self.layers, self.rivals) if part for each in part.parameters()]

    def scores(self, table: Array, group_of: Tensor | None = None) -> Tensor:
        values: Tensor = self.layers[0]((torch.from_numpy(table).float() - self.mean) / self.spread)
        for number, layer in enumerate(self.layers[1:]):
            hidden = values.relu()
            values = layer(hidden)
            if number == 0 and self.rivals and group_of is not None:
                values = values + self.rivals(_maxima(hidden, group_of))[group_of]
        return values

    def weights(self) -> Weights:
        """For features as they are: the first layer takes the standardising in."""
        first, *others = (Layer(_array(each.weight).T, _array(each.bias)) for each in self.layers)
        matrix = first.matrix / _array(self.spread)[:, None]
        rivals = _array(self.rivals.weight).T if self.rivals else None
        return Weights([Layer(matrix, first.bias - _array(self.mean) @ matrix), *others], rivals)


def _array(tensor: Tensor) -> Array:
    array: Array = tensor.detach().numpy()
    return array


def _descend(
    model: _Perceptron, loss: Callable[[Array], Tensor], count: int, recipe: Recipe
) -> Weights:
    """AdamW over shuffled batches of `count` examples, with a rate that falls to nothing."""
    torch.set_num_threads(1)  # batches this small are slower on several
    rng, wanted = np.random.default_rng(0), recipe.steps * recipe.batch
    order = np.concatenate([rng.permutation(count) for _ in range(wanted // count + 1)])
    optimizer = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.99), weight_decay=recipe.decay)
    for step, batch in enumerate(np.split(order[:wanted], recipe.steps)):
        rate = recipe.rate * min((step + 1) / WARM_UP, 1 - step / recipe.steps)
        optimizer.param_groups[0]["lr"] = rate
        optimizer.zero_grad()
        torch.autograd.backward(loss(batch))
        optimizer.step()
    return model.weights()

"""The fast form against the formulas, node by node."""

import numpy as np
import pytest
import torch
from torch import nn

from graybox.fitters.neural.leaves import ChoiceLeaves
from graybox.fitters.neural.soft_tree import SoftTree
from graybox.trees.tree_shape import TreeShape

ROWS, FEATURES, ACTIONS = 9, 5, 4


def random_model(seed, linear):
    rng, shape = np.random.default_rng(seed), TreeShape.full(1 + seed % 4)
    for _ in range(seed // 4):
        shape = shape.split(int(rng.integers(shape.leaves)))

    def noise(*size):
        return torch.from_numpy(rng.normal(0, 0.5, size))

    slopes = noise(shape.leaves, ACTIONS, FEATURES) if linear else None
    logits = noise(shape.leaves, ACTIONS)
    model = SoftTree(
        shape, nn.Identity(), ChoiceLeaves((ACTIONS,)), noise(shape.inner, FEATURES), logits, slopes
    )
    model.offsets.data, model.log_beta.data = noise(shape.inner), noise(shape.inner)
    return model, noise(ROWS, FEATURES), noise(ROWS, ACTIONS).softmax(dim=1)


def node_by_node(model, inputs, targets):
    of_leaves = mixture = imbalance = 0
    waiting = [(0, 0, torch.ones(ROWS))]
    for node, depth, reach in waiting:
        if (leaf := node - model.shape.inner) >= 0:
            linear = 0 if model.slopes is None else inputs @ model.slopes[leaf].T
            opinion = (model.logits[leaf] + linear).softmax(dim=-1)
            of_leaves -= (reach * (targets * opinion.log()).sum(dim=1)).mean()
            mixture += reach[:, None] * opinion
            continue
        test = inputs @ model.directions[node] + model.offsets[node]
        right = (model.log_beta[node].exp() * test).sigmoid()
        alpha = (reach * right).sum() / reach.sum()
        imbalance -= 2**-depth * (alpha.log() + (1 - alpha).log()) / 2
        sides = zip(model.shape.children[node], (1 - right, right), strict=True)
        waiting += [(child, depth + 1, reach * share) for child, share in sides]
    return of_leaves, -(targets * mixture.log()).sum(dim=1).mean(), imbalance


@pytest.mark.parametrize("linear", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_each_loss_and_its_gradient_equal_the_plain_ones(seed, linear):
    model, inputs, targets = random_model(seed, linear)
    output = model(model.weights() @ inputs.T)
    fast = (
        output.loss_of_leaves(targets),
        output.loss_of_mixture(targets),
        model.balance_weights @ output.paths.imbalance(),
    )

    def with_gradient(loss):
        parts = torch.autograd.grad(
            loss, [*model.parameters()], retain_graph=True, materialize_grads=True
        )
        return torch.cat([part.ravel() for part in (loss.detach(), *parts)]).numpy()

    for found, wanted in zip(fast, node_by_node(model, inputs, targets), strict=True):
        assert with_gradient(found) == pytest.approx(with_gradient(wanted), rel=1e-4, abs=1e-5)

"""Gradient descent on many small soft trees at once, whose tests sharpen as they learn."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from graybox.fitters.tabular.scaled_samples import ScaledSamples
from graybox.fitters.tabular.scaled_tree import ScaledTree
from graybox.trees.tree_shape import LEFT, RIGHT

_BATCH = 384
_LEARNING_RATE = 0.09
_SHARPNESS = (4.0, 80.0)
_L1 = 0.02
_SMALL_WEIGHT = 0.08
_DROP_AT = 0.6


def anneal(
    scaled_trees: Sequence[ScaledTree],
    samples: ScaledSamples,
    updates: int,
    sparsity: float,
    max_terms: int | None,
    rng: np.random.Generator,
) -> list[ScaledTree]:
    """Train the tests of several trees together, and return the trees with their new tests.

    The trees must have the same number of leaves, but may differ in shape. Their leaves come back
    unchanged.

    Each test is scaled to length 1, so its L1 norm is a soft count of the features in it. Part of
    the way through, the smallest weights are dropped, and the rest learn to do without them.
    """

    def stacked(arrays: Sequence[np.ndarray]) -> Tensor:
        return torch.tensor(np.array(arrays), dtype=torch.float32)

    tests = stacked([scaled.tests for scaled in scaled_trees]).requires_grad_()
    leaves = stacked([scaled.leaves for scaled in scaled_trees]).requires_grad_()
    turns = stacked([scaled.shape.turns[:, :, scaled.shape.inner :] for scaled in scaled_trees])
    inputs, targets = (
        torch.tensor(a, dtype=torch.float32) for a in (samples.inputs, samples.targets)
    )
    # Drawing rows by their weight wastes no batch on rows that hardly count.
    batches = rng.choice(len(inputs), (updates, _BATCH), p=samples.weights / samples.weights.sum())
    used = stacked([np.append(1, samples.scaling.spread > 0)]).expand_as(tests)
    optimizer = torch.optim.Adam([tests, leaves], betas=(0.9, 0.99), fused=True)
    # Adam moves every weight, so the more features there are, the further it turns a test.
    rate = _LEARNING_RATE / (inputs.shape[1] - 1) ** 0.5

    def directions() -> Tensor:
        kept = tests * used
        return torch.div(kept, kept[..., 1:].norm(dim=-1, keepdim=True) + 1e-9)

    for update, rows in enumerate(torch.from_numpy(batches)):
        elapsed = update / updates
        if update == int(_DROP_AT * updates):
            used = (directions().detach().abs() >= min(_SMALL_WEIGHT * sparsity, 0.2)) * used
            if max_terms:
                ranks = directions().detach()[..., 1:].abs().argsort(descending=True).argsort()
                used[..., 1:] *= ranks < max_terms
            used[..., 0] = 1
        optimizer.param_groups[0]["lr"] = rate * (1 - elapsed) ** 1.5
        unit_tests, batch = directions(), inputs[rows]
        sharpness = _SHARPNESS[0] * (_SHARPNESS[1] / _SHARPNESS[0]) ** elapsed
        margins = batch @ (sharpness * unit_tests).mT
        log_right = logsigmoid(margins)
        log_reach = log_right @ turns[:, RIGHT] + (log_right - margins) @ turns[:, LEFT]
        costs = samples.scaling.loss.soft_costs(leaves, batch, targets[rows])
        losses = (log_reach.clamp(min=-30).exp() * costs).sum(dim=2).mean(dim=1)
        # The logarithm keeps the penalty in proportion to the loss, however well the tree fits.
        penalty = _L1 * sparsity * unit_tests[..., 1:].abs().sum(dim=2).mean(dim=1)
        optimizer.zero_grad()
        ((losses + 0.01).log() + penalty).sum().backward()
        optimizer.step()
    found = directions().detach().double().numpy()
    return [
        ScaledTree(old.shape, new, old.leaves) for old, new in zip(scaled_trees, found, strict=True)
    ]

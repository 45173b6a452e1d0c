"""A convolutional network that learns labelled images, to give a tree soft targets."""

from collections import OrderedDict
from collections.abc import Callable
from math import ceil

import numpy as np
import torch
from gymnasium.spaces import Box
from torch import nn
from torch.nn.functional import cross_entropy, pad

from graybox.oracles.actor_network import Weights
from graybox.oracles.device import has_fast_bfloat16
from graybox.oracles.networks import SmallCNN
from graybox.spaces.arrays import Array

_BATCH = 128
_LEARNING_RATE = 3e-3
_SHIFT = 2


def train_teacher(
    images: Array,
    labels: Array,
    classes: int,
    steps: int,
    seed: int,
    device: torch.device,
    report: Callable[[int, int], None],
) -> Weights:
    """Train a CNN on `steps` randomly drawn images, and return its weights.

    The weights are named like those of an actor on pixels, so they load in the same way.
    """
    rng, (height, width) = np.random.default_rng(seed), images.shape[1:]
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        trunk = SmallCNN(Box(0, 255, (1, height, width), np.uint8))
        head = nn.Linear(trunk.features_dim, classes)
    trunk.background.fill_(images.mean())
    trunk.half_precision = has_fast_bfloat16(device)
    network = nn.Sequential(OrderedDict(features_extractor=trunk, action_net=head)).to(device)
    padded = pad(torch.tensor(images[:, None]), (_SHIFT,) * 4).to(device)
    targets = torch.tensor(labels).long().to(device)
    updates = ceil(steps / _BATCH)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    for update in range(updates):
        elapsed = (update + 0.5) / updates
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min(10 * elapsed, 1 - elapsed)
        rows = torch.from_numpy(rng.integers(len(labels), size=_BATCH))
        top, left = rng.integers(2 * _SHIFT + 1, size=2)
        shifted = padded[rows, :, top : top + height, left : left + width]
        optimizer.zero_grad()
        cross_entropy(network(shifted.float()), targets[rows]).backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        report(min(steps, (update + 1) * _BATCH), steps)
    return dict(network.cpu().state_dict())

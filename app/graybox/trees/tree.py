"""The one Tree value, and its five ways to decide."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, get_args

import numpy as np

from graybox.envs.engine import Image
from graybox.envs.spec import EnvSpec
from graybox.envs.views import View
from graybox.errors import one_of
from graybox.play.policy import Decisions, Floats, Generators, Ints, Policy, sample_rows, softmax
from graybox.settings.verbs import Mode
from graybox.trees.shape import LEFT, RIGHT, Shape

MODES: tuple[Mode, ...] = get_args(Mode)


@dataclass(frozen=True)
class Trace(Decisions):
    """Decisions, with how the tree came to them."""

    margins: Floats
    """(batch, inner): above zero, right is the likelier branch."""
    reach: Floats
    """(batch, nodes): the probability of the way to each node."""
    ends: Ints
    """(batch,): the node where the shown path ends."""
    likeliest: Ints
    """(batch,): the node of the most probable leaf."""


@dataclass(frozen=True, eq=False)
class Tree(Policy):
    """Inner node `i` goes right with probability `sigmoid(weights[i] · (x - centre) + bias[i])`."""

    env: EnvSpec
    view: View
    shape: Shape
    weights: Floats
    """(inner, features), where the features are the observation, flattened."""
    bias: Floats
    """(inner,)"""
    logits: Floats
    """(leaves, actions)"""
    centre: Floats
    """(features,): the mean of the training observations."""
    spread: Floats
    """(features,): their standard deviation."""
    mode: Mode = "hard"

    def __post_init__(self) -> None:
        inner, features = self.shape.inner, int(np.prod(self.view.shape))
        expected = [
            (self.weights, (inner, features)),
            (self.bias, (inner,)),
            (self.logits, (self.shape.leaves, len(self.env.actions))),
            (self.centre, (features,)),
            (self.spread, (features,)),
        ]
        if not all(array.shape == shape and np.isfinite(array).all() for array, shape in expected):
            raise ValueError("a tree's arrays must be finite, and fit its shape, view and actions")

    def in_mode(self, mode: str) -> Self:
        return replace(self, mode=one_of(mode, MODES, "mode for a tree"))

    @cached_property
    def _exact_weights(self) -> Floats:
        # In single precision, a close call could fall one way alone and another way in a batch.
        return self.weights.T.astype(np.float64)

    def margins(self, observations: Image) -> Floats:
        """(batch, inner)"""
        features = observations.reshape(len(observations), -1).astype(np.float64) - self.centre
        margins: Floats = features @ self._exact_weights + self.bias
        return margins

    def decide(self, observations: Image, rngs: Generators) -> Trace:
        shape, margins = self.shape, self.margins(observations)
        log_right, log_left = -np.logaddexp(0, -margins), -np.logaddexp(0, margins)
        reach = np.exp(log_right @ shape.turns[RIGHT] + log_left @ shape.turns[LEFT])
        leaf_reach = reach[:, shape.inner :]
        likeliest = leaf_reach.argmax(axis=1) + shape.inner

        if self.mode in ("soft", "greedy"):
            ends = likeliest
        elif self.mode == "hard":
            ends = shape.descend((margins > 0).astype(np.int64))
        else:
            draws = np.array([rng.random(shape.inner) for rng in rngs])
            ends = shape.descend((draws < np.exp(log_right)).astype(np.int64))

        opinions = softmax(self.logits)
        scores = leaf_reach @ opinions if self.mode == "soft" else opinions[ends - shape.inner]
        actions = sample_rows(scores, rngs) if self.mode == "soft-stochastic" else scores.argmax(1)
        return Trace(actions, scores, margins, reach, ends, likeliest)

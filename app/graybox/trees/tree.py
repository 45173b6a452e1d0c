"""The one Tree value, and its five ways to decide."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, get_args

import numpy as np

from graybox.envs.spec import EnvSpec
from graybox.errors import one_of
from graybox.play.policy import Decisions, Policy
from graybox.settings.verbs import Mode
from graybox.spaces.arrays import Array, Floats, Generators, Ints
from graybox.spaces.observations import Feature
from graybox.trees.lineage import Lineage
from graybox.trees.tree_shape import TreeShape
from graybox.views.view import View

MODES: tuple[Mode, ...] = get_args(Mode)
EXAMPLES = 2_000


@dataclass(frozen=True)
class Trace(Decisions):
    """Decisions, with how the tree came to them."""

    margins: Floats
    """(batch, inner): the log-odds of going right."""
    ends: Ints
    """(batch,): the node where the shown path ends."""
    shape: TreeShape

    @cached_property
    def reach(self) -> Floats:
        """(batch, nodes): the probability of the way to each node."""
        return self.shape.reach(self.margins)

    @property
    def likeliest(self) -> Ints:
        """(batch,): the node of the most probable leaf."""
        return self.shape.likeliest(self.reach)


@dataclass(frozen=True)
class Examples:
    """The first steps of the play that a tree on features was fitted to."""

    observations: Floats
    actions: Array


@dataclass(frozen=True, eq=False, repr=False)
class Tree(Policy):
    """Node `i` asks whether `weights[i] · (x - centre) + bias[i]` is above zero, to go right."""

    env: EnvSpec
    view: View
    shape: TreeShape
    weights: Floats
    """(inner, features), where the features are the observation, flattened."""
    bias: Floats
    """(inner,)"""
    sharpness: Floats
    """(inner,): turns a test's value into log-odds, so that the test can keep its own units."""
    values: Floats
    """(leaves, actions): logits, or continuous actions."""
    centre: Floats
    """(features,): the mean of the training pixels. Named features are not centred."""
    spread: Floats
    """(features,): the standard deviation of the training observations."""
    slopes: Floats | None = None
    """(leaves, actions, features): linear leaves add `slopes · (x - centre)` to their values."""
    examples: Examples | None = None
    mode: Mode = "hard"
    lineage: Lineage = field(default_factory=Lineage)
    settings: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        inner, features = self.shape.inner, int(np.prod(self.view.shape))
        outputs = (self.shape.leaves, self.env.action_space.size)
        expected = [
            (self.weights, (inner, features)),
            (self.bias, (inner,)),
            (self.sharpness, (inner,)),
            (self.values, outputs),
            (self.centre, (features,)),
            (self.spread, (features,)),
            *([] if self.slopes is None else [(self.slopes, (*outputs, features))]),
        ]
        if examples := self.examples:
            rows = max(1, len(examples.actions))
            expected += [
                (examples.observations, (rows, features)),
                (examples.actions, (rows, *self.env.action_space.shape)),
            ]
        if not all(array.shape == shape and np.isfinite(array).all() for array, shape in expected):
            raise ValueError("a tree's arrays must be finite, and fit its shape, view and actions")
        object.__setattr__(self, "score_kind", self.env.action_space.leaf_scores)

    def __repr__(self) -> str:
        return f"<{self.lineage.type} tree for {self.env.id}, {self.leaves} leaves>"

    @property
    def leaves(self) -> int:
        return self.shape.leaves

    @property
    def features(self) -> tuple[Feature, ...]:
        """The named features that it sees."""
        return self.view.features(self.env)

    @property
    def chooses(self) -> bool:
        """Whether a leaf's outputs compete, so that only the highest one counts."""
        return self.env.action_space.loss == "cross-entropy"

    @property
    def has_fixed_choices(self) -> bool:
        """Whether each leaf always makes the same choice, and so can be read as its name."""
        return self.chooses and self.slopes is None

    @property
    def has_scored_choices(self) -> bool:
        """Whether each leaf weighs the observation anew for each action, and takes the highest."""
        return self.chooses and self.slopes is not None

    @property
    def modes(self) -> tuple[str, ...]:
        return MODES

    def in_mode(self, mode: str) -> Self:
        changed = replace(self, mode=one_of(mode, MODES, "mode for a tree"))
        object.__setattr__(changed, "id", self.id)
        return changed

    @cached_property
    def _exact_weights(self) -> Floats:
        # In single precision, a close call could fall one way alone and another way in a batch.
        return self.weights.T.astype(np.float64)

    @cached_property
    def _exact_slopes(self) -> Floats | None:
        return None if self.slopes is None else self.slopes.astype(np.float64)

    def margins(self, observations: Array) -> Floats:
        """(batch, inner)"""
        return self._margins(self._centred(observations))

    def _centred(self, observations: Array) -> Floats:
        centred: Floats = np.subtract(
            observations.reshape(len(observations), -1), self.centre, dtype=np.float64
        )
        return centred

    def _margins(self, centred: Floats) -> Floats:
        margins: Floats = (centred @ self._exact_weights + self.bias) * self.sharpness
        return margins

    def hard_leaves(self, observations: Array) -> Ints:
        """(batch,): the leaf at the end of the hard path, counted from 0."""
        goes_right = (self.margins(observations) > 0).astype(np.int64)
        return self.shape.descend(goes_right) - self.shape.inner

    def leaf_outputs(self, observation: Array) -> Floats:
        """(leaves, actions): the logits, or unclipped controls, of every leaf for one frame."""
        outputs = self.values.astype(np.float64)
        if (slopes := self._exact_slopes) is not None:
            outputs += slopes @ self._centred(observation[None])[0]
        return outputs

    def decide(self, observations: Array, rngs: Generators) -> Trace:
        shape, centred = self.shape, self._centred(observations)
        margins = self._margins(centred)
        if self.mode in ("soft", "greedy"):
            ends = shape.likeliest(shape.reach(margins))
        elif self.mode == "hard":
            ends = shape.descend((margins > 0).astype(np.int64))
        else:
            draws = np.array([rng.random(shape.inner) for rng in rngs])
            ends = shape.descend((draws < np.exp(-np.logaddexp(0, -margins))).astype(np.int64))

        if self.mode == "soft":
            everywhere = np.full((shape.leaves, len(ends)), np.arange(shape.leaves)[:, None])
            opinions = np.stack([self._opinions(centred, leaves) for leaves in everywhere])
            scores = np.einsum("bl,lba->ba", shape.reach(margins)[:, shape.inner :], opinions)
        else:
            scores = self._opinions(centred, ends - shape.inner)
        space = self.env.action_space
        actions = space.draw(scores, rngs) if self.mode == "soft-stochastic" else space.best(scores)
        return Trace(actions, scores, margins, ends, shape)

    def _opinions(self, centred: Floats, leaves: Ints) -> Floats:
        """(batch, actions): the probabilities, or continuous actions, of a leaf for each row."""
        opinions = self.values[leaves].astype(np.float64)
        if (slopes := self._exact_slopes) is not None:
            for leaf in set(leaves.tolist()):
                rows = leaves == leaf
                opinions[rows] += centred[rows] @ slopes[leaf].T
        return self.env.action_space.activate(opinions)

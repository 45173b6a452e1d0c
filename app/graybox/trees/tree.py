"""The Tree value that every fitter makes, and its five inference modes."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, get_args

import numpy as np

from graybox.envs.spec import EnvSpec
from graybox.errors import one_of
from graybox.play.policy import Decisions, Policy
from graybox.settings.verbs import Mode
from graybox.spaces.arrays import Array, Floats, Generators, Ints, Legal
from graybox.spaces.observations import Feature
from graybox.trees.lineage import Lineage
from graybox.trees.tree_shape import TreeShape
from graybox.views.view import View

MODES: tuple[Mode, ...] = get_args(Mode)
EXAMPLES = 2_000
_CLOSE_CALL = 1e-9


@dataclass(frozen=True)
class Trace(Decisions):
    """A trace holds a batch of decisions, and how the tree came to them."""

    margins: Floats
    """The log-odds of going right at each inner node, as (batch, inner)."""
    ends: Ints
    """The node where the shown path ends, as (batch,)."""
    shape: TreeShape

    def path_ends(self) -> Ints:
        return self.ends

    @cached_property
    def reach(self) -> Floats:
        """The probability of reaching each node, as (batch, nodes)."""
        return self.shape.reach(self.margins)

    @property
    def likeliest(self) -> Ints:
        """The node of the most probable leaf, as (batch,)."""
        return self.shape.likeliest(self.reach)


@dataclass(frozen=True)
class Examples:
    """Examples are the first steps of the play that a tree on features was fitted to."""

    observations: Floats
    actions: Array


@dataclass(frozen=True, eq=False, repr=False)
class Tree(Policy):
    """A tree is a policy whose inner nodes ask linear questions.

    Node `i` goes right if `weights[i] · (x - centre) + bias[i]` is above zero.
    """

    env: EnvSpec
    view: View
    shape: TreeShape
    weights: Floats
    """The weights of the questions, as (inner, features). Features are the flat observation."""
    bias: Floats
    """The bias of each question, as (inner,)."""
    sharpness: Floats
    """The factor that turns each question's value into log-odds, as (inner,).

    It lets a question keep its own units.
    """
    values: Floats
    """The logits or continuous actions of each leaf, as (leaves, actions)."""
    centre: Floats
    """The mean of the training pixels, as (features,). Named features are not centred."""
    spread: Floats
    """The standard deviation of the training observations, as (features,)."""
    slopes: Floats | None = None
    """The slopes of linear leaves, as (leaves, actions, features).

    A linear leaf adds `slopes · (x - centre)` to its values.
    """
    examples: Examples | None = None
    mode: Mode = "hard"
    lineage: Lineage = field(default_factory=Lineage)
    settings: dict[str, Any] = field(default_factory=dict)
    faithful: "Tree | None" = None
    """The most faithful short tree of the search that has just made this one, if it is another."""
    front: "dict[str, Tree]" = field(default_factory=dict)
    """The other trees on the curve of the search that made this one, by their names there."""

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

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        """The named features that it sees."""
        return self.view.features(self.env)

    @property
    def has_discrete_actions(self) -> bool:
        """Whether a leaf's outputs compete, so that only the highest one counts."""
        return self.env.action_space.loss == "cross-entropy"

    @property
    def has_fixed_choices(self) -> bool:
        """Whether each leaf always makes the same choice, and so can be read as its name."""
        return self.has_discrete_actions and self.slopes is None

    @property
    def has_scored_choices(self) -> bool:
        """Whether each leaf weighs the observation anew for each action, and takes the highest."""
        return self.has_discrete_actions and self.slopes is not None

    @property
    def modes(self) -> tuple[str, ...]:
        return MODES

    @property
    def best_mode(self) -> str:
        return {"hard-stochastic": "hard", "soft-stochastic": "soft"}.get(self.mode, self.mode)

    def in_mode(self, mode: str) -> Self:
        changed = replace(self, mode=one_of(mode, MODES, "mode for a tree"))
        object.__setattr__(changed, "id", self.id)
        return changed

    @cached_property
    def _exact_weights(self) -> Floats:
        # In single precision, a close call could fall one way alone and another way in a batch.
        return self.weights.T.astype(np.float64)

    @cached_property
    def _exact_centre(self) -> Floats:
        return self.centre.astype(np.float64)

    @cached_property
    def _exact_slopes(self) -> Floats | None:
        return None if self.slopes is None else self.slopes.astype(np.float64)

    def margins(self, observations: Array) -> Floats:
        """Return the log-odds of going right at each inner node, as (batch, inner)."""
        return self._margins(self._centred(observations))

    def _centred(self, observations: Array) -> Floats:
        centred = observations.reshape(len(observations), -1).astype(np.float64)
        centred -= self._exact_centre
        return centred

    def _margins(self, centred: Floats) -> Floats:
        sums, places = centred @ self._exact_weights + self.bias, self.view.sum_places
        if self.view.settles_ties and (is_close := abs(sums) < self._close_calls).any():
            # BLAS adds in an order that depends on the batch, so near a tie, terms add one by one.
            for node in np.flatnonzero(is_close.any(axis=0)).tolist():
                rows, used = is_close[:, node], np.flatnonzero(self.weights[node])
                terms = centred[rows][:, used] * self._exact_weights[used, node]
                sums[rows, node] = terms.cumsum(axis=1)[:, -1:].sum(axis=1) + self.bias[node]
        margins: Floats = (sums.round(places) if places else sums) * self.sharpness
        return margins

    @cached_property
    def _close_calls(self) -> Floats:
        """How near its threshold a sum must lie for rounding to decide, as (inner,)."""
        return _CLOSE_CALL * (1 + abs(self.bias.astype(np.float64)))

    def hard_leaves(self, observations: Array) -> Ints:
        """Return the leaf at the end of each hard path, counted from 0, as (batch,)."""
        goes_right = (self.margins(observations) > 0).astype(np.int64)
        return self.shape.descend(goes_right) - self.shape.inner

    def leaf_outputs(self, observation: Array) -> Floats:
        """Return every leaf's logits or unclipped controls for one frame, as (leaves, actions)."""
        outputs = self.values.astype(np.float64)
        if (slopes := self._exact_slopes) is not None:
            outputs += slopes @ self._centred(observation[None])[0]
        return outputs

    def decide(self, observations: Array, rngs: Generators, legal: Legal = None) -> Trace:
        shape, centred = self.shape, self._centred(observations)
        margins = self._margins(centred)
        if self.mode in ("soft", "greedy"):
            ends = shape.likeliest(shape.reach(margins))
        elif self.mode == "hard":
            ends = shape.descend((margins > 0).astype(np.int64))
        else:
            draws = np.array([rng.random(shape.inner) for rng in rngs])
            ends = shape.descend((draws < np.exp(-np.logaddexp(0, -margins))).astype(np.int64))

        space = self.env.action_space
        if self.mode == "soft":
            each_leaf = np.full((shape.leaves, len(ends)), np.arange(shape.leaves)[:, None])
            by_leaf = np.stack([space.activate(self._outputs(centred, own)) for own in each_leaf])
            scores = np.einsum("bl,lba->ba", shape.reach(margins)[:, shape.inner :], by_leaf)
            ranked = scores
        else:
            outputs = self._outputs(centred, ends - shape.inner)
            scores = space.activate(outputs)
            # Probabilities can round to one number, or to zero, where logits still differ.
            ranked = outputs if self.has_scored_choices else scores
        is_drawn = self.mode == "soft-stochastic"
        actions = space.draw(scores, rngs, legal) if is_drawn else space.best(ranked, legal)
        return Trace(actions, scores, margins, ends, shape)

    def _outputs(self, centred: Floats, leaves: Ints) -> Floats:
        """Return each row's logits or unclipped controls at its given leaf, as (batch, actions)."""
        outputs = self.values[leaves].astype(np.float64)
        if (slopes := self._exact_slopes) is not None:
            for leaf in set(leaves.tolist()):
                rows = leaves == leaf
                outputs[rows] += centred[rows] @ slopes[leaf].T
            if self.has_scored_choices and self.view.settles_ties:
                gaps = np.diff(np.sort(outputs, axis=1), axis=1)
                for row in np.flatnonzero((gaps < _CLOSE_CALL).any(axis=1)).tolist():
                    terms = slopes[leaves[row]] * centred[row]
                    outputs[row] = terms.cumsum(axis=1)[:, -1] + self.values[leaves[row]]
        return outputs

"""The action space of one choice among named actions."""

from collections.abc import Sequence
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np

from graybox.prose import listed
from graybox.spaces.actions import ActionSpace, ScoreKind
from graybox.spaces.arrays import Action, Array, Floats, Generators, Legal, sample_rows, softmax

_TINY = 1e-30
"""Legal actions share this much support, so that one is drawn even if all have none."""


class DiscreteActions(ActionSpace, frozen=True):
    start: int = 0
    """The number by which the environment knows the first action. Graybox counts from 0."""
    values: tuple[int, ...] = ()
    """The rising numbers by which a log knows the actions, if those have gaps."""

    kind: ClassVar[str] = "discrete"
    loss: ClassVar[str] = "cross-entropy"
    dtype: ClassVar[type] = np.uint8
    plain_scores: ClassVar[ScoreKind] = "choice"
    leaf_scores: ClassVar[ScoreKind] = "probabilities"
    title: ClassVar[str] = "Actions"
    verb: ClassVar[str] = "choose"
    agreement_unit: ClassVar[str] = "of the moves"
    plain_guess: ClassVar[str] = "choosing the commonest action"
    fidelity_phrase: ClassVar[str] = "makes the oracle's move {percent} % of the time"

    @staticmethod
    def numbered(count: int, start: int = 0) -> "DiscreteActions":
        return DiscreteActions(tuple(f"Action {start + number}" for number in range(count)), start)

    @staticmethod
    def of_values(values: Sequence[int]) -> "DiscreteActions":
        """Return the actions that are known by these rising numbers."""
        if values[-1] - values[0] == len(values) - 1:
            return DiscreteActions.numbered(len(values), values[0])
        return DiscreteActions(tuple(f"Action {value}" for value in values), values=tuple(values))

    @property
    def shape(self) -> tuple[int, ...]:
        return ()

    @property
    def groups(self) -> tuple[int, ...]:
        return (self.size,)

    @property
    def option_numbers(self) -> list[Sequence[int]]:
        return [self.values or range(self.start, self.start + self.size)]

    def stored_fields(self) -> dict[str, Any]:
        fields = {"action_start": self.start, "action_values": self.values}
        return {name: value for name, value in fields.items() if value}

    def named_options(self) -> list[dict[str, int]]:
        return [dict(zip(self.names, self.option_numbers[0], strict=True))]

    def describe(self) -> str:
        return f"{self.size} actions"

    def describe_one(self) -> str:
        return f"one of {self.size} actions"

    def describe_answer(self) -> str:
        if self.values:
            return f"one of the numbers {listed(list(map(str, self.values)))}"
        return f"a whole number from {self.start} to {self.start + self.size - 1}"

    def spell(self, action: Action) -> str:
        return self.labels()[int(action)].name

    def spell_each(self, outputs: Floats, *, masked: bool = False) -> list[str]:
        return [", else ".join(map(self.spell, self.ranked(outputs, masked=masked)[0]))]

    def activate(self, outputs: Floats) -> Floats:
        return softmax(outputs)

    def best(self, scores: Floats, legal: Legal = None) -> Array:
        actions: Array = (scores if legal is None else np.where(legal, scores, -np.inf)).argmax(1)
        return actions

    def draw(self, scores: Floats, rngs: Generators, legal: Legal = None) -> Array:
        drawn = sample_rows(self.among_legal(scores, "probabilities", legal), rngs)
        # Rounding can leave the last action a sliver of chance.
        return np.where(self.allows(drawn, legal), drawn, self.best(scores, legal))

    def sample(self, rngs: Generators, legal: Legal = None) -> Array:
        if legal is not None:
            return self.draw(legal.astype(np.float64), rngs, legal)
        return np.array([int(rng.random() * self.size) for rng in rngs])

    def among_legal(self, scores: Floats, kind: ScoreKind, legal: Legal) -> Floats:
        if legal is None:
            return scores
        if kind == "q-values":
            worst = np.where(legal, scores, np.inf).min(axis=-1, keepdims=True)
            return np.where(legal, scores, np.nextafter(worst, -np.inf))
        support = np.where(legal, scores + _TINY, 0)
        shares: Floats = support / support.sum(axis=-1, keepdims=True)
        return shares

    def allows(self, actions: Array, legal: Legal) -> Array:
        return (
            super().allows(actions, legal) if legal is None else legal[range(len(legal)), actions]
        )

    def clip(self, actions: Array) -> Array:
        return actions

    def scores_of(self, actions: Array) -> Floats:
        scores: Floats = np.eye(self.size, dtype=np.float32)[actions]
        return scores

    def unbatch(self, actions: Array) -> Sequence[Action]:
        indices: list[int] = actions.tolist()
        return indices

    def single(self, action: Any) -> Action:
        return int(action)

    def to_env(self, action: Any) -> Any:
        if self.values:
            return np.take(self.values, action)
        return np.add(action, self.start, dtype=np.int64) if self.start else action

    def from_env(self, action: Any) -> Any:
        if self.values:
            return np.where(np.isin(action, self.values), np.searchsorted(self.values, action), -1)
        return np.subtract(action, self.start) if self.start else action

    def to_gym(self, *, from_zero: bool = False) -> "gym.Space[Any]":
        return gym.spaces.Discrete(self.size, start=0 if from_zero else self.start)

    def parse(self, numbers: Array) -> Array | None:
        return numbers.astype(np.int64) if np.isin(numbers, range(self.size)).all() else None

    def edit_fault(self, action: int | tuple[float, ...]) -> str | None:
        if not isinstance(action, int):
            return f"sets {len(action)} controls, and this model has 0"
        if action >= self.size:
            return f"names action {action}, and this model has {self.size} to edit, counted from 0"
        return None

    def agreement(self, actions: Array, wanted: Array) -> float:
        """Return the percentage of equal actions. Actions that do the same count as equal."""
        canonical = np.array(self.canonical_actions())
        return 100 * float((canonical[actions] == canonical[wanted]).mean())

    def constant_agreement(self, known: Array, wanted: Array) -> float:
        return 100 * float(np.mean(wanted == np.bincount(known).argmax()))

    def agreement_by_action(self, actions: Array, wanted: Array) -> list[tuple[str, int, float]]:
        return [
            (self.spell(own), int(rows.sum()), self.agreement(actions[rows], wanted[rows]))
            for own in np.unique(wanted).tolist()
            for rows in [wanted == own]
        ]

    def dissent(self, scores: Floats, actions: Array) -> Floats:
        canonical = np.array(self.canonical_actions())
        is_equivalent = canonical == canonical[actions][:, None]
        lead = scores.max(axis=1) - np.where(is_equivalent, scores, -np.inf).max(axis=1)
        return np.asarray(lead, np.float64)

    def support_lost(self, scores: Floats, changed: Floats) -> Floats:
        """Return how much the best action loses of its lead over the mean score."""
        best = scores.argmax()
        lost: Floats = (scores[best] - scores.mean()) - (changed[:, best] - changed.mean(axis=1))
        return lost

    def constant_actions(self, played: Array) -> list[tuple[str, Array]]:
        return [(label.name, np.array([index])) for index, label in enumerate(self.labels())]

    def bin_names(self) -> list[str]:
        return [label.name for label in self.labels()]

    def histogram(self, actions: Array) -> list[int]:
        return list(map(int, np.bincount(actions, minlength=self.size)))

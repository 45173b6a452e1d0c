"""The action space of several choices that are made at once: MultiDiscrete and MultiBinary."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import gymnasium as gym
import numpy as np
from msgspec import UNSET, Struct, UnsetType, structs

from graybox.errors import GrayboxError
from graybox.prose import listed
from graybox.spaces.actions import ActionSpace, ScoreKind
from graybox.spaces.arrays import Action, Array, Floats, Generators, Legal, softmax
from graybox.spaces.discrete_actions import DiscreteActions
from graybox.spaces.names import checked_names, split_labels

_MOST_HELD_ACTIONS = 8


class Choice(Struct, frozen=True, forbid_unknown_fields=True):
    """A choice is one of the decisions that make up an action."""

    name: str
    options: tuple[str, ...]
    start: int = 0
    """The number by which the environment knows its first option."""
    values: tuple[int, ...] | UnsetType = UNSET
    """The rising numbers by which a log knows the options, if those have gaps."""

    @property
    def space(self) -> DiscreteActions:
        return DiscreteActions(self.options, self.start, self.values or ())

    def renamed(self, text: str) -> "Choice":
        name, options = split_labels(text)
        if len(options) not in (0, len(self.options)):
            raise GrayboxError(
                f"{text!r} names {len(options)} options, but that choice has "
                f"{len(self.options)}. Name each of them, or none."
            )
        return structs.replace(self, name=name, options=options or self.options)


class MultiActions(ActionSpace, frozen=True):
    """An action is the index of one option for each choice.

    Scores hold the probabilities of each choice's options side by side, as masks do.
    """

    choices: tuple[Choice, ...]
    switches: bool = False
    """Whether the environment's own space is a MultiBinary."""

    kind: ClassVar[str] = "multi-discrete"
    loss: ClassVar[str] = "cross-entropy"
    dtype: ClassVar[type] = np.uint8
    plain_scores: ClassVar[ScoreKind] = "choice"
    leaf_scores: ClassVar[ScoreKind] = "probabilities"
    title: ClassVar[str] = "Choices"
    verb: ClassVar[str] = "set"
    agreement_unit: ClassVar[str] = "of the choices"
    plain_guess: ClassVar[str] = "choosing the commonest options"
    fidelity_phrase: ClassVar[str] = "makes {percent} % of the oracle's choices"

    @staticmethod
    def of(choices: Sequence[Choice], *, switches: bool = False) -> "MultiActions":
        names = tuple(f"{own.name} = {option}" for own in choices for option in own.options)
        return MultiActions(names, tuple(choices), switches)

    @staticmethod
    def numbered(counts: Sequence[int], starts: Sequence[int]) -> "MultiActions":
        return MultiActions.of(
            [
                Choice(f"choice {number}", tuple(map(str, range(start, start + count))), start)
                for number, (count, start) in enumerate(zip(counts, starts, strict=True))
            ]
        )

    @staticmethod
    def numbered_switches(count: int) -> "MultiActions":
        choices = [Choice(f"switch {number}", ("off", "on")) for number in range(count)]
        return MultiActions.of(choices, switches=True)

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.choices),)

    @property
    def groups(self) -> tuple[int, ...]:
        return tuple(len(choice.options) for choice in self.choices)

    @property
    def option_numbers(self) -> list[Sequence[int]]:
        return [choice.space.option_numbers[0] for choice in self.choices]

    @property
    def starts(self) -> tuple[int, ...]:
        """Every step of a game asks for these, so they do not go through `option_numbers`."""
        return tuple(own.values[0] if own.values else own.start for own in self.choices)

    @property
    def _has_gaps(self) -> bool:
        return any(choice.values for choice in self.choices)

    def named_options(self) -> list[dict[str, int]]:
        return [choice.space.named_options()[0] for choice in self.choices]

    def stored_fields(self) -> dict[str, Any]:
        return {"choices": self.choices, "switches": self.switches}

    def _each(self, scores: Floats, legal: Legal) -> list[tuple[DiscreteActions, Floats, Legal]]:
        """Return each choice as a space of its own, with its scores and its mask."""
        return [
            (
                choice.space,
                scores[..., span],
                None if legal is None else legal[..., span],
            )
            for choice, span in zip(self.choices, self.spans, strict=True)
        ]

    def with_names(self, names: Sequence[str]) -> Self:
        texts = checked_names(names, len(self.choices), "choice")
        named = self.of([own.renamed(text) for own, text in zip(self.choices, texts, strict=True)])
        return structs.replace(self, names=named.names, choices=named.choices)

    def named_as(self, other: ActionSpace) -> ActionSpace:
        return other

    def describe(self) -> str:
        if self.switches:
            return f"{len(self.choices)} switches"
        return f"{len(self.choices)} choices of {listed(list(map(str, self.groups)))} options"

    def describe_one(self) -> str:
        return self.describe()

    def describe_answer(self) -> str:
        return "whole numbers from " + listed([f"{n[0]} to {n[-1]}" for n in self.option_numbers])

    def spell(self, action: Action) -> str:
        return listed(self.spell_each(np.eye(self.size)[self._places(action)].sum(axis=0)))

    def spell_each(self, outputs: Floats, *, masked: bool = False) -> list[str]:
        return [
            f"{choice.name} = {own.spell_each(scores, masked=masked)[0]}"
            for choice, (own, scores, _) in zip(
                self.choices, self._each(outputs, None), strict=True
            )
        ]

    def _places(self, actions: Action) -> Array:
        """Return where the chosen options lie among the scores."""
        places: Array = np.asarray(actions, np.int64) + np.cumsum([0, *self.groups[:-1]])
        return places

    def activate(self, outputs: Floats) -> Floats:
        return np.concatenate([softmax(own) for _, own, _ in self._each(outputs, None)], axis=-1)

    def best(self, scores: Floats, legal: Legal = None) -> Array:
        each = self._each(scores, legal)
        return np.stack([own.best(part, mask) for own, part, mask in each], axis=1)

    def draw(self, scores: Floats, rngs: Generators, legal: Legal = None) -> Array:
        each = self._each(scores, legal)
        return np.stack([own.draw(chances, rngs, mask) for own, chances, mask in each], axis=1)

    def sample(self, rngs: Generators, legal: Legal = None) -> Array:
        return self.draw(self.activate(np.zeros((len(rngs), self.size))), rngs, legal)

    def among_legal(self, scores: Floats, kind: ScoreKind, legal: Legal) -> Floats:
        each = self._each(scores, legal)
        return np.concatenate([own.among_legal(part, kind, mask) for own, part, mask in each], -1)

    def allows(self, actions: Array, legal: Legal) -> Array:
        if legal is None:
            return np.ones(len(actions), bool)
        return np.asarray(np.take_along_axis(legal, self._places(actions), axis=1).all(axis=1))

    def clip(self, actions: Array) -> Array:
        return actions.astype(np.int64)

    def scores_of(self, actions: Array) -> Floats:
        scores = np.zeros((len(actions), self.size), np.float32)
        np.put_along_axis(scores, self._places(actions), 1, axis=1)
        return scores

    def unbatch(self, actions: Array) -> Sequence[Action]:
        return list(actions)

    def single(self, action: Any) -> Action:
        return np.asarray(action, np.int64)

    def to_env(self, action: Any) -> Any:
        numbers = np.asarray(action, np.int64)
        if self._has_gaps:
            numbers = np.concatenate(self.option_numbers)[self._places(numbers)]
        else:
            numbers = numbers + self.starts
        return numbers.astype(np.int8 if self.switches else np.int64)

    def from_env(self, action: Any) -> Any:
        if not self._has_gaps:
            return np.asarray(action) - self.starts
        each = zip(self.choices, np.moveaxis(action, -1, 0), strict=True)
        return np.stack([choice.space.from_env(own) for choice, own in each], axis=-1)

    def to_gym(self, *, from_zero: bool = False) -> "gym.Space[Any]":
        if self.switches:
            return gym.spaces.MultiBinary(len(self.choices))
        starts = None if from_zero else list(self.starts)
        return gym.spaces.MultiDiscrete(list(self.groups), start=starts)

    def parse(self, numbers: Array) -> Array | None:
        is_valid = (numbers == np.rint(numbers)) & (numbers >= 0) & (numbers < self.groups)
        return numbers.astype(np.int64) if is_valid.all() else None

    def edit_fault(self, action: int | tuple[float, ...]) -> str | None:
        if np.shape(action) != self.shape or self.parse(np.array([action])) is None:
            return f"plays {action}, and this model has {self.describe()}, each counted from 0"
        return None

    def agreement(self, actions: Array, wanted: Array) -> float:
        return 100 * float((actions == wanted).mean())

    def constant_agreement(self, known: Array, wanted: Array) -> float:
        return self.agreement(self.best(self.scores_of(known).sum(axis=0, keepdims=True)), wanted)

    def agreement_by_action(self, actions: Array, wanted: Array) -> list[tuple[str, int, float]]:
        return [
            (f"{choice.name} = {name}", steps, agreement)
            for choice, made, asked in zip(self.choices, actions.T, wanted.T, strict=True)
            for name, steps, agreement in choice.space.agreement_by_action(made, asked)
        ]

    def dissent(self, scores: Floats, actions: Array) -> Floats:
        each = zip(self._each(scores, None), actions.T, strict=True)
        leads: Floats = np.mean([own.dissent(part, made) for (own, part, _), made in each], axis=0)
        return leads

    def support_lost(self, scores: Floats, changed: Floats) -> Floats:
        each = zip(self._each(scores, None), self._each(changed, None), strict=True)
        lost: Floats = np.sum(
            [own.support_lost(was, now) for (own, was, _), (_, now, _) in each], 0
        )
        return lost

    def constant_actions(self, played: Array) -> list[tuple[str, Array]]:
        """Name the actions that were played most, as all combinations are too many to try."""
        actions, counts = np.unique(played, axis=0, return_counts=True)
        commonest = actions[np.argsort(-counts, kind="stable")[:_MOST_HELD_ACTIONS]]
        return [(self.spell(action), action[None]) for action in commonest]

    def bin_names(self) -> list[str]:
        return list(self.names)

    def histogram(self, actions: Array) -> list[int]:
        return list(map(int, self.scores_of(actions).sum(axis=0)))

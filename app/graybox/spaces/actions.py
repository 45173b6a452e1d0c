"""An action space owns all that depends on the kind of action.

That is sampling, labels, the step from scores to an action, agreement, and the loss.
"""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, ClassVar, Literal, Self

import gymnasium as gym
import numpy as np
from msgspec import Struct, structs

from graybox.spaces.action_labels import ActionLabel, labels_for
from graybox.spaces.arrays import Action, Array, Floats, Generators, Legal
from graybox.spaces.names import checked_names

MAX_ACTIONS = 256

Bounds = tuple[tuple[float, float], ...]
ScoreKind = Literal["probabilities", "q-values", "choice", "actions"]
"""The meaning of a policy's scores.

A policy that has none gives 1 for its `choice` and 0 elsewhere, or its continuous `actions`.
"""


class ActionSpace(Struct, frozen=True, tag_field="space"):
    """An action space says what a policy can do.

    Scores are (batch, size), and actions are (batch, *shape).
    """

    names: tuple[str, ...]
    """Each score has a name: that of an action to choose, or of a control to set."""

    kind: ClassVar[str]
    """The word by which a fitter says that it accepts this kind of space."""
    loss: ClassVar[str]
    """The loss by which a tree learns these actions."""
    dtype: ClassVar[type]
    """The type in which a dataset stores an action."""
    plain_scores: ClassVar[ScoreKind]
    """The kind of scores that `scores_of` gives."""
    leaf_scores: ClassVar[ScoreKind]
    """The kind of scores that `activate` gives."""
    title: ClassVar[str]
    verb: ClassVar[str]
    """The verb that says what a policy does with an action, such as "choose" or "set"."""
    maps_title: ClassVar[str] = "Highest map of"
    maps_rule: ClassVar[str] = "the action whose map in leaf {leaf} scores highest"
    map_key: ClassVar[str] = "Amber speaks for its move."
    """These three say how a leaf acts by a map for each score, and what one such map shows."""
    agreement_unit: ClassVar[str]
    """The words that follow a percentage from `agreement`."""
    plain_guess: ClassVar[str]
    """The words that follow "always", for what `constant_agreement` measures."""
    fidelity_phrase: ClassVar[str]
    """The phrase that says of a tree that it agrees with its oracle by `{percent}`."""

    @property
    def size(self) -> int:
        return len(self.names)

    @property
    @abstractmethod
    def shape(self) -> tuple[int, ...]:
        """The shape of one action."""

    @property
    def bounds(self) -> Bounds:
        """The lowest and the highest value of each continuous control that it has."""
        return ()

    @property
    def groups(self) -> tuple[int, ...]:
        """The number of options of each choice that an action makes. Controls make none."""
        return ()

    @property
    def option_numbers(self) -> list[Sequence[int]]:
        """The numbers by which the environment knows the options of each choice."""
        return []

    @property
    def starts(self) -> tuple[int, ...]:
        """The number by which the environment knows the first option of each choice."""
        return tuple(numbers[0] for numbers in self.option_numbers)

    @property
    def counts_from_zero(self) -> bool:
        """Whether the environment knows each option by its place, as Graybox does."""
        return all(list(own) == list(range(len(own))) for own in self.option_numbers)

    @property
    def spans(self) -> list[slice]:
        """Where the options of each choice lie among the scores."""
        return [slice(*ends) for ends in pairwise(accumulate(self.groups, initial=0))]

    def stored_fields(self) -> dict[str, Any]:
        """Return what a record holds of it besides its names and its bounds."""
        return {}

    # Names and words

    def with_names(self, names: Sequence[str]) -> Self:
        return structs.replace(self, names=checked_names(names, self.size, "action"))

    def named_as(self, other: "ActionSpace") -> "ActionSpace":
        """Return this space under the names of another that matches it."""
        return structs.replace(self, names=other.names)

    def labels(self) -> list[ActionLabel]:
        return labels_for(self.names)

    @abstractmethod
    def describe(self) -> str:
        """Count its actions for a message, as in "3 actions"."""

    @abstractmethod
    def describe_one(self) -> str:
        """Say what a single action is, with its range, as in "one of 3 actions"."""

    @abstractmethod
    def describe_answer(self) -> str:
        """Say what a user's function must return."""

    @abstractmethod
    def spell(self, action: Action) -> str:
        """Name one action, for a sentence."""

    def spell_each(self, outputs: Floats, *, masked: bool = False) -> list[str]:
        """Say what a leaf with these outputs picks, in one line for each choice.

        Under a mask, a line also says what the leaf falls back on.
        """
        return []

    def ranked(self, outputs: Floats, *, masked: bool = False) -> list[list[int]]:
        """List the option that a leaf with these outputs picks, for each choice.

        Under a mask, the options that it rates above its lowest follow. The rest are equal, so if
        none of the list is legal, the first legal one in the environment's order is taken.
        """
        rankings = []
        for own in (outputs[span] for span in self.spans):
            best, *rest = np.argsort(-own, kind="stable").tolist()
            rankings.append([best, *(other for other in rest if masked and own[other] > own.min())])
        return rankings

    def mapped(self, outputs: Floats) -> int:
        """Return the score whose map a leaf with these outputs shows, unless a user picks one."""
        return int(outputs.argmax())

    def named_options(self) -> list[dict[str, int]]:
        """Return the environment's number for the name of each option, choice by choice."""
        return []

    def clipping_notes(self) -> list[str]:
        """Say what becomes of a formula's result before it is played, if anything does."""
        return []

    # From scores to actions, and back

    @abstractmethod
    def activate(self, outputs: Floats) -> Floats:
        """Turn the outputs of a leaf into scores."""

    @abstractmethod
    def best(self, scores: Floats, legal: Legal = None) -> Array:
        """Return the legal action that each row of scores favours."""

    @abstractmethod
    def draw(self, scores: Floats, rngs: Generators, legal: Legal = None) -> Array:
        """Draw a legal action from each row of scores."""

    @abstractmethod
    def sample(self, rngs: Generators, legal: Legal = None) -> Array:
        """Draw one uniformly random legal action with each generator."""

    def among_legal(self, scores: Floats, kind: ScoreKind, legal: Legal) -> Floats:
        """Return the scores with no support left for illegal actions."""
        return scores

    def allows(self, actions: Array, legal: Legal) -> Array:
        """Tell whether each action of a batch is legal, as (batch,)."""
        return np.ones(len(actions), bool)

    @abstractmethod
    def clip(self, actions: Array) -> Array:
        """Bring actions within the space's bounds."""

    @abstractmethod
    def scores_of(self, actions: Array) -> Floats:
        """Return the scores of a policy that has only its actions to show."""

    @abstractmethod
    def unbatch(self, actions: Array) -> Sequence[Action]:
        """Split a batch into the actions that an engine takes."""

    @abstractmethod
    def single(self, action: Any) -> Action:
        """Convert one action, as a learner or a user gave it, to what an engine takes."""

    def to_env(self, action: Any) -> Any:
        """Convert an action, or a batch, to the environment's own, which may not count from 0."""
        return action

    def from_env(self, action: Any) -> Any:
        """Undo `to_env`."""
        return action

    def stretch(self, outputs: Array) -> Array:
        """Map outputs from -1 to 1 onto the bounds."""
        low, high = np.array(self.bounds).T
        stretched: Array = low + (outputs + 1) / 2 * (high - low)
        return stretched

    # Checking

    @abstractmethod
    def to_gym(self, *, from_zero: bool = False) -> "gym.Space[Any]":
        """Return the space as Gymnasium describes it. Learners need actions counted `from_zero`."""

    def matches(self, other: "ActionSpace") -> bool:
        """Tell whether both take the same actions, whatever their names."""
        is_alike = (self.kind, self.size, self.groups) == (other.kind, other.size, other.groups)
        return is_alike and bool(np.allclose(self.bounds, other.bounds))

    @abstractmethod
    def parse(self, numbers: Array) -> Array | None:
        """Read (batch, *shape) numbers as actions, or return None if any is invalid."""

    @abstractmethod
    def edit_fault(self, action: int | tuple[float, ...]) -> str | None:
        """Say why an edit cannot play this action, or return None if it can."""

    # Comparing

    def canonical_actions(self) -> list[int]:
        """Return, for each action, the index of the first action that does the same."""
        return list(range(self.size))

    @abstractmethod
    def agreement(self, actions: Array, wanted: Array) -> float:
        """Return the percentage to which the actions are the wanted ones."""

    @abstractmethod
    def constant_agreement(self, known: Array, wanted: Array) -> float:
        """Return the agreement of the one action that best sums up the `known` ones."""

    @abstractmethod
    def agreement_by_action(self, actions: Array, wanted: Array) -> list[tuple[str, int, float]]:
        """Name each wanted action or each control, with its number of steps and its agreement."""

    @abstractmethod
    def dissent(self, scores: Floats, actions: Array) -> Floats:
        """Return how much the scores prefer another action, as (batch,). It is 0 if they agree."""

    @abstractmethod
    def support_lost(self, scores: Floats, changed: Floats) -> Floats:
        """Return how far each row of `changed` moves away from one row of `scores`, as (batch,)."""

    @abstractmethod
    def constant_actions(self, played: Array) -> list[tuple[str, Array]]:
        """Name the actions that blind play tries to hold, each as a batch of one."""

    @abstractmethod
    def bin_names(self) -> list[str]:
        """Name the bars of `histogram`."""

    @abstractmethod
    def histogram(self, actions: Array) -> list[int]:
        """Count the actions that fall into each bar."""

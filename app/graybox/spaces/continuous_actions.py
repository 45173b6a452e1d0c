"""The action space of continuous controls, each between two bounds."""

from collections.abc import Sequence
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np

from graybox.prose import listed
from graybox.spaces.actions import ActionSpace, Bounds, ScoreKind
from graybox.spaces.arrays import Action, Array, Floats, Generators, Legal

_AGREEMENT_TOLERANCE = 0.1
"""Two values agree when they lie within this share of the control's range."""
_MAX_SPELT_CONTROLS = 2
_BINS = 9


class ContinuousActions(ActionSpace, frozen=True):
    """An action sets each of several controls. Its scores are its own values."""

    ranges: Bounds

    kind: ClassVar[str] = "continuous"
    loss: ClassVar[str] = "squared-error"
    dtype: ClassVar[type] = np.float32
    plain_scores: ClassVar[ScoreKind] = "actions"
    leaf_scores: ClassVar[ScoreKind] = "actions"
    title: ClassVar[str] = "Continuous actions"
    verb: ClassVar[str] = "set"
    maps_title: ClassVar[str] = "A map for each of"
    maps_rule: ClassVar[str] = "each control by its own map in leaf {leaf}"
    map_key: ClassVar[str] = "Amber raises {name}."
    agreement_unit: ClassVar[str] = "of the variance of the actions"
    plain_guess: ClassVar[str] = "taking the mean action"
    fidelity_phrase: ClassVar[str] = (
        "accounts for {percent} % of the variance of the oracle's controls"
    )

    @staticmethod
    def numbered(low: Array, high: Array) -> "ContinuousActions":
        ranges = tuple(zip(low.ravel().tolist(), high.ravel().tolist(), strict=True))
        return ContinuousActions(tuple(f"control {number}" for number in range(low.size)), ranges)

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.size,)

    @property
    def bounds(self) -> Bounds:
        return self.ranges

    @property
    def _limits(self) -> Array:
        """The lowest values and then the highest, as (2, controls)."""
        return np.array(self.ranges).T

    def describe(self) -> str:
        return f"{self.size} continuous actions"

    def describe_one(self) -> str:
        return f"{self.describe()} from {np.min(self.ranges):g} to {np.max(self.ranges):g}"

    def describe_answer(self) -> str:
        return f"{self.size} finite numbers"

    def spell(self, action: Action) -> str:
        if self.size > _MAX_SPELT_CONTROLS:
            return f"{self.size} controls"
        pairs = zip(self.names, np.asarray(action), strict=True)
        return listed([f"{name} = {value:.2f}" for name, value in pairs])

    def mapped(self, outputs: Floats) -> int:
        return 0

    def clipping_notes(self) -> list[str]:
        spans = {
            " to ".join(np.format_float_positional(round(end, 6) + 0.0, trim="-") for end in ends)
            for ends in self.ranges
        }
        return [f"Actions are clipped to {spans.pop() if len(spans) == 1 else 'their bounds'}."]

    def activate(self, outputs: Floats) -> Floats:
        return self.clip(outputs)

    def best(self, scores: Floats, legal: Legal = None) -> Array:
        return scores

    def draw(self, scores: Floats, rngs: Generators, legal: Legal = None) -> Array:
        return scores

    def sample(self, rngs: Generators, legal: Legal = None) -> Array:
        low, high = self._limits
        actions: Array = low + np.array([rng.random(self.size) for rng in rngs]) * (high - low)
        return actions

    def clip(self, actions: Array) -> Array:
        clipped: Array = actions.clip(*self._limits)
        return clipped

    def scores_of(self, actions: Array) -> Floats:
        return self.clip(actions)

    def unbatch(self, actions: Array) -> Sequence[Action]:
        return list(actions)

    def single(self, action: Any) -> Action:
        return np.asarray(action)

    def to_gym(self, *, from_zero: bool = False) -> "gym.Space[Any]":
        return gym.spaces.Box(*self._limits.astype(np.float32))

    def parse(self, numbers: Array) -> Array | None:
        return numbers if np.isfinite(numbers).all() else None

    def edit_fault(self, action: int | tuple[float, ...]) -> str | None:
        if isinstance(action, int):
            return f"names action {action}, and this model has 0 to edit, counted from 0"
        if len(action) != self.size:
            return f"sets {len(action)} controls, and this model has {self.size}"
        return None

    def agreement(self, actions: Array, wanted: Array) -> float:
        """Return the percentage of the wanted actions' variance that is accounted for."""
        error, variance = np.square(actions - wanted).mean(), wanted.var(axis=0).mean()
        return 100 * max(0.0, 1 - float(error / max(variance, 1e-12)))

    def constant_agreement(self, known: Array, wanted: Array) -> float:
        """Return 0, because the mean action accounts for none of the variance."""
        return 0

    def agreement_by_action(self, actions: Array, wanted: Array) -> list[tuple[str, int, float]]:
        return [
            (name, len(wanted), self.agreement(actions[:, [control]], wanted[:, [control]]))
            for control, name in enumerate(self.names)
        ]

    def dissent(self, scores: Floats, actions: Array) -> Floats:
        gaps = (abs(scores - actions) / np.ptp(self._limits, axis=0)).mean(axis=1)
        return np.where(gaps > _AGREEMENT_TOLERANCE, gaps, 0)

    def support_lost(self, scores: Floats, changed: Floats) -> Floats:
        """Return how far the controls move, added up over all controls."""
        moved: Floats = abs(changed - scores).sum(axis=1)
        return moved

    def constant_actions(self, played: Array) -> list[tuple[str, Array]]:
        low, high = self._limits
        controls = {
            "its mean": played.mean(axis=0),
            "the lowest": low,
            "the middle": (low + high) / 2,
            "the highest": high,
        }
        return [(f"{name} controls", held[None]) for name, held in controls.items()]

    def bin_names(self) -> list[str]:
        """Name the bars, which divide the range of the first control."""
        edges = np.linspace(*self.ranges[0], _BINS + 1)
        return [
            f"{self.names[0]} {round(middle, 6) + 0:.3g}" for middle in (edges[1:] + edges[:-1]) / 2
        ]

    def histogram(self, actions: Array) -> list[int]:
        return list(map(int, np.histogram(actions[:, 0], _BINS, self.ranges[0])[0]))

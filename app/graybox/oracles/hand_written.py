"""Oracles whose rules are known, which a tree should recover."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from graybox.envs.spec import EnvSpec
from graybox.errors import one_of
from graybox.play.policy import Decisions, Policy, decisions_from
from graybox.spaces.arrays import Array, Generators, Legal
from graybox.views.feature_steps import PreviousAction
from graybox.views.feature_view import FeatureView

HAND_WRITTEN = "hand-written"
"""The word that stands in place of an algorithm's name for these oracles."""


def _mountain_car(position: Array, velocity: Array) -> Array:
    """Push along the velocity. At rest, push left if right of -0.4887."""
    goes_right = np.where(velocity == 0, position <= -0.4887, velocity > 0)
    return 2 * goes_right.astype(np.int64)


def _cart_pole(_: Array, __: Array, angle: Array, spin: Array, pushed_right: Array) -> Array:
    """Push toward a large lean. Failing that, push along a fast spin, or else alternate."""
    calm = np.where(abs(spin) >= 0.4, spin > 0, pushed_right == 0)
    return np.where(abs(angle) >= 0.08, angle > 0, calm).astype(np.int64)


@dataclass(frozen=True)
class RuleSet:
    env_id: str
    view: FeatureView
    choose: Callable[..., Array]


RULE_SETS = {
    "mountaincar": RuleSet("MountainCar-v0", FeatureView(2), _mountain_car),
    "cartpole": RuleSet("CartPole-v0", FeatureView(4, (PreviousAction(2),)), _cart_pole),
}


class HandWritten(Policy):
    mode = "greedy"
    score_kind = "choice"

    def __init__(self, env: EnvSpec, rules: RuleSet) -> None:
        self.env, self.view, self._rules = env, rules.view, rules

    def in_mode(self, mode: str) -> Self:
        one_of(mode, [self.mode], "mode for this oracle")
        return self

    def decide(self, observations: Array, rngs: Generators, legal: Legal = None) -> Decisions:
        return decisions_from(self._rules.choose(*observations.T), self.env.action_space)

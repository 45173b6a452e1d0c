"""Random play: the floor that every score is measured from."""

from typing import Self

import numpy as np

from graybox.envs.spec import Array, EnvSpec
from graybox.play.policy import Decisions, Generators, Policy, decisions_from
from graybox.views.pixel_steps import Crop
from graybox.views.view import FeatureView, PixelView


class RandomPolicy(Policy):
    mode = "random"

    def __init__(self, env: EnvSpec) -> None:
        self.env = env
        self.view = PixelView((Crop(0, 1),)) if env.is_atari else FeatureView(len(env.features))
        self.score_kind = "actions" if env.is_continuous else "choice"

    def decide(self, observations: Array, rngs: Generators) -> Decisions:
        if not self.env.is_continuous:
            draws = np.array([rng.random() for rng in rngs])
            return decisions_from((draws * len(self.env.actions)).astype(np.int64), self.env)
        low, high = self.env.limits
        draws = np.array([rng.random(len(low)) for rng in rngs])
        return decisions_from(low + draws * (high - low), self.env)

    def in_mode(self, mode: str) -> Self:
        return self

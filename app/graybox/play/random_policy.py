"""Random play: the floor that every score is measured from."""

from typing import Self

from graybox.envs.spec import EnvSpec
from graybox.play.policy import Decisions, Policy, decisions_from
from graybox.spaces.arrays import Array, Generators, Legal
from graybox.views.named_views import cheapest_view


class RandomPolicy(Policy):
    mode = "random"

    def __init__(self, env: EnvSpec) -> None:
        self.env, self.view = env, cheapest_view(env)
        self.score_kind = env.action_space.plain_scores

    def decide(self, observations: Array, rngs: Generators, legal: Legal = None) -> Decisions:
        return decisions_from(self.env.action_space.sample(rngs, legal), self.env.action_space)

    def in_mode(self, mode: str) -> Self:
        return self

"""A model's game, played step by step under a user's edits."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from graybox.envs.engine import Engine
from graybox.envs.episode_starts import Start
from graybox.envs.logs.engine import LogEngine
from graybox.errors import GrayboxError
from graybox.play.episode import Episode
from graybox.play.moment import Moment, Observation, RngState, rng_state_of
from graybox.play.policy import Policy
from graybox.replay.pictures import encode_png
from graybox.trees.interventions import EditedPolicy, StepDecision
from graybox.trees.tree import Tree
from graybox.views.feature_view import FeatureView
from graybox.views.view import View

DRAWINGS_BEFORE = 12
"""A picture can hang on those just before it: a lander's sparks fade only as they are drawn."""


class LiveGame:
    """It rests between a frame and the move that is made in it."""

    now: Moment
    """Without its picture, which costs more than the step."""

    def __init__(self, policy: Policy, oracle_view: View | None = None, *, draws: bool = True):
        self.stand_in_reason: str | None = None
        """Why a tree steps through its stored examples, and not through a game."""
        self._own, self._page, self._oracle = policy.view, policy.view.in_own_units(), oracle_view
        try:
            self._engine: Engine = policy.env.make_engine(draws=draws)
        except GrayboxError as error:
            if not (isinstance(policy, Tree) and policy.examples):
                raise
            rows = policy.examples.observations
            self.stand_in_reason = (
                str(error) if policy.env.id else "Logged play has no environment."
            )
            self._engine = LogEngine(rows)
            self._own = self._page = FeatureView(rows.shape[1])
            self._oracle = None
        self._views = list(dict.fromkeys(filter(None, [self._own, self._page, self._oracle])))

    @property
    def frame(self) -> np.ndarray:
        return self._episode.step.frame

    def begin(self, seed: int) -> None:
        self._episode = Episode(self._engine, Start(seed), self._views)
        self._sliders = [view.slider() for view in self._views]
        self._arrive(rng_state_of(self._episode.rng))

    def advance(self, turn: StepDecision) -> None:
        self._episode.advance(turn.action)
        self._arrive(turn.rng_state)

    def pictured(self) -> Moment:
        picture = self._engine.picture(self._episode.step)
        return replace(self.now, png=None if picture is None else encode_png(picture))

    def play(self, seed: int, edited_policy: EditedPolicy) -> Iterator[StepDecision]:
        """The whole game, its last frame included. `now` is that of each turn."""
        self.begin(seed)
        while True:
            turn = edited_policy.decide(self.now)
            yield turn
            if self.now.over:
                return
            self.advance(turn)

    def _arrive(self, rng_state: RngState) -> None:
        episode, step = self._episode, self._episode.step
        sights = {
            view: Observation(observation, slide_for(step.frame))
            for view, observation, slide_for in zip(
                self._views, episode.observations, self._sliders, strict=True
            )
        }
        self.now = Moment(
            episode.length,
            sights[self._own],
            rng_state,
            episode.score,
            step.lives,
            step.over,
            state=self._page.readings(sights[self._page].array),
            oracle_observation=sights[self._oracle] if self._oracle else None,
        )

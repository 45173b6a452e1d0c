"""This module plays a model's game step by step, under a user's edits."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

from graybox.envs.engine import Engine, Step
from graybox.envs.episode_starts import Start
from graybox.envs.logs.engine import LogEngine
from graybox.errors import GrayboxError
from graybox.play.episode import Episode
from graybox.play.moment import Moment, Observation, RngState, rng_state_of
from graybox.play.policy import Policy
from graybox.replay.giving_way import give_way
from graybox.replay.pictures import encode_png
from graybox.trees.interventions import EditedPolicy, StepDecision
from graybox.trees.tree import Tree
from graybox.views.feature_view import FeatureView
from graybox.views.peeled_screens import memory_of
from graybox.views.view import View

DRAWINGS_BEFORE = 12
"""The number of steps to render before a wanted picture.

A picture can depend on those just before it: a lander's sparks fade only as they are drawn.
"""


@dataclass
class _Picture:
    """A step's picture is drawn only if it is wanted, and then once."""

    engine: Engine
    step: Step
    drawn: bytes | None = None

    def png(self) -> bytes | None:
        if self.drawn is None and (picture := self.engine.picture(self.step)) is not None:
            self.drawn = encode_png(picture)
        return self.drawn


class LiveGame:
    """A live game is a running episode that waits between a frame and the action taken in it."""

    now: Moment
    """The current moment. It has no picture, as a picture costs more than a step."""

    def __init__(self, policy: Policy, oracle_view: View | None = None, *, draws: bool = True):
        self.stand_in_reason: str | None = None
        """The reason why a tree steps through its stored examples and not a game, if it does."""
        self._env, self._policy_view, self._oracle_view = policy.env, policy.view, oracle_view
        self._display_view = policy.view.in_own_units(policy.env)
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
            self._policy_view = self._display_view = FeatureView(rows.shape[1])
            self._oracle_view = None
        views = (self._policy_view, self._display_view, self._oracle_view)
        self._views = list(dict.fromkeys(filter(None, views)))

    def begin(self, seed: int) -> None:
        self._episode = Episode(self._engine, Start(seed), self._views, self._env.policy_rng(seed))
        self._sliders = [view.slider() for view in self._views]
        self._pictures: deque[_Picture] = deque(maxlen=memory_of(self._policy_view) + 1)
        self._update_now(rng_state_of(self._episode.rng))

    def advance(self, decision: StepDecision) -> None:
        give_way()
        self._episode.advance(decision.action)
        self._update_now(decision.rng_state)

    def moment_with_picture(self) -> Moment:
        """Return the current moment with its picture, if the environment can draw one."""
        *earlier, png = [picture.png() for picture in self._pictures]
        return replace(self.now, png=png, earlier=tuple(filter(None, earlier)))

    def play(self, seed: int, edited_policy: EditedPolicy) -> Iterator[StepDecision]:
        """Yield the decision of every step, including the last frame's.

        While a decision is yielded, `now` is the moment in which it was made.
        """
        self.begin(seed)
        while True:
            decision = edited_policy.decide(self.now)
            yield decision
            if self.now.over:
                return
            self.advance(decision)

    def _update_now(self, rng_state: RngState) -> None:
        episode, step = self._episode, self._episode.step
        self._pictures.append(_Picture(self._engine, step))
        by_view = {
            view: Observation(observation, slide_for(step.frame))
            for view, observation, slide_for in zip(
                self._views, episode.observations, self._sliders, strict=True
            )
        }
        self.now = Moment(
            episode.length,
            by_view[self._policy_view],
            rng_state,
            episode.score,
            step.lives,
            step.over,
            state=self._display_view.readings(by_view[self._display_view].array),
            oracle_observation=by_view[self._oracle_view] if self._oracle_view else None,
            legal=step.legal,
            dying=step.dying,
        )

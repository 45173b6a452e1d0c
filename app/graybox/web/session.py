"""One tab's game."""

import numpy as np

from graybox.envs.catalogue import make_engine
from graybox.envs.engine import Engine
from graybox.envs.following import Slide
from graybox.envs.rows import RowEngine
from graybox.envs.starts import Start
from graybox.envs.views import FeatureView, PixelView, View
from graybox.errors import GrayboxError
from graybox.pipeline.registry import Summary
from graybox.play.episode import Episode
from graybox.play.policy import Decisions, Policy
from graybox.trees.tree import Tree
from graybox.web.description import describe, route_of
from graybox.web.messages import Frame, Instant
from graybox.web.pictures import png_of
from graybox.web.state_space import state_view


class Session:
    """It rests between a decision and its effect, so frame, path and action belong together."""

    _decision: Decisions
    _slide: Slide = (0, 0)

    def __init__(self, policy: Policy, summary: Summary, instant: Instant) -> None:
        self._policy = policy
        self._engine, self._views, replay = _stage_for(policy)
        self._begin(instant.seed)
        self._play_to(instant.step)
        self.model = describe(policy, summary, self._episode.step.frame, replay)

    def reset(self, instant: Instant) -> None:
        """A later step of the same game is played to from here, so a tab can skip frames."""
        if instant.seed != self._episode.start.seed or instant.step <= self._episode.length:
            self._begin(instant.seed)
        self._play_to(instant.step)

    def advance(self) -> None:
        if not self._episode.step.over:
            action = self._decision.actions[0]
            self._episode.advance(action if action.ndim else int(action))
            self._decide()

    def frame(self) -> Frame:
        episode, decision = self._episode, self._decision
        shown, is_atari = episode.observations[-1], self._policy.env.is_atari
        return Frame(
            seed=episode.start.seed,
            step=episode.length,
            score=episode.score,
            lives=episode.step.lives,
            over=episode.step.over,
            png=png_of(self._engine, episode.step),
            observation=shown.tobytes() if is_atari else b"",
            state=[] if is_atari else np.nan_to_num(shown).tolist(),
            action=decision.actions[0].tolist(),
            scores=decision.scores[0].tolist(),
            route=route_of(self._policy, decision),
            slide=self._slide,
        )

    def _begin(self, seed: int) -> None:
        self._episode = Episode(self._engine, Start(seed), self._views)
        view = self._views[0]
        self._slider = view.slider() if isinstance(view, PixelView) else None
        self._decide()

    def _play_to(self, step: int) -> None:
        """A step past the end of the game stops at the end."""
        while self._episode.length < step and not self._episode.step.over:
            self.advance()

    def _decide(self) -> None:
        episode = self._episode
        if self._slider:
            self._slide = self._slider(episode.step.frame)
        self._decision = self._policy.decide(episode.observations[0][None], [episode.rng])


def _stage_for(policy: Policy) -> tuple[Engine, list[View], str | None]:
    """An engine; the model's view, then the page's if it differs; and why it is only a replay."""
    views = list(dict.fromkeys([policy.view, state_view(policy)]))
    try:
        return make_engine(policy.env, draws=True), views, None
    except GrayboxError as error:
        if not (isinstance(policy, Tree) and policy.examples):
            raise
        rows = policy.examples.observations
        reason = str(error) if policy.env.id else "Logged play has no environment."
        return RowEngine(policy.env, rows), [FeatureView(rows.shape[1])], reason

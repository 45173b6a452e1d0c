"""The one loop that plays games."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from graybox.envs.engine import Engine
from graybox.envs.episode_starts import Start
from graybox.play.episode import Episode
from graybox.play.policy import Decisions, Policy
from graybox.spaces.arrays import Action, Array, Floats, Legal, stack_legal
from graybox.views.changed_cells import fastest_source
from graybox.views.frame_source import FrameSource
from graybox.views.view import View

PARALLEL_GAMES = 8
"""This many games at once are enough to batch a network's work.

Each further one costs the time of loading a ROM.
"""


@dataclass(frozen=True, slots=True)
class Move:
    """A move is what the policy saw and did. Its `episode` is already one step further."""

    episode: Episode
    frame: Array
    observations: list[Array]
    """The frame as seen through the policy's view, then through each of the other views."""
    action: Action
    legal: Legal
    decisions: Decisions
    """The batch in which the policy decided this move, as number `row`."""
    row: int

    @property
    def scores(self) -> Floats:
        scores: Floats = self.decisions.scores[self.row]
        return scores


def play(
    policy: Policy,
    starts: Iterable[Start],
    other_views: Sequence[View] = (),
    emulators: int = PARALLEL_GAMES,
) -> Iterator[Move]:
    """Play every start to its end, several at once. A start is taken when an emulator is free."""
    return _play(policy, starts, FrameSource(policy.env, [policy.view, *other_views]), emulators)


def play_unwatched(policy: Policy, starts: Sequence[Start]) -> Iterator[Move]:
    """Play the same games as `play`, faster where it can. Nobody may use the moves' frames."""
    emulators = min(PARALLEL_GAMES, len(starts))
    return _play(policy, starts, fastest_source(policy.env, policy.view, emulators), emulators)


def _play(
    policy: Policy, starts: Iterable[Start], source: FrameSource, emulators: int
) -> Iterator[Move]:
    waiting = iter(starts)

    def begin(engine: Engine, start: Start) -> Episode:
        rng = policy.env.policy_rng(start.seed)
        return Episode(engine, start, source.views, rng, source.frame_of)

    playing = [begin(source.make_engine(), start) for start in islice(waiting, emulators)]
    while playing:
        decisions = policy.decide(
            np.array([episode.observations[0] for episode in playing]),
            [episode.rng for episode in playing],
            stack_legal([episode.step.legal for episode in playing]),
        )
        still_playing = []
        actions = policy.env.action_space.unbatch(decisions.actions)
        # The source may make all these steps first, but an episode moves on only with its move.
        steps = (episode.engine.step(actions[row]) for row, episode in enumerate(playing))
        for row, (next_step, frame) in enumerate(source.frames(steps)):
            episode, action = playing[row], actions[row]
            step = episode.step
            move = Move(
                episode, step.frame, episode.observations, action, step.legal, decisions, row
            )
            episode.move_to(next_step, frame, action)
            yield move
            if not episode.step.over:
                still_playing.append(episode)
            elif start := next(waiting, None):
                still_playing.append(begin(episode.engine, start))
        playing = still_playing

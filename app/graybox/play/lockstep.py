"""Playing a batch of games in lockstep, without an object for each move."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from graybox.envs.engine import EnvBatch
from graybox.play.policy import Policy
from graybox.spaces.arrays import Array, Legal
from graybox.views.view import View

_MOST_GAMES = 100

Actor = Callable[[Array, Legal], Array]
"""An actor maps (games, features) and their masks to actions. Row `i` is always the same game."""


@dataclass(frozen=True)
class LockstepResult:
    returns: Array
    """The return of each game, as (games,)."""
    steps: int
    observations: list[Array]
    """Every state in which a move was made, as (steps, features) for each watched view.

    The states are ordered by game.
    """
    legal: Legal = None
    """The mask of each of those states."""


def play_in_lockstep(
    env_batch: EnvBatch,
    view: View,
    act: Actor,
    seeds: Sequence[int],
    watched: Sequence[View] = (),
    after_step: Callable[[Array, Array], None] | None = None,
) -> LockstepResult:
    """Play each seed's game. `after_step` is told the rewards, and which games made a move."""
    observe, observers = view.start(), [other.start() for other in watched]
    states_by_view: list[list[Array]] = [[] for _ in watched]
    frames, actions = env_batch.reset(seeds), None
    returns, playing, steps = np.zeros(len(seeds)), np.ones(len(seeds), bool), 0
    game_indices: list[Array] = [np.zeros(0)]
    masks: list[Array] = []
    while still_playing := int(np.count_nonzero(playing)):
        if watched:
            game_indices.append(np.flatnonzero(playing))
            masks += [] if env_batch.legal is None else [env_batch.legal[playing]]
        for observer, states in zip(observers, states_by_view, strict=True):
            states.append(observer(frames, actions)[playing])
        actions = act(observe(frames, actions), env_batch.legal)
        frames, rewards, over = env_batch.step(actions, playing)
        if after_step:
            after_step(rewards, playing)
        returns += rewards
        steps += still_playing
        playing = playing & ~over
    order = np.argsort(np.concatenate(game_indices), kind="stable")
    observations = [np.concatenate(states)[order] for states in states_by_view]
    legal = np.concatenate(masks)[order] if masks else None
    return LockstepResult(returns, steps, observations, legal)


def play_policy(
    env_batch: EnvBatch, policy: Policy, seeds: Sequence[int], watched: Sequence[View] = ()
) -> LockstepResult:
    """Play any number of games, so many at a time that not each needs its own environment."""
    batches = (seeds[first : first + _MOST_GAMES] for first in range(0, len(seeds), _MOST_GAMES))
    return joined(
        [
            play_in_lockstep(env_batch, policy.view, actor_of(policy, own), own, watched)
            for own in batches
        ]
    )


def joined(results: Sequence[LockstepResult]) -> LockstepResult:
    masks = [result.legal for result in results if result.legal is not None]
    return LockstepResult(
        np.concatenate([result.returns for result in results]),
        sum(result.steps for result in results),
        list(map(np.concatenate, zip(*(result.observations for result in results), strict=True))),
        np.concatenate(masks) if masks else None,
    )


def actor_of(policy: Policy, seeds: Sequence[int]) -> Actor:
    rngs = [policy.env.policy_rng(seed) for seed in seeds]
    return lambda observations, legal: policy.decide(observations, rngs, legal).actions

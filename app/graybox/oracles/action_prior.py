"""What a little blind play tells an Atari learner before it begins."""

from dataclasses import dataclass

import numpy as np
from stable_baselines3.common.vec_env import VecEnv

from graybox.spaces.arrays import Array

_RANDOM_FRAMES, _HELD_STEPS = 4_096, 320


@dataclass(frozen=True)
class ActionPrior:
    background: Array
    """The mean observation of random play."""
    hint: int | None
    """Where random play earns nothing: the action that earns most often when it is held.

    Without it a learner can wait a million steps for Enduro's first point.
    """


def find_action_prior(games: VecEnv, seed: int) -> ActionPrior:
    actions, rng = int(games.get_attr("action_space", 0)[0].n), np.random.default_rng(seed)
    games.reset()
    means, rewarded = [], False
    for _ in range(_RANDOM_FRAMES // games.num_envs):
        observations, rewards, _, _ = games.step(rng.integers(actions, size=games.num_envs))
        means.append(np.asarray(observations).mean(axis=0))
        rewarded |= bool(rewards.any())
    return ActionPrior(np.mean(means, axis=0), None if rewarded else _best_held(games, actions))


def _best_held(games: VecEnv, actions: int) -> int | None:
    held = np.arange(games.num_envs) % actions
    earned = np.sum([games.step(held)[1] > 0 for _ in range(_HELD_STEPS)], axis=0)
    return int((np.bincount(held, earned) / np.bincount(held)).argmax()) if earned.any() else None

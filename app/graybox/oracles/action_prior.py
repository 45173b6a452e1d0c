"""The starting knowledge that a little blind play gives an agent on pixels before training."""

from dataclasses import dataclass

import numpy as np
from stable_baselines3.common.vec_env import VecEnv

from graybox.envs.spec import EnvSpec
from graybox.spaces.arrays import Array

_RANDOM_FRAMES, _HELD_STEPS = 4_096, 320
_BACKGROUND_FRAMES = 1_024


@dataclass(frozen=True)
class ActionPrior:
    background: Array
    """The mean observation of random play."""
    hint: int | None
    """The action that is rewarded most often when held, if random play earns nothing.

    It is None otherwise. Without this hint, an agent can wait a million steps for Enduro's first
    point.
    """


def find_action_prior(envs: VecEnv, seed: int) -> ActionPrior:
    actions, rng = int(envs.get_attr("action_space", 0)[0].n), np.random.default_rng(seed)
    envs.reset()
    means, rewarded = [], False
    for _ in range(_RANDOM_FRAMES // envs.num_envs):
        observations, rewards, _, _ = envs.step(rng.integers(actions, size=envs.num_envs))
        means.append(np.asarray(observations).mean(axis=0))
        rewarded |= bool(rewards.any())
    return ActionPrior(
        np.mean(means, axis=0), None if rewarded else _best_held_action(envs, actions)
    )


def find_background(envs: VecEnv, env: EnvSpec, seed: int) -> ActionPrior:
    """Return a prior without a hint, from legal random play with any kind of action."""
    rngs, means = [np.random.default_rng(seed)] * envs.num_envs, []
    envs.reset()
    for _ in range(_BACKGROUND_FRAMES // envs.num_envs):
        legal = np.stack(envs.env_method("action_masks")) if env.masked else None
        observations = envs.step(env.action_space.sample(rngs, legal))[0]
        means.append(np.asarray(observations).mean(axis=0))
    return ActionPrior(np.mean(means, axis=0), None)


def _best_held_action(envs: VecEnv, actions: int) -> int | None:
    held = np.arange(envs.num_envs) % actions
    earned = np.sum([envs.step(held)[1] > 0 for _ in range(_HELD_STEPS)], axis=0)
    return int((np.bincount(held, earned) / np.bincount(held)).argmax()) if earned.any() else None

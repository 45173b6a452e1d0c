"""Train agents with Stable-Baselines3 alone, as a user would, and save each as `NAME.zip`.

Usage: python tools/train_sb3_agents.py NAME...
"""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

import gymnasium as gym
import torch
from gymnasium.wrappers import FlattenObservation
from sb3_contrib import MaskablePPO
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.utils import LinearSchedule

Env = gym.Env[Any, Any]


def ppo_settings(rate: float, n_steps: int, batch_size: int, ent_coef: float) -> dict[str, Any]:
    decaying = {"learning_rate": LinearSchedule(rate, 0, 1), "n_epochs": 4, "seed": 0}
    return {"n_steps": n_steps, "batch_size": batch_size, "ent_coef": ent_coef, **decaying}


def blackjack() -> BaseAlgorithm:
    games = make_vec_env("Blackjack-v1", 32, seed=0, wrapper_class=FlattenObservation)
    return PPO("MlpPolicy", games, gamma=1, **ppo_settings(3e-3, 256, 1024, 0.01)).learn(800_000)


def frozenlake() -> BaseAlgorithm:
    games = make_vec_env("FrozenLake-v1", 32, seed=0)
    return PPO("MlpPolicy", games, gamma=0.995, **ppo_settings(3e-3, 128, 512, 0.01)).learn(500_000)


def taxi() -> BaseAlgorithm:
    def mask(env: Any) -> Any:
        return env.unwrapped.action_mask(env.unwrapped.s)

    games = make_vec_env("Taxi-v4", 32, seed=0, wrapper_class=lambda env: ActionMasker(env, mask))
    agent = MaskablePPO("MlpPolicy", games, gamma=0.97, **ppo_settings(3e-3, 128, 512, 0.02))
    return agent.learn(1_000_000)


def doorkey() -> BaseAlgorithm:
    def flat_image(env: Env) -> Env:
        return FlattenObservation(minigrid.ImgObsWrapper(env))

    minigrid = import_module("minigrid.wrappers")
    games = make_vec_env("MiniGrid-DoorKey-5x5-v0", 16, seed=0, wrapper_class=flat_image)
    return PPO("MlpPolicy", games, **ppo_settings(1e-3, 128, 256, 0.01)).learn(150_000)


def highway() -> BaseAlgorithm:
    import_module("highway_env")
    return DQN(
        "MlpPolicy",
        make_vec_env("highway-fast-v0", seed=0),
        policy_kwargs={"net_arch": [256, 256]},
        learning_rate=5e-4,
        buffer_size=15_000,
        learning_starts=200,
        gamma=0.8,
        train_freq=1,
        target_update_interval=50,
        seed=0,
    ).learn(20_000)


def carracing() -> BaseAlgorithm:
    games = make_vec_env("CarRacing-v3", 2, seed=0)
    return PPO("CnnPolicy", games, 2e-4, n_steps=512, batch_size=128, n_epochs=3, seed=0).learn(
        16_000
    )


RECIPES: dict[str, Callable[[], BaseAlgorithm]] = {
    recipe.__name__: recipe for recipe in (blackjack, frozenlake, taxi, doorkey, highway, carracing)
}

if not (names := sys.argv[1:]) or not set(names) <= set(RECIPES):
    sys.exit(f"Name some of these agents: {', '.join(RECIPES)}.")
torch.set_num_threads(1)
for name in names:
    RECIPES[name]().save(f"{name}.zip")

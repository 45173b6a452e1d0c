"""An environment of any spaces, whose rewards and observations depend on the exact action."""

from copy import deepcopy

import gymnasium as gym
import numpy as np
from gymnasium import spaces


def box(low, high, shape=None, dtype=np.float32):
    return spaces.Box(np.asarray(low, dtype), np.asarray(high, dtype), shape, dtype)


def image(*shape):
    return spaces.Box(0, 255, shape, np.uint8)


LIST = box([-1, 0, -30], [1, 5, 10])
OBSERVATIONS = {
    "list": LIST,
    "doubles": box([-1, 0, 2], [1, 5, 90], dtype=np.float64),
    "matrix": spaces.Box(-2, 3, (3, 2)),
    "discrete": spaces.Discrete(6),
    "multi-discrete": spaces.MultiDiscrete([3, 4]),
    "multi-binary": spaces.MultiBinary(5),
    "tuple": spaces.Tuple([spaces.Discrete(3, start=1), LIST]),
    "dict": spaces.Dict([("z", LIST), ("a", spaces.Box(0, 9, (2, 2)))]),
    "mixed": spaces.Dict(day=spaces.Discrete(3), load=LIST, on=spaces.MultiBinary(2)),
    "goal": spaces.Dict(achieved_goal=LIST, desired_goal=LIST, observation=LIST),
    "camera": spaces.Dict(eye=image(36, 36, 1), load=LIST),
    "small image": image(7, 7, 3),
    "small planes": image(2, 5, 6),
    "bytes": spaces.Box(0, 9, (5, 4, 3), np.uint8),
    "picture": image(36, 40, 3),
    "planes": image(2, 36, 40),
    "gray": image(36, 40),
}
ACTIONS = {
    "discrete": spaces.Discrete(4),
    "shifted": spaces.Discrete(4, start=-1),
    "box": box([-2, 0], [1, 3]),
    "multi-discrete": spaces.MultiDiscrete([3, 2, 4]),
    "multi-binary": spaces.MultiBinary(3),
}


class TrainingGame(gym.Env):
    def __init__(self, sees="list", does="discrete", masks=False):
        self.observation_space = deepcopy(OBSERVATIONS[sees])
        # sb3-contrib's TimeFeatureWrapper changes the declared space in place.
        self.source = deepcopy(OBSERVATIONS[sees])
        self.action_space = deepcopy(ACTIONS[does])
        self.masks = masks

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.source.seed(int(self.np_random.integers(2**31)))
        return self._observe()

    def step(self, action):
        reward = (
            float(np.ravel(action) @ np.arange(1, np.size(action) + 1)) + self.np_random.random()
        )
        observation, info = self._observe()
        return observation, reward, False, False, info

    def compute_reward(self, achieved, desired, info):
        return -np.linalg.norm(achieved - desired, axis=-1)

    def _observe(self):
        if self.masks:
            space = self.action_space
            groups = (
                [2] * 3 if isinstance(space, spaces.MultiBinary) else getattr(space, "nvec", [4])
            )
            mask = np.hstack([self.np_random.permutation(count) > 0 for count in groups])
            self.action_masks = lambda: mask
        return self.source.sample(), {}


class Doubled(gym.ObservationWrapper):
    def __init__(self, env, factor=2):
        super().__init__(env)
        self.factor = factor

    def observation(self, observation):
        return observation * self.factor


def doubled():
    return Doubled(gym.make("TrainingGame-v0"))


if "TrainingGame-v0" not in gym.registry:
    gym.register("TrainingGame-v0", "training_game:TrainingGame", max_episode_steps=12)

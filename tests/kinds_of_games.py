"""Small environments with categories, several choices, masks and faults."""

from typing import ClassVar

import gymnasium as gym
import numpy as np
from gymnasium import spaces

SHOP, SWITCHES, MOODY = "Tests/Shop-v0", "Tests/Switches-v0", "Tests/Moody-v0"


class Shop(gym.Env):
    """The weather goes round. Nothing can be bought into a full store."""

    feature_names = ("stock", "weather=sun/rain/snow")
    action_names = ("order=none/small/large", "price=low/high")
    observation_space = spaces.Dict(stock=spaces.Discrete(6), weather=spaces.Discrete(3))
    action_space = spaces.MultiDiscrete([3, 2])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.stock, self.day = 0, 0
        return {"stock": 0, "weather": 0}, {}

    def step(self, action):
        assert self.action_masks()[action[0]], "an illegal order"
        sold = min(self.stock, 1 - int(action[1]))
        self.stock, self.day = self.stock + int(action[0]) - sold, self.day + 1
        return {"stock": self.stock, "weather": self.day % 3}, float(sold), False, False, {}

    def action_masks(self):
        return np.array([True, self.stock < 5, self.stock < 4, True, True])


def shopkeeper(observation):
    stock, weather = observation["stock"], observation["weather"]
    return [min(2, 5 - stock), int(weather == 1)]


class Switches(gym.Env):
    observation_space = spaces.Box(-1, 1, (2,))
    action_space = spaces.MultiBinary(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.step([0, 0, 0])[0], {}

    def step(self, action):
        return self.np_random.uniform(-1, 1, 2).astype("f4"), float(sum(action)), False, False, {}


class Moody(gym.Env):
    """It misbehaves at its fifth step, in the way that `fault` names."""

    metadata: ClassVar = {"render_modes": ["rgb_array"]}
    observation_space = spaces.Box(-1, 1, (2,))
    action_space = spaces.Discrete(2)

    def __init__(self, fault="", render_mode=None):
        self.fault, self.render_mode = fault, render_mode

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return np.zeros(2, "f4") if self.fault == "old reset" else (np.zeros(2, "f4"), {})

    def step(self, action):
        self.steps += 1
        fault = self.fault if self.steps >= 5 else ""
        rng = np.random.default_rng() if fault == "unseeded" else self.np_random
        seen = rng.uniform(-1, 1, 3 if fault == "shape" else 2).astype("f4")
        if fault == "raises":
            raise RuntimeError("the fuse blew")
        if fault == "old step":
            return seen, 1.0, False, {}
        return seen * (np.nan if fault == "nan" else 1), 1.0, False, False, {}

    def render(self):
        return np.zeros((8, 8, 3), np.uint8)


for name, kind in ((SHOP, Shop), (SWITCHES, Switches), (MOODY, Moody)):
    if name not in gym.registry:
        gym.register(name, kind, max_episode_steps=12)

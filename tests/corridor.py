"""An environment of a user's own: walk to the door."""

import gymnasium as gym
import numpy as np


class Corridor(gym.Env):
    def __init__(self, door=0.0):
        self.door = door
        self.observation_space = gym.spaces.Box(-9, 9, (2,))
        self.action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place, self.steps = self.np_random.uniform(-3, 3), 0
        return self.seen(), {}

    def step(self, action):
        self.place += 0.4 if action else -0.4
        self.steps += 1
        return self.seen(), -abs(self.place - self.door), False, self.steps == 20, {}

    def seen(self):
        return np.array([self.place, self.np_random.normal()], np.float32)


def build(door=0.0):
    return Corridor(door)


gym.register("Corridor-v0", Corridor)

"""A slow game that never ends. Each process that plays far into it leaves a file of its id."""

import os
import time
from pathlib import Path

import gymnasium as gym
from corridor import Corridor

FAR = 100


class Treadmill(Corridor):
    def step(self, action):
        seen, reward, *_ = super().step(action)
        if self.steps > FAR:
            Path(os.environ["TREADMILL_PRINTS"], str(os.getpid())).touch()
            time.sleep(0.05)
        return seen, reward, False, False, {}


gym.register("Treadmill-v0", Treadmill, max_episode_steps=100_000)

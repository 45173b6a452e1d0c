"""An environment of a user's own, with the fault that the variable FRAGILE_FAULT names."""

import os

import gymnasium as gym
import numpy as np
from corridor import Corridor


class Fragile(Corridor):
    """It works until a test sets the variable, as if its code had been changed since."""

    @property
    def fault(self):
        return os.environ.get("FRAGILE_FAULT")

    def reset(self, *, seed=None, options=None):
        answer = super().reset(seed=seed)
        return answer[0] if self.fault == "old-reset" else answer

    def step(self, action):
        seen, reward, *rest = super().step(action)
        if self.fault == "old-step":
            return seen, reward, False, {}
        fault = self.fault if self.steps == 3 else None
        if fault == "raises":
            raise ZeroDivisionError("the battery is flat")
        seen = {"nan": np.array([0, np.nan]), "shape": np.zeros(3)}.get(fault, seen)
        return seen, np.nan if fault == "nan-reward" else reward, *rest


gym.register("Fragile-v0", Fragile)

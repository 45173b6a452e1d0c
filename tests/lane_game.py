"""A tiny game that is seen as a picture, for each kind of action: point at the lit lane."""

import gymnasium as gym
import numpy as np
from gymnasium import spaces

STEPS, LANES, SIDE = 10, 3, 21
ACTIONS = {
    "discrete": spaces.Discrete(LANES),
    "start": spaces.Discrete(LANES, start=-1),
    "multi": spaces.MultiDiscrete([LANES, 2]),
    "switches": spaces.MultiBinary(2),
    "box": spaces.Box(np.float32([-2, 0]), np.float32([2, 10])),
}


class Lanes(gym.Env):
    """A block lies in one of three lanes, high or low. A mask shuts one lane, and is not drawn."""

    def __init__(self, actions="discrete", masked=False, channels=3):
        self.observation_space = spaces.Box(0, 255, (SIDE, SIDE, channels), np.uint8)
        self.action_space, self._actions, self._masked = ACTIONS[actions], actions, masked

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self._steps = 0
        return self._deal()

    def step(self, action):
        assert self.action_space.contains(action), action
        assert not self._masked or np.ravel(action)[0] != self._shut, "an illegal move"
        gap = np.abs(np.subtract(action, wanted(self._picture, self._actions))).max()
        self._steps += 1
        picture, info = self._deal()
        return picture, max(0.0, 1 - float(gap)), self._steps == STEPS, False, info

    def _deal(self):
        lane, row, self._shut = self.np_random.integers([LANES, 2, LANES])
        self._picture = self.np_random.integers(30, size=self.observation_space.shape, dtype="u1")
        self._picture[2 + 10 * row : 9 + 10 * row, 7 * lane : 7 * lane + 7] = 220
        mask = np.arange(LANES + 2 * (self._actions == "multi")) != self._shut
        return self._picture, {"action_mask": mask} if self._masked else {}


def wanted(picture, actions="discrete"):
    row, lane = divmod(int(picture[5::10, 3::7, 0].argmax()), LANES)
    return {
        "discrete": lane,
        "start": lane - 1,
        "multi": [lane, row],
        "switches": [int(lane == 0), row],
        "box": [2.0 * (lane - 1), 3.0 + 2 * row],
    }[actions]


gym.register("Lanes-v0", Lanes)

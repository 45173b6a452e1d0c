"""What a column of a CSV, or an array of an NPZ, is called when it is no feature."""

import numpy as np

from graybox.spaces.arrays import Array

ACTION = ("action", "actions", "act", "acts")
REWARD = ("reward", "rewards", "rew", "rews")
EPISODE = ("episode", "episodes", "episode_id", "episode_index", "ep")
START = ("episode_start", "episode_starts", "is_first")
END = (
    *("done", "dones", "terminal", "terminals", "terminated", "terminations"),
    *("truncated", "truncations", "timeout", "timeouts"),
)


def episode_begins(columns: dict[str, Array]) -> Array | None:
    """Whether each row is the first of an episode, from whichever of these columns there are."""
    signs = [np.append(True, v[1:] != v[:-1]) for key, v in columns.items() if key in EPISODE]
    signs += [values != 0 for key, values in columns.items() if key in START]
    signs += [np.append(True, values[:-1] != 0) for key, values in columns.items() if key in END]
    return np.any(signs, axis=0) if signs else None

"""These names mark a column of a CSV, or an array of an NPZ, as something other than a feature."""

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
    """Tell for each row whether it begins an episode, or return None if no column says so."""
    flags = [np.append(True, v[1:] != v[:-1]) for key, v in columns.items() if key in EPISODE]
    flags += [values != 0 for key, values in columns.items() if key in START]
    flags += [np.append(True, values[:-1] != 0) for key, values in columns.items() if key in END]
    return np.any(flags, axis=0) if flags else None

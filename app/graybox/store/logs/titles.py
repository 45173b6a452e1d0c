"""The titles by which logs say what a column holds."""

import re
from collections.abc import Sequence

from graybox.spaces.names import key_of

OBSERVATION = ("observations", "observation", "obs", "states", "state")
ACTION = ("action", "actions", "act", "acts")
REWARD = ("reward", "rewards", "rew", "rews")
EPISODE = re.compile(r"(episodes?|eps(?=_)|ep|trajectory|traj)(_(id|idx|index|no|nr|num|number))?")
ENVIRONMENT = re.compile(r"(env|environment|worker)(_(id|idx|index|no|nr|num|number|rank))?")
"""Such a column tells apart the environments that played side by side."""
START = ("episode_start", "episode_starts", "is_first")
END = (
    *("done", "dones", "terminal", "terminals", "terminated", "terminations", "is_terminal"),
    *("truncated", "truncations", "timeout", "timeouts", "is_last", "is_done"),
    *("terminateds", "truncateds"),
)
STEP = ("t", "step", "steps", "timestep", "time_step", "global_step")

_CONTROL = re.compile(r"actions?_.+")


def normalised_name(name: str) -> str:
    """Return a name in lower case and with underscores, so that its spellings compare equal."""
    return "_".join(name.casefold().replace("-", " ").split())


def is_the_observation(title: str) -> bool:
    """Tell whether a title is such as `obs`, and not `obs'` or `obs_`, which mean the next one."""
    return key_of(title) in OBSERVATION and not title.endswith(("'", "_"))


def title_of(path: Sequence[str], *, is_observation: bool) -> str:
    """Name a key of a record. Those of an observation are named as the environment's would be."""
    keys = [f"x{key}" if key.isdigit() else key for key in path[1:]]
    return " ".join(keys if is_observation and keys else path)


def is_control(key: str) -> bool:
    """Tell whether a key is that of one part of an action, as `action_0` is."""
    return bool(_CONTROL.fullmatch(key))

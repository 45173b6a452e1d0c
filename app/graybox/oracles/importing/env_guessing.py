"""Finding the environment of an agent whose user has not named it."""

import re
from contextlib import suppress
from pathlib import Path

import gymnasium as gym
import numpy as np

from graybox.envs.env_packages import ENV_PACKAGES, package_of
from graybox.envs.gym.building import build_gym_env
from graybox.envs.gym.known_names import KNOWN
from graybox.envs.gym.reading_spaces import action_space
from graybox.envs.gym_ids import short_id, unversioned
from graybox.errors import GrayboxError
from graybox.oracles.importing.agent_file import AgentFile
from graybox.oracles.importing.input_matching import arrange
from graybox.oracles.importing.saved_spaces import bounds_of
from graybox.prose import listed
from graybox.user_modules import imported_modules

_BUNDLED = ("gymnasium", "graybox", "ale_py", "shimmy", *ENV_PACKAGES)
_MOST_TRIED = 30


def id_in_name(agent: Path) -> str | None:
    """Find an environment id in the name of the file or its folder, as in `ppo-CartPole-v1.zip`."""
    names = {unversioned(short_id(known)) for known in gym.registry}
    for text in (agent.stem, agent.absolute().parent.name):
        found = (re.search(rf"(?<![a-z]){re.escape(name)}-v\d+", text, re.I) for name in names)
        ids = [match[0] for match in found if match]
        # The ids of other packages are registered only once they are asked for.
        ids += filter(package_of, re.findall(r"(?<![a-zA-Z])(?=([a-zA-Z][\w-]*-v\d+))", text))
        if ids:
            return max(ids, key=len)
    return None


def id_by_spaces(agent: AgentFile) -> str:
    """Return the only id that has the agent's spaces and their bounds, or refuse.

    The environments of the user's modules come first. The well-known ones are tried only once
    each of those is ruled out.
    """
    own = _users_ids()
    verdicts = {one: _has_spaces(one, agent) if len(own) <= _MOST_TRIED else None for one in own}
    if is_stock := all(verdict is False for verdict in verdicts.values()):
        verdicts = {one: _has_spaces(one, agent) for one in _known_ids(agent)}
    fitting = [one for one, verdict in verdicts.items() if verdict]
    if len(fitting) == 1 and (not is_stock or _has_a_bound(agent)):
        return fitting[0]
    hint = f"It fits {listed(fitting)}. " if fitting else ""
    raise GrayboxError(
        f"This agent's file does not say which environment it plays. {hint}"
        "Pass --env ID, with --import MODULE if it is your own."
    )


def _users_ids() -> list[str]:
    if not imported_modules():
        return []
    names = set(map(unversioned, KNOWN))
    stock = [gym.registry[known].entry_point for known in KNOWN if known in gym.registry]
    return [
        entry.id
        for entry in gym.registry.values()
        if _package_of(entry.entry_point) not in _BUNDLED
        # A user may also register a well-known class with other arguments.
        or (entry.entry_point in stock and unversioned(entry.id) not in names)
    ]


def _package_of(entry_point: object) -> str:
    module = entry_point if isinstance(entry_point, str) else getattr(entry_point, "__module__", "")
    return re.split(r"[.:]", module)[0] if entry_point else "gymnasium"


def _known_ids(agent: AgentFile) -> list[str]:
    sizes = agent.observations.shape, agent.action_space.size
    return [one for one, own in KNOWN.items() if sizes == ((len(own.features),), len(own.actions))]


def _has_spaces(env_id: str, agent: AgentFile) -> bool | None:
    """Return None if the environment cannot be built as it is, as when it needs arguments."""
    with suppress(GrayboxError, TypeError):
        built = build_gym_env(env_id, {}, None, ())
        found = arrange(built.observation_space, agent.observations, None)
        takes_its_actions = agent.action_space.matches(action_space(built.action_space, env_id))
        return found is not None and not found.other_bounds and takes_its_actions
    return None


def _has_a_bound(agent: AgentFile) -> bool:
    """A list of unbounded numbers could come from any environment."""
    space = agent.observations
    return isinstance(space, gym.spaces.Box) and bool(np.isfinite(bounds_of(space)).any())

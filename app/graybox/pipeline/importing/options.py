"""The options of an import, and the lookup of the environment that they name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from graybox.envs.gym_ids import successor
from graybox.envs.resolving import resolve_env
from graybox.envs.spec import EnvSpec
from graybox.envs.user_builders import Builder

Tell = Callable[[str], None]


@dataclass(frozen=True)
class ImportOptions:
    """These options are what the user says about a file. They override what the file says."""

    env: str | Builder | None = None
    env_kwargs: dict[str, Any] = field(default_factory=dict)
    statistics: Path | None = None
    frame_stack: int | None = None
    feature_names: Sequence[str] | None = None
    action_names: Sequence[str] | None = None


def resolve_current_env(env: str | Builder, kwargs: dict[str, Any], tell: Tell) -> EnvSpec:
    """Resolve an environment. If its id is retired, use its successor and say so."""
    if newer := isinstance(env, str) and successor(env):
        tell(f"{env} is retired, so this plays {newer}.")
    return resolve_env(newer or env, kwargs)

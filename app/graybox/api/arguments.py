"""Turning what a Python user passes, such as a name or an own agent, into what a verb takes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeAlias, cast
from warnings import warn

import gymnasium

from graybox.envs.resolving import env_for_model, resolve_env
from graybox.envs.spec import EnvSpec
from graybox.envs.user_builders import Builder
from graybox.errors import GrayboxError
from graybox.pipeline.importing.any_file import import_path, needs_import
from graybox.pipeline.importing.options import ImportOptions
from graybox.play.policy import Policy
from graybox.progress import Progress, no_progress
from graybox.settings.fields import plain_value
from graybox.store.entries import Entry
from graybox.store.load_model import load_model
from graybox.store.logs.column_choices import COLUMN_OPTIONS
from graybox.store.profiles import Profile
from graybox.store.rules_file import holds_rules
from graybox.store.storage import Storage
from graybox.terminal import progress_bars, tell

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv


Place = str | PathLike[str]
Env: TypeAlias = "str | Builder | VecEnv | None"
Names = Sequence[str] | None
Titles = str | Sequence[str] | None


@dataclass(frozen=True, eq=False)
class Dataset:
    """A dataset holds the play that `generate` recorded, or that `read_log` read.

    Its files are deleted along with this object, so `save` it to keep it.
    """

    _entry: Entry = field(repr=False)
    _oracle: Policy | None = field(repr=False)
    steps: int
    columns: dict[str, str] = field(default_factory=dict)
    """The role of each column of a log."""


def is_rules(given: Place | Policy) -> bool:
    return not isinstance(given, Policy) and holds_rules(Path(given))


def import_options(
    env: Env, kwargs: dict[str, Any] | None, features: Names, actions: Names
) -> ImportOptions:
    return ImportOptions(
        require_unbuilt(env), plain_kwargs(kwargs), None, None, _names(features), _names(actions)
    )


def take_column_options(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: settings.pop(name) for name in COLUMN_OPTIONS if name in settings}


def progress_of(shown: bool) -> AbstractContextManager[Progress]:
    return progress_bars() if shown else nullcontext(no_progress)


def with_names(policy: Policy, features: Names, actions: Names) -> Policy:
    return policy.with_env(policy.env.with_names(_names(features), _names(actions)))


def require(value: object, kinds: Any, wanted: str) -> None:
    if not isinstance(value, kinds):
        raise GrayboxError(f"{wanted}, and not a {type(value).__name__}.")


def _names(names: Names) -> Names:
    if isinstance(names, str) or not isinstance(names, Iterable | None):
        raise GrayboxError(
            f"Names come as a list, such as ['left', 'right'], and not as {names!r}."
        )
    return None if names is None else list(map(plain_value, names))


def plain_kwargs(kwargs: dict[str, Any] | None) -> dict[str, Any]:
    require(kwargs, Mapping | None, "`env_kwargs` is a dict")
    return {key: _plain(value) for key, value in (kwargs or {}).items()}


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return plain_kwargs(value)
    return list(map(_plain, value)) if isinstance(value, list | tuple) else plain_value(value)


def _is_from_stable_baselines3(value: object) -> bool:
    return any(kind.__module__.startswith("stable_baselines3.") for kind in type(value).__mro__)


def require_unbuilt(env: Env) -> str | Builder | None:
    if _is_from_stable_baselines3(env) and not isinstance(env, gymnasium.Env):
        raise GrayboxError(
            "A VecEnv goes with a Stable-Baselines3 model, such as `PPO.load(FILE)`. For any other "
            "agent, pass an id or a function that builds one environment."
        )
    if isinstance(env, gymnasium.Env):
        raise GrayboxError(
            "Graybox plays many games at once, so it needs an id or a function that builds the "
            "environment, such as `lambda: MyEnv()`, and not one that is built."
        )
    return cast(str | Builder | None, env)


def as_policy(agent: Any, env: Env, kwargs: dict[str, Any] | None, storage: Place | None) -> Policy:
    kwargs = plain_kwargs(kwargs)
    if not isinstance(agent, str | PathLike | Policy):
        return own_policy(agent, env, kwargs)
    env = require_unbuilt(env)
    if isinstance(agent, Policy):
        return agent.with_env(env_for_model(agent.env, env, kwargs))
    with open_entry(agent, Storage(storage), ImportOptions(env, kwargs)) as entry:
        model = load_model(entry)
        # An import has used the environment and its arguments already.
        is_imported = needs_import(Path(agent)) and model.env.can_play
    return model if is_imported else model.with_env(env_for_model(model.env, env, kwargs))


def own_policy(agent: Any, env: "Env | EnvSpec", kwargs: dict[str, Any]) -> Policy:
    if _is_from_stable_baselines3(agent) and hasattr(agent, "predict"):
        from graybox.oracles.live_agent import LiveAgent

        if isinstance(env, gymnasium.Env):
            require_unbuilt(env)
        return LiveAgent(agent, env, kwargs, _warn)

    from graybox.oracles.user_policy import UserPolicy

    if isinstance(env, EnvSpec):
        return UserPolicy(agent, env)
    if (source := require_unbuilt(env)) is None:
        raise GrayboxError("Your own agent needs `env`: an id, or a function that builds it.")
    return UserPolicy(agent, resolve_env(source, kwargs))


@contextmanager
def open_entry(ref: Place | Dataset, store: Storage, options: ImportOptions) -> Iterator[Entry]:
    """Yield a stored entry, or import a foreign file for as long as it is needed."""
    if isinstance(ref, Dataset):
        yield ref._entry
        return
    if not needs_import(Path(ref)):
        yield store.resolve(fspath(ref))
        return
    with TemporaryDirectory(prefix="graybox-") as folder:
        yield import_path(Profile("", Path(folder)), Path(ref), options, None, _warn)


def _warn(message: str) -> None:
    if message.startswith("Warning: "):
        warn(message.removeprefix("Warning: "), stacklevel=2)


def say(message: str) -> None:
    (_warn if message.startswith("Warning: ") else tell)(message)

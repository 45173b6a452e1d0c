"""Finding the environment that a user names by an id, or by a function that builds it."""

from functools import partial
from typing import Any

import msgspec

from graybox.envs.atari.spec import AtariSpec
from graybox.envs.gym.building import GymEnv, build_gym_env
from graybox.envs.gym.spec import GymSpec
from graybox.envs.gym.stock_check import is_stock
from graybox.envs.gym_ids import find_registration, is_atari, registration
from graybox.envs.record import WrapperRecord
from graybox.envs.spec import EnvSpec
from graybox.envs.user_builders import Builder, named_builder, remember_builder
from graybox.errors import GrayboxError
from graybox.user_modules import imported_modules

_BUNDLED = ("gymnasium.", "graybox.", "ale_py.")


def resolve_env(
    env: str | Builder,
    kwargs: dict[str, Any] | None = None,
    wrappers: tuple[WrapperRecord, ...] = (),
) -> EnvSpec:
    """Return the spec for an id or a function that builds it, with its default play rules."""
    kwargs = _storable(kwargs or {})
    if isinstance(env, str):
        if function := named_builder(env):
            return resolve_env(function, kwargs, wrappers)
        entry = registration(env)
        if is_atari(entry) and not wrappers and kwargs.get("obs_type", "rgb") == "rgb":
            return AtariSpec.with_default_rules(entry.id, kwargs)
        is_custom = not str(entry.entry_point).startswith(_BUNDLED)
        modules = imported_modules() or (_module_of(entry.entry_point),)
        return GymSpec.from_env(entry.id, kwargs, None, modules if is_custom else (), wrappers)
    if not callable(env):
        raise GrayboxError(
            f"An environment is an id or a function that builds it, and not a {type(env).__name__}."
        )
    builder = remember_builder(env)
    built = build_gym_env("", kwargs, builder, ())
    # An id can be opened again anywhere, so it is preferred if it describes the environment fully.
    if (changed := _arguments_of_id(built)) is not None and built.spec:
        return resolve_env(built.spec.id, changed, wrappers)
    name = built.unwrapped.spec.id if built.unwrapped.spec else type(built.unwrapped).__name__
    return GymSpec.from_env(name, kwargs, builder, (), wrappers)


def env_for_model(
    own: EnvSpec, other: str | Builder | None, kwargs: dict[str, Any] | None = None
) -> EnvSpec:
    """Return another environment for a model of `own`, or its own with other arguments.

    An id gets the model's wrappers. Another function builds the whole environment by itself.
    """
    if other or kwargs:
        own.check_movable()
    named = find_registration(other) if isinstance(other, str) else None
    if other is None or (named and named.id == own.id) or own.is_built_by(other):
        if not kwargs:
            return own
        return own.adopt(resolve_env(own.source(), own.kwargs | kwargs, own.wrappers))
    return own.adopt(resolve_env(other, kwargs, own.wrappers if named else ()))


def _arguments_of_id(built: GymEnv) -> dict[str, Any] | None:
    """Return the arguments with which the environment's id builds the very same, if any do."""
    entry = built.spec
    if entry is None or entry.additional_wrappers or not _is_registered(entry):
        return None
    stock = registration(entry.id)
    changed = {key: value for key, value in entry.kwargs.items() if value != stock.kwargs.get(key)}
    if entry.max_episode_steps != stock.max_episode_steps:
        changed["max_episode_steps"] = entry.max_episode_steps
    return changed if is_stock(built, partial(build_gym_env, entry.id, changed, None, ())) else None


def _storable(kwargs: dict[str, Any]) -> dict[str, Any]:
    try:
        stored: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(kwargs))
    except TypeError as error:
        raise GrayboxError(
            f"An environment's arguments are stored as JSON: {error}. "
            "Build it in a function of your own that takes no such argument."
        ) from error
    stored.pop("render_mode", None)
    return stored


def _is_registered(entry: Any) -> bool:
    known = find_registration(entry.id)
    plain = all(isinstance(value, str | int | float | None) for value in entry.kwargs.values())
    return plain and known is not None and known.entry_point == entry.entry_point


def _module_of(entry_point: object) -> str:
    return entry_point.partition(":")[0] if isinstance(entry_point, str) else entry_point.__module__

"""Finding the environment that a user names by an id, or by a function that builds it."""

from typing import Any

import msgspec

from graybox.envs.atari.spec import AtariSpec
from graybox.envs.gym.building import build_gym_env
from graybox.envs.gym.spec import GymSpec
from graybox.envs.gym_ids import find_registration, is_atari, registration
from graybox.envs.spec import EnvSpec
from graybox.envs.user_builders import Builder, remember_builder
from graybox.errors import GrayboxError
from graybox.user_modules import imported_modules


def resolve_env(env: str | Builder, kwargs: dict[str, Any] | None = None) -> EnvSpec:
    """Return the spec for an id or a function that builds it, with its default play rules."""
    kwargs = _storable(kwargs or {})
    if isinstance(env, str):
        entry = registration(env)
        if is_atari(entry):
            return AtariSpec.with_default_rules(entry.id, kwargs)
        is_custom = not str(entry.entry_point).startswith(("gymnasium.", "graybox."))
        modules = imported_modules() or (_module_of(entry.entry_point),)
        return GymSpec.from_env(entry.id, kwargs, modules=modules if is_custom else ())
    builder = remember_builder(env)
    built = build_gym_env("", kwargs, builder, ())
    # An id can be opened again anywhere, so it is preferred if it describes the environment fully.
    if (entry := built.spec) and not entry.additional_wrappers and _is_registered(entry):  # type: ignore[assignment]
        default_kwargs = registration(entry.id).kwargs
        changed = {
            key: value
            for key, value in entry.kwargs.items()
            if key != "render_mode" and value != default_kwargs.get(key)
        }
        if entry.max_episode_steps != registration(entry.id).max_episode_steps:
            changed["max_episode_steps"] = entry.max_episode_steps
        return resolve_env(entry.id, changed)
    name = built.spec.id if built.spec else type(built.unwrapped).__name__
    return GymSpec.from_env(name, kwargs, builder)


def env_for_model(
    own: EnvSpec, other: str | Builder | None, kwargs: dict[str, Any] | None = None
) -> EnvSpec:
    """Return another environment for a model of `own`, or its own with other arguments."""
    if other or kwargs:
        own.check_movable()
    named = find_registration(other) if isinstance(other, str) else None
    if other is None or (named and named.id == own.id):
        if not kwargs:
            return own
        other, kwargs = own.source(), own.kwargs | kwargs
    return own.adopt(resolve_env(other, kwargs))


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

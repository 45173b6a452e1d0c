"""From what a user names to the environment that is stored, and from that to an engine."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from graybox.envs.atari.engine import AtariEngine, atari_spec
from graybox.envs.atari.game_facts import facts_of
from graybox.envs.engine import Engine
from graybox.envs.gym.engine import GymEngine, build_gym_env, spaces_of
from graybox.envs.gym.known_names import names_of
from graybox.envs.gym_ids import find_registration, is_atari, registration
from graybox.envs.images.drawn_digits import MNIST
from graybox.envs.spec import EnvSpec, Feature, PlayRules
from graybox.envs.user_builders import Builder, find_builder, remember_builder
from graybox.errors import GrayboxError
from graybox.user_modules import imported_modules


def make_engine(env: EnvSpec, *, draws: bool = False) -> Engine:
    if env.images:
        raise GrayboxError(
            "This model sorts images, and has no game to play. Evaluate it, or distil its dataset."
        )
    return AtariEngine(env) if env.is_atari else GymEngine(env, draws=draws)


def resolve_env(env: str | Builder, kwargs: dict[str, Any] | None = None) -> EnvSpec:
    """The environment behind an id or a function that builds it, with its default play rules."""
    kwargs = _storable(kwargs or {})
    if isinstance(env, str):
        entry = registration(env)
        if is_atari(entry):
            return atari_spec(entry.id, kwargs)
        own = not str(entry.entry_point).startswith(("gymnasium.", "graybox."))
        modules = imported_modules() or (_home_of(entry.entry_point),)
        bare = EnvSpec(entry.id, PlayRules(), (), kwargs=kwargs, modules=modules if own else ())
        return _described(bare)
    bare = EnvSpec("", PlayRules(), (), kwargs=kwargs, builder=remember_builder(env))
    built = build_gym_env(bare)
    # An id can be opened again anywhere, so it is kept where it says everything.
    if (entry := built.spec) and not entry.additional_wrappers and _is_registered(entry):  # type: ignore[assignment]
        own_kwargs = registration(entry.id).kwargs
        changed = {
            key: value
            for key, value in entry.kwargs.items()
            if key != "render_mode" and value != own_kwargs.get(key)
        }
        if entry.max_episode_steps != registration(entry.id).max_episode_steps:
            changed["max_episode_steps"] = entry.max_episode_steps
        return resolve_env(entry.id, changed)
    return _described(
        replace(bare, id=built.spec.id if built.spec else type(built.unwrapped).__name__)
    )


def moved_to(
    own: EnvSpec, other: str | Builder | None, kwargs: dict[str, Any] | None = None
) -> EnvSpec:
    """Another environment for a model of `own`, or its own with other arguments."""
    if own.images and (other or kwargs):
        raise GrayboxError("This model sorts images, and plays no game. Leave the environment out.")
    named = find_registration(other) if isinstance(other, str) else None
    if other is None or (named and named.id == own.id):
        if not kwargs:
            return own
        if own.id is None:
            raise GrayboxError("Logged play has no environment to take arguments. Pass --env ID.")
        other = find_builder(own.builder) if own.builder else own.id
        kwargs = own.kwargs | kwargs
    env = resolve_env(other, kwargs)
    if own.is_atari or env.is_atari:
        if own.is_atari != env.is_atari or title_of(own) != title_of(env):
            raise GrayboxError(
                f"This model plays {own.id}, and {env.id} is another game. "
                "Leave the environment out, or choose a model that was made for it."
            )
        return env
    if describe_spaces(env) != describe_spaces(own):
        raise GrayboxError(
            f"{env.id} has {describe_spaces(env)}, but this model has {describe_spaces(own)}. "
            "Leave the environment out, or choose a model that was made for it."
        )
    return replace(env, features=own.features, actions=own.actions)


def describe_spaces(env: EnvSpec) -> str:
    seen = "pixels" if env.is_atari else f"{len(env.features)} numbers a step"
    return f"{seen} and {len(env.actions)} {'continuous ' * env.is_continuous}actions"


def with_names(
    env: EnvSpec, features: Sequence[str] | None, actions: Sequence[str] | None
) -> EnvSpec:
    """A feature's name may end in its unit, as in `speed (m/s)`."""
    if features is not None:
        if env.has_pixels:
            raise GrayboxError(
                "These are pixels, which have no names. Leave the feature names out."
            )
        names = _checked(features, len(env.features), "feature")
        env = replace(env, features=tuple(map(parse_feature, names)))
    if actions is not None:
        if env.is_atari:
            raise GrayboxError("An Atari game names its own actions. Leave the action names out.")
        env = replace(env, actions=_checked(actions, len(env.actions), "action"))
    return env


def parse_feature(text: str) -> Feature:
    name, bracket, unit = text.removesuffix(")").rpartition(" (")
    return Feature(name, unit) if bracket and text.endswith(")") else Feature(text)


def title_of(env: EnvSpec) -> str:
    if env.images:
        return "MNIST" if env.images.dataset == MNIST else "Labelled images"
    if env.id is None:
        return "Logged play"
    if env.is_atari:
        return facts_of(env.id).title
    known = names_of(env.id)
    return known.title if known else env.id


def _described(bare: EnvSpec) -> EnvSpec:
    built = build_gym_env(bare)
    count, choices, bounds = spaces_of(built, bare.id or "")
    features = tuple(Feature(f"x{number}") for number in range(count))
    actions = tuple(f"{'control' if bounds else 'Action'} {number}" for number in range(choices))
    if known := names_of(bare.id):
        features = known.features if len(known.features) == count else features
        actions = known.actions if len(known.actions) == choices else actions
    env = replace(bare, actions=actions, bounds=bounds, features=features)
    declared = (getattr(built.unwrapped, key, None) for key in ("feature_names", "action_names"))
    return with_names(env, *declared)


def _checked(names: Sequence[str], count: int, what: str) -> tuple[str, ...]:
    plain = tuple(" ".join(str(name).split()) for name in names)
    if isinstance(names, str) or len(plain) != count:
        raise GrayboxError(f"There are {count} {what}s. Give a list of {count} {what} names.")
    if len(set(plain)) < count or not all(plain):
        raise GrayboxError(f"Each {what} needs a name of its own, not {', '.join(plain)}.")
    return plain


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


def _home_of(entry_point: object) -> str:
    return entry_point.partition(":")[0] if isinstance(entry_point, str) else entry_point.__module__

"""Putting two models into one game, and finding the named features that describe its states."""

from collections.abc import Sequence
from typing import Any

from graybox.envs.record import WrapperRecord
from graybox.envs.resolving import env_for_model
from graybox.envs.spec import EnvSpec
from graybox.envs.user_builders import Builder
from graybox.errors import GrayboxError
from graybox.objects.learning.learn_finder import NoObjectsError
from graybox.play.policy import Policy
from graybox.prose import listed
from graybox.trees.tree import Tree
from graybox.views.found_objects import object_view
from graybox.views.named_views import has_objects
from graybox.views.view import View

_ONE_ENVIRONMENT = "Compare two models of one environment."


def shared_env(
    a: Policy, b: Policy, other: str | Builder | None = None, kwargs: dict[str, Any] | None = None
) -> tuple[EnvSpec, list[str]]:
    """Return the environment in which both can play, and notes on what that assumes."""
    envs = [env_for_model(model.env, other, kwargs) for model in (a, b)]
    playable = [env for env in envs if env.can_play]
    if not playable:
        raise GrayboxError(f"`compare` plays games, and A {envs[0].why_no_play}")
    first, second = (env if env.can_play else env.adopt(playable[0]) for env in envs)
    _check_alike(first, second)
    if (first.identity, first.record().rules) != (second.identity, second.record().rules):
        return first, [
            f"B was made for {_spell(second, first)}, and both play A's {_spell(first, second)}. "
            "Swap the two to play B's."
        ]
    # A tree's names are those that its reader knows, and a mask keeps both to legal moves.
    ranks = [(first.masked, isinstance(a, Tree)), (second.masked, isinstance(b, Tree))]
    return second if ranks[1] > ranks[0] else first, []


def _check_alike(first: EnvSpec, second: EnvSpec) -> None:
    if first.title != second.title:
        raise GrayboxError(f"A plays {first.id}, and B plays {second.id}. {_ONE_ENVIRONMENT}")
    if _wrappers(first) != _wrappers(second):
        a, b = (listed([own.name for own in _wrappers(env)]) or "none" for env in (first, second))
        raise GrayboxError(
            f"A and B play {first.id} behind wrappers that differ in name or in options, so a step "
            f"means another thing to each. A has {a}, and B has {b}. {_ONE_ENVIRONMENT}"
        )
    if not (first.is_same_game(second) and first.action_space.matches(second.action_space)):
        a, b = (
            f"{env.observation_space.describe()} and gives {env.action_space.describe_one()}"
            for env in (first, second)
        )
        raise GrayboxError(f"A sees {a}, but B sees {b}. {_ONE_ENVIRONMENT}")


def _wrappers(env: EnvSpec) -> list[WrapperRecord]:
    return [wrapper for wrapper in env.wrappers if not wrapper.name.endswith(".TimeLimit")]


def _spell(env: EnvSpec, other: EnvSpec) -> str:
    """Name an environment, with what sets it apart from the other."""
    parts = [f"{key}={value}" for key, value in env.kwargs.items()]
    parts += ["its own time limit"] * (env.wrappers != other.wrappers)
    parts += ["its own rules of play"] * (env.record().rules != other.record().rules)
    return f"{env.id} with {listed(parts)}" if parts else str(env.id)


def named_views(models: Sequence[Policy], env: EnvSpec) -> tuple[tuple[View, ...], str | None]:
    """Return the views that give named features of what the models see, or why there are none."""
    own = (model.view.in_own_units(env) for model in models)
    views = tuple(dict.fromkeys(view for view in own if view.features(env)))
    if views:
        return views, None
    if not has_objects(env):
        return (), f"{env.title} shows only a picture, which has no named features to ask about."
    try:
        return (object_view(env),), None
    except NoObjectsError as error:
        return (), error.finding

"""Turning a fit request into a fitter's complete settings for one dataset."""

from collections.abc import Callable
from typing import Any

from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.fitters.fit_request import FitRequest
from graybox.fitters.registry import AnyFitter, fitters
from graybox.fitters.shared_settings import FitterSettings
from graybox.prose import listed
from graybox.settings.domain_defaults import Domain
from graybox.settings.fields import describe_fields
from graybox.settings.shape import check_unshaped
from graybox.settings.view_names import OBJECTS
from graybox.views.named_views import check_view_choice, has_objects, seen_domain, seen_kind

_PUBLISHED = {"merge": False, "weigh": False}
_FORCED: dict[str, dict[str, Any]] = {
    "paper": _PUBLISHED,
    "thesis": _PUBLISHED,
    "features": {"view": None, "merge": False},
    "pictures": {"merge": False},
    "images": {"view": None, "merge": False, "weigh": False},
}
"""The values that a preset or a kind of dataset forces, whatever the user typed."""
_RESTRICTED: dict[str, tuple[tuple[Domain, ...], str]] = {
    "refine": (
        ("features", "atari", "pictures"),
        "--refine tunes a tree by play, and these are labelled images. Leave it out.",
    ),
    "min_return": (
        ("features", "atari", "pictures"),
        "Labelled images have no returns. Leave --min-return out.",
    ),
    "teacher": (
        ("images",),
        "--teacher is for labelled images: a recording has its own scores. Leave it out.",
    ),
}
"""The settings that suit only some kinds of dataset: those kinds, and the error for the rest."""
_KINDS = {
    "features": "named features",
    "pixels": "pixels",
    "discrete": "a choice among actions",
    "multi-discrete": "several choices at once",
    "continuous": "continuous actions",
}


def resolve_settings(request: FitRequest, env: EnvSpec, steps: int | None = None) -> FitterSettings:
    """Fill in every default, and refuse settings that do not suit the dataset.

    `steps` is the length of the dataset.
    """
    fitter, typed, domain = request.fitter, request.applicable, env.domain
    check_view_choice(env, *map(typed.get, ("view", "threshold", "threshold_level")))
    _check_spaces(fitter, env, typed.get("view"))
    for name in request.changed():
        if name in _RESTRICTED and domain not in _RESTRICTED[name][0]:
            raise GrayboxError(_RESTRICTED[name][1])

    # These defaults follow the game and not the view, because they say how much play is affordable.
    situations = fitter.settings_type(**typed).situations(domain)
    fields = describe_fields(fitter.settings_type)
    values = {field.name: field.default_in(situations) for field in fields} | typed
    for situation in situations:
        values |= _FORCED.get(situation, {})

    if depth := typed.get("depth"):
        values["max_leaves"] = min(typed.get("max_leaves", 1 << depth), 1 << depth)
    seen = seen_domain(env, values["view"])
    settings: FitterSettings = fitter.complete(fitter.settings_type(**values), typed, seen, steps)
    _check_settings(fitter, settings, env)
    return settings


def can_learn(fitter: AnyFitter, env: EnvSpec, view: str | None = None) -> bool:
    return not _unaccepted_kinds(fitter, env, view)


def _unaccepted_kinds(fitter: AnyFitter, env: EnvSpec, view: str | None) -> list[str]:
    kinds = (seen_kind(env, view), env.action_space.kind)
    return [kind for kind in kinds if kind not in fitter.accepts]


def _check_spaces(fitter: AnyFitter, env: EnvSpec, view: str | None) -> None:
    if not (kinds := _unaccepted_kinds(fitter, env, view)):
        return
    source, hint = "this dataset has", "Use"
    if can_learn(fitter, env, OBJECTS):
        hint = f"{'Choose' if view else 'Add'} --view objects, or use"
    elif can_learn(fitter, env):
        source, hint = f"the view {view} gives", "Leave --view out, or use"
    raise GrayboxError(
        f"A tree of type {fitter.name} cannot learn {_KINDS[kinds[0]]}, which {source}. "
        f"{hint} {_alternatives(env, view, lambda other: True)}."
    )


def _check_settings(fitter: AnyFitter, settings: FitterSettings, env: EnvSpec) -> None:
    if settings.preset not in ("default", *fitter.presets):
        owners = [other.name for other in fitters().values() if settings.preset in other.presets]
        raise GrayboxError(
            f"The {settings.preset} preset is for {listed(owners)}, and not for {fitter.name}. "
            "Choose one of those, or leave --preset out."
        )
    if seen_domain(env, settings.view) != "features":
        check_unshaped(settings, has_objects=has_objects(env))
    if settings.require and settings.mode != "hard":
        raise GrayboxError(
            f"A rule is proved for the hard path, and this tree plays in mode {settings.mode}. "
            "Add --mode hard, or leave --require out."
        )
    if settings.refine and settings.view == OBJECTS:
        raise GrayboxError(
            "On Atari, --refine tunes weight maps, and a tree on objects has none. Leave it out, "
            "or let `gray explain ORACLE --view objects` search by the tree's own score."
        )
    if settings.refine and fitter.has_dense_leaves and env.plays_in_batches:
        tunable = _alternatives(env, settings.view, lambda other: not other.has_dense_leaves)
        raise GrayboxError(
            "On named features, --refine tunes trees with constant leaves. "
            f"Use {tunable}, or leave it out."
        )
    if settings.max_leaves > fitter.most_leaves:
        larger = _alternatives(
            env, settings.view, lambda other: other.most_leaves >= settings.max_leaves
        )
        raise GrayboxError(
            f"A tree of type {fitter.name} has at most {fitter.most_leaves} leaves. "
            f"Lower --depth or --max-leaves, or use {larger}."
        )


def _alternatives(env: EnvSpec, view: str | None, is_suited: Callable[[AnyFitter], bool]) -> str:
    """Name the fitters that can learn `env` through `view` and pass `is_suited`, for an error."""
    able = (other for other in fitters().values() if can_learn(other, env, view))
    return listed([other.name for other in able if is_suited(other)], "or")

"""The views that users choose by name, and the view that a model gets when they do not."""

from msgspec import structs

from graybox.envs.atari.game_facts import facts_of
from graybox.envs.atari.probing.player import find_player
from graybox.envs.atari.probing.score_bar import playfield_of
from graybox.envs.atari.screen_size import SCREEN
from graybox.envs.atari.spec import AtariSpec
from graybox.envs.images.spec import ImageSetSpec
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.settings.domain_defaults import Domain
from graybox.settings.view_names import OBJECTS, ThresholdName
from graybox.spaces.observations import FeatureSpace
from graybox.views.feature_view import FeatureView
from graybox.views.follow_player import Follow
from graybox.views.found_objects import object_view
from graybox.views.object_view import ObjectView
from graybox.views.pixel_steps import (
    Changes,
    Crop,
    Gray,
    History,
    Motion,
    PixelStep,
    Resize,
    Shapes,
    Stack,
    Threshold,
)
from graybox.views.plane_views import ImageView, PixelView
from graybox.views.view import View

_SHRINK = 4  # A whole factor keeps every cell of a map on the same screen pixels.


def named_view(
    name: str, env_id: str, threshold: ThresholdName | None = None, level: int | None = None
) -> PixelView:
    """Return one of the views that the settings offer by name, fitted to a game.

    The thesis's views are binary unless told otherwise, and so is any view that is given a level. A
    view that would follow the player stands still where none is found.
    """
    game = facts_of(env_id)
    top, bottom = playfield_of(env_id)
    crop, shrink = Crop(top, bottom), Resize((bottom - top) // _SHRINK, SCREEN.width // _SHRINK)
    kind = threshold or ("binary" if name.startswith("thesis") or level is not None else "none")
    thresholds = (
        () if kind == "none" else (Threshold(game.threshold if level is None else level, kind),)
    )
    gray: tuple[PixelStep, ...] = (crop, Gray(), shrink, *thresholds)
    colour: tuple[PixelStep, ...] = (crop, shrink, *thresholds)
    views: dict[str, tuple[PixelStep, ...]] = {
        "gray": gray,
        "gray-motion": (*gray, Motion()),
        "gray-changes": (*gray, Changes()),
        "gray-history": (*gray, History(3)),
        "colour": colour,
        "colour-motion": (*colour, Motion()),
        "colour-history": (*colour, History(3)),
        "shapes-motion": (crop, Shapes(), shrink, *thresholds, Motion()),
        "thesis": (Gray(), Resize(52, 40), *thresholds),
        "thesis-oracle": (Gray(), Resize(105, 80), *thresholds),
        "nature": (Gray(), Resize(84, 84), *thresholds, History(3)),
    }
    track = find_player(env_id) if name.endswith("-follow") else None
    follow = [Follow(*structs.astuple(track))] if track else []
    return PixelView((*views[name.removesuffix("-follow")], *follow))


def wrapper_view(side: int, frames: int) -> PixelView:
    """Return the view that Stable-Baselines3's `AtariWrapper` and `VecFrameStack` give."""
    return PixelView((Gray(), Resize(side, side), Stack(frames)))


def has_named_views(env: EnvSpec) -> bool:
    return isinstance(env, AtariSpec)


def seen_kind(env: EnvSpec, name: str | None) -> str:
    """Return the kind of observation space that a fitter meets behind the view of this name."""
    sees_objects = name == OBJECTS and has_named_views(env)
    return FeatureSpace.kind if sees_objects else env.observation_space.kind


def seen_domain(env: EnvSpec, name: str | None) -> Domain:
    """Return the domain whose recipes suit what a fitter meets behind the view of this name."""
    return "features" if name == OBJECTS else env.domain


def chosen_view(
    env: EnvSpec, name: str | None, threshold: ThresholdName | None = None, level: int | None = None
) -> View:
    """Return the view that a verb's settings ask for. Without a name, it is the plain one."""
    check_view_choice(env, name, threshold, level)
    if name == OBJECTS:
        return object_view(env)
    return named_view(name, env.id or "", threshold, level) if name else plain_view(env)


def check_view_choice(env: EnvSpec, name: str | None, *thresholding: object) -> None:
    has_threshold = any(choice is not None for choice in thresholding)
    if name == OBJECTS and not has_named_views(env):
        raise GrayboxError(
            f"Objects are found on the screen of an Atari game, and {env.id or 'this dataset'} "
            "is none. Leave --view out."
        )
    if name == OBJECTS and has_threshold:
        raise GrayboxError("Objects are found by their colours. Leave --threshold out.")
    if not has_named_views(env) and (name is not None or has_threshold):
        raise GrayboxError(
            f"Views are of Atari screens, and {env.id or 'this dataset'} has none. "
            "Leave --view and --threshold out."
        )


def plain_view(env: EnvSpec) -> View:
    """Return the view that shows each frame whole and unchanged."""
    if isinstance(env, AtariSpec):
        return PixelView(())
    if isinstance(env, ImageSetSpec):
        return ImageView(*env.test_image_size)
    return FeatureView(env.observation_space.shape[0])


def cheapest_view(env: EnvSpec) -> View:
    """Return a view for a policy that never looks."""
    return PixelView((Crop(0, 1),)) if isinstance(env, AtariSpec) else plain_view(env)


StoredView = PixelView | FeatureView | ImageView | ObjectView
"""A file may hold any of these views."""

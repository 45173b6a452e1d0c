"""The views that users choose by name, and the view that a model gets when they do not."""

from math import ceil

from msgspec import structs

from graybox.envs.atari.game_facts import facts_of
from graybox.envs.atari.probing.player import find_player
from graybox.envs.atari.probing.score_bar import playfield_of
from graybox.envs.atari.screen_size import SCREEN
from graybox.envs.atari.spec import AtariSpec
from graybox.envs.images.spec import ImageSetSpec
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.prose import listed
from graybox.settings.domain_defaults import Domain
from graybox.settings.view_names import OBJECTS, ThresholdName
from graybox.spaces.observations import FeatureSpace, ImageSpace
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
    Pool,
    Resize,
    Shapes,
    Stack,
    Threshold,
)
from graybox.views.plane_views import ImageView, PixelView
from graybox.views.view import View

_SHRINK = 4  # A whole factor keeps every cell of a map on the same screen pixels.
_MOST_CELLS = 32
"""A view of any other picture has at most this many cells down and across."""
_NATURE_CELLS = 84
_MIDDLE_GRAY = 127


_Steps = tuple[PixelStep, ...]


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
    small: _Steps = (shrink, *thresholds)
    views = _usual_views((crop, Gray(), *small), (crop, *small), (crop, Shapes(), *small)) | {
        "thesis": (Gray(), Resize(52, 40), *thresholds),
        "thesis-oracle": (Gray(), Resize(105, 80), *thresholds),
        "nature": (Gray(), Resize(84, 84), *thresholds, History(3)),
    }
    track = find_player(env_id) if name.endswith("-follow") else None
    follow = [Follow(*structs.astuple(track))] if track else []
    return PixelView((*views[name.removesuffix("-follow")], *follow))


def _usual_views(gray: _Steps, colour: _Steps, shapes: _Steps) -> dict[str, _Steps]:
    return {
        "gray": gray,
        "gray-motion": (*gray, Motion()),
        "gray-changes": (*gray, Changes()),
        "gray-history": (*gray, History(3)),
        "colour": colour,
        "colour-motion": (*colour, Motion()),
        "colour-history": (*colour, History(3)),
        "shapes-motion": (*shapes, Motion()),
    }


def picture_views(
    picture: ImageSpace, threshold: ThresholdName | None = None, level: int | None = None
) -> dict[str, _Steps]:
    """Return the steps of each named view of a picture that is no Atari screen.

    Channels that are neither gray nor RGB, such as stacked frames, have no brightness to go by.
    """

    def shrink(cells: int) -> Pool:
        factor = ceil(max(picture.height, picture.width) / cells)
        return Pool(ceil(picture.height / factor), ceil(picture.width / factor))

    kind = threshold or ("none" if level is None else "binary")
    levelled = (
        () if kind == "none" else (Threshold(_MIDDLE_GRAY if level is None else level, kind),)
    )
    small = (shrink(_MOST_CELLS), *levelled)
    if picture.channels not in (1, 3):
        return {"colour": small}
    nature: _Steps = (Gray(), shrink(_NATURE_CELLS), *levelled, History(3))
    return _usual_views((Gray(), *small), small, (Shapes(), *small)) | {"nature": nature}


def offered_view(env: EnvSpec, wanted: str) -> str:
    """Return the name of this view of a picture, or of the plain one if the picture lacks it."""
    picture = picture_of(env)
    assert picture
    return wanted if wanted in picture_views(picture) else "colour"


def stacked_view(env: EnvSpec, frames: int = 1) -> PixelView:
    """Return what a Stable-Baselines3 agent sees of a picture, behind `VecFrameStack(frames)`."""
    picture = picture_of(env)
    assert picture
    return PixelView.of(picture, Stack(frames)) if frames > 1 else PixelView.of(picture)


def wrapper_view(side: int, frames: int) -> PixelView:
    """Return the view that Stable-Baselines3's `AtariWrapper` and `VecFrameStack` give."""
    return PixelView((Gray(), Resize(side, side), Stack(frames)))


def picture_of(env: EnvSpec) -> ImageSpace | None:
    """Return the space of an environment that is observed as a picture, and is no Atari game."""
    space = env.observation_space
    return space if env.domain == "pictures" and isinstance(space, ImageSpace) else None


def has_objects(env: EnvSpec) -> bool:
    return isinstance(env, AtariSpec)


def has_named_views(env: EnvSpec) -> bool:
    return has_objects(env) or picture_of(env) is not None


def seen_kind(env: EnvSpec, name: str | None) -> str:
    """Return the kind of observation space that a fitter meets behind the view of this name."""
    sees_objects = name == OBJECTS and has_objects(env)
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
    if name and (picture := picture_of(env)):
        return PixelView.of(picture, *picture_views(picture, threshold, level)[name])
    return named_view(name, env.id or "", threshold, level) if name else plain_view(env)


def check_view_choice(env: EnvSpec, name: str | None, *thresholding: object) -> None:
    has_threshold = any(choice is not None for choice in thresholding)
    if name == OBJECTS and not has_objects(env):
        raise GrayboxError(
            f"Objects are found on the screen of an Atari game, and {env.id or 'this dataset'} "
            "is none. Leave --view out."
        )
    if name == OBJECTS and has_threshold:
        raise GrayboxError("Objects are found by their colours. Leave --threshold out.")
    if not has_named_views(env) and (name is not None or has_threshold):
        raise GrayboxError(
            "Views are of Atari screens and other games' pictures, and "
            f"{env.id or 'this dataset'} has none. Leave --view and --threshold out."
        )
    if name and (picture := picture_of(env)) and name not in (offered := picture_views(picture)):
        reason = (
            "is made for Atari screens"
            if name.startswith("thesis") or name.endswith("-follow")
            else f"needs a gray or an RGB picture, and this one has {picture.channels} channels"
        )
        raise GrayboxError(
            f"The view {name} {reason}. On {env.id}, pass --view {listed(list(offered), 'or')}."
        )


def plain_view(env: EnvSpec) -> View:
    """Return the view that shows each frame whole and unchanged."""
    if isinstance(env, AtariSpec):
        return PixelView(())
    if picture := picture_of(env):
        return PixelView.of(picture)
    if isinstance(env, ImageSetSpec):
        return ImageView(*env.test_image_size)
    return FeatureView(env.observation_space.shape[0])


def cheapest_view(env: EnvSpec) -> View:
    """Return a view for a policy that never looks."""
    if picture := picture_of(env):
        return PixelView.of(picture, Crop(0, 1))
    return PixelView((Crop(0, 1),)) if isinstance(env, AtariSpec) else plain_view(env)


StoredView = PixelView | FeatureView | ImageView | ObjectView
"""A file may hold any of these views."""

"""Learning a finder from a survey."""

import zlib
from dataclasses import dataclass
from math import prod
from statistics import fmean

import cv2
import numpy as np
from msgspec import structs

from graybox.errors import GrayboxError
from graybox.objects.colours import blend
from graybox.objects.finder import MAX_COLOURS, Finder, Kind
from graybox.objects.learning.doubts import doubts_about_player, doubts_on_screens
from graybox.objects.learning.gauges import with_gauges
from graybox.objects.learning.kinds import describe_kind, object_groups
from graybox.objects.learning.naming import names_by_looks
from graybox.objects.learning.player import SURE_OBEDIENCE, Direction, Player, find_player
from graybox.objects.learning.scene import MIN_TELLING_AREA, Scene, learn_scene
from graybox.objects.learning.sightings import (
    Group,
    Sighting,
    group_sightings,
    sight_sprites,
    taken_apart,
)
from graybox.objects.learning.survey import Survey, Trial
from graybox.objects.locating import Locator
from graybox.spaces.arrays import Array

_BACKDROP_AREA = 0.03
_CROSSED, _LONGEST_WALK = 0.015, 32
_MAZE_BLOCKED, _MAZE_HEMMED_IN, _CORRIDOR = 0.6, 0.9, 21
_MANY_COLOURS = 6
_OPEN_LINE, _NEAR_WALL = 0.5, 4
_SOLID_GAIN = 0.6
_MIN_FOUND, _MIN_IMPOSTORS, _CHECKED_TRIALS = 0.25, 3, 80


class NoObjectsError(GrayboxError):
    """A game shows no player, or nothing besides it."""

    def __init__(self, finding: str, remedy: str) -> None:
        super().__init__(finding, remedy)
        self.finding, self._remedy = finding, remedy

    def __str__(self) -> str:
        return f"{self.finding} {self._remedy}"


@dataclass(frozen=True)
class Learned:
    finder: Finder
    directions: dict[str, Direction]
    """The direction on the screen in which each push, such as LEFT, moves the player."""
    doubts: tuple[str, ...]
    """Sentences for the user about what may be wrong or missing."""


def learn_finder(survey: Survey, title: str) -> Learned:
    def nothing_found(cause: str) -> NoObjectsError:
        return NoObjectsError(
            f"Graybox found no objects to ask about in {title}: {cause}.",
            "A tree on its pixels needs none, such as one with --view colour-motion.",
        )

    if not survey.trials:
        raise nothing_found("its joystick has no two opposite directions to find the player by")
    scene = learn_scene(survey.screens)
    sightings = list(sight_sprites(survey, scene))
    cast = _player_and_others(survey, sightings)
    if cast and (emptier := _without_player(scene, cast[0], survey.playfield[0])):
        scene, sightings = emptier, list(sight_sprites(survey, emptier))
        cast = _player_and_others(survey, sightings)
    if cast is None:
        raise nothing_found("no sprite follows the joystick")
    player, groups = cast
    others = object_groups(survey, sightings, groups, player)
    finder = _finder_of(survey, scene, player, others)
    found = [group for n, group in enumerate(others, 1) if _is_found(finder, n, group, survey)]
    if not found:
        raise nothing_found("random play shows nothing but the player")
    if found != others:
        finder = _finder_of(survey, scene, player, found)
    finder = with_gauges(finder, groups, survey)
    pairs = [(trial.halfway, trial.first) for trial in _some_trials(survey)]
    doubts = (*doubts_about_player(player, survey.playfield), *doubts_on_screens(finder, pairs))
    return Learned(finder, player.directions, doubts)


def _player_and_others(
    survey: Survey, sightings: list[Sighting]
) -> tuple[Player, list[Group]] | None:
    """A player that holds something while it is steered shows only once the two are parted."""
    plain = find_player(survey, group_sightings(sightings))
    if plain and plain[0].obedience >= SURE_OBEDIENCE:
        return plain
    return find_player(survey, group_sightings(taken_apart(survey, sightings))) or plain


def _is_found(finder: Finder, kind: int, group: Group, survey: Survey) -> bool:
    """Tell whether the locator finds a kind where it was sighted. Another kind may claim it."""
    locator = Locator(finder)
    sample = group.sightings[:: max(1, len(group.sightings) // 20)]
    screens = [getattr(survey.trials[sighting.trial], sighting.when) for sighting in sample]
    return fmean(bool(locator.locate_in_codes(codes)[kind]) for codes in screens) >= _MIN_FOUND


def _finder_of(survey: Survey, scene: Scene, player: Player, others: list[Group]) -> Finder:
    chosen, top = [player.group, *others], survey.playfield[0]
    empty = _without_objects(scene, chosen, top)
    colours, areas = np.unique(empty, return_counts=True)
    behind = scene.ground | set(colours[areas >= _BACKDROP_AREA * empty.size].tolist())
    reserved = behind | {colour for group in chosen for colour in group.colours}
    kinds = tuple(
        structs.replace(describe_kind(group, player, survey.playfield, behind, reserved), name=name)
        for group, name in zip(chosen, names_by_looks(chosen), strict=True)
    )
    walls = _wall_colours(empty, player, top)
    is_maze = _is_maze(np.isin(empty, walls), player, top)
    # The next maze has other colours, and its pills would be taken for that kind.
    kinds = kinds if is_maze else _with_any_colour(kinds, chosen, survey, behind)
    kinds = tuple(_bouncing_at_walls(kind, empty, top, player) for kind in kinds)
    finder = Finder(
        survey.playfield,
        zlib.compress(empty.astype("<u2").tobytes()),
        kinds,
        player.moves_along(0),
        player.moves_along(1),
        walls,
        is_maze,
    )
    return _without_impostors(_with_best_player(finder, survey), others, survey)


def _bouncing_at_walls(kind: Kind, scene: Array, top: int, player: Player) -> Kind:
    """A survey seldom catches a ball at the wall, so a wall just beyond is where it turns."""
    if kind.bounces is None:
        return kind
    axis, first = (1, top) if player.moves_along(1) else (0, 0)
    is_ground = scene == np.bincount(scene.ravel()).argmax()
    (places,) = np.nonzero(is_ground.mean(axis=axis) > _OPEN_LINE)
    half = kind.size[axis] // 2
    walls = (
        (first + int(places[0]) + half, first + int(places[-1]) + 1 - half)
        if len(places)
        else kind.bounces
    )
    low, high = (
        wall if abs(wall - seen) <= _NEAR_WALL else seen
        for wall, seen in zip(walls, kind.bounces, strict=True)
    )
    return structs.replace(kind, bounces=(low, high)) if low < high else kind


def _without_impostors(finder: Finder, others: list[Group], survey: Survey) -> Finder:
    """Keep a kind out of the rows of a display that is taken for it, above or below its own."""
    locator, kinds = Locator(finder), list(finder.kinds)
    found = [locator.locate_in_codes(trial.first) for trial in _some_trials(survey)]
    for number, group in enumerate(others, 1):
        spans = [(top, top + height) for boxes in found for _, top, _, height in boxes[number]]
        highest, lowest = group.boxes[:, 1].min(), group.ends[:, 1].max()
        above = [end for _, end in spans if end <= highest]
        below = [top for top, _ in spans if top >= lowest]
        first, end = kinds[number].rows
        first = max(above) if len(above) >= _MIN_IMPOSTORS else first
        end = min(below) if len(below) >= _MIN_IMPOSTORS else end
        kinds[number] = structs.replace(kinds[number], rows=(first, end))
    return structs.replace(finder, kinds=tuple(kinds))


def _some_trials(survey: Survey) -> list[Trial]:
    return survey.trials[:: max(1, len(survey.trials) // _CHECKED_TRIALS)]


def _with_any_colour(
    kinds: tuple[Kind, ...], groups: list[Group], survey: Survey, behind: set[int]
) -> tuple[Kind, ...]:
    """Give the colours that the survey never met to the kind that has shown most colours.

    Two are enough for a figure, but any speck would pass for a dot.
    """
    counts = [len({sighting.colours[0] for sighting in group.sightings}) for group in groups]
    if (most := max(counts[1:], default=0)) < 2:
        return kinds
    chosen = kinds[counts.index(most, 1)]
    if most < _MANY_COLOURS and prod(chosen.size) < MIN_TELLING_AREA:
        return kinds
    met = {colour for screen in survey.screens for colour in np.unique(screen).tolist()}
    others = tuple(sorted(met | {blend(one, other) for one in met for other in behind}))
    if len(others) > MAX_COLOURS:
        return kinds
    return tuple(structs.replace(k, other_colours=others) if k is chosen else k for k in kinds)


def _without_objects(scene: Scene, groups: list[Group], top: int) -> Array:
    """Clear the scene only where objects were seen, so that icons of lives stay part of it."""
    return np.where(_visited(scene, groups, top), scene.cleared, scene.usual)


def _without_player(scene: Scene, player: Player, top: int) -> Scene | None:
    """A player with little room sinks into the scene, and is then found only in part."""
    return scene.without_trace(player.group.colours, _visited(scene, [player.group], top))


def _visited(scene: Scene, groups: list[Group], top: int) -> Array:
    visited = np.zeros(scene.usual.shape, bool)
    for left, first, width, height in {s.box for group in groups for s in group.sightings}:
        visited[first - top : first - top + height, left : left + width] = True
    return visited


def _wall_colours(scene: Array, player: Player, top: int) -> tuple[int, ...]:
    """Return the scene's colours that the player's middle next to never passes over."""
    walks = [
        [np.add(box[:2], np.divide(box[2:], 2)) for box in (*boxes["halfway"], *boxes["first"])]
        for boxes in player.group.by_trial.values()
        if len(boxes["halfway"]) == len(boxes["first"]) == 1
    ]
    points: Array = np.array(walks).reshape(-1, 2, 2)
    starts, ends = points[:, 0], points[:, 1]
    x, y = np.linspace(starts, ends, _LONGEST_WALK).astype(int).T
    under = scene[y - top, x][np.abs(ends - starts).sum(axis=1) <= _LONGEST_WALK]
    return tuple(
        colour
        for colour in np.unique(scene).tolist()
        if (under == colour).any(axis=1).sum() < _CROSSED * len(under)
    )


def _is_maze(is_wall: Array, player: Player, top: int) -> bool:
    """Tell whether the player keeps to corridors, with walls between most of its places."""
    if not (player.moves_along(0) and player.moves_along(1)):
        return False
    places = np.unique(player.group.middles, axis=0) - (0, top)
    shuffled = np.random.default_rng(0).permutation(places)
    x, y = np.linspace(places, shuffled, 200).astype(int).T
    is_near_wall = cv2.dilate(is_wall.view(np.uint8), np.ones((_CORRIDOR, _CORRIDOR), np.uint8))
    is_blocked = is_wall[y, x].any(axis=1).mean() >= _MAZE_BLOCKED
    return bool(is_blocked and is_near_wall[y[:, 0], x[:, 0]].mean() >= _MAZE_HEMMED_IN)


def _with_best_player(finder: Finder, survey: Survey) -> Finder:
    """Drop thin lines of the player's colours, if it is then more often found exactly once."""
    player, *others = finder.kinds

    def share_found(candidate: Finder) -> float:
        locator, ignored = Locator(candidate), range(1, len(finder.kinds))
        found = [locator.locate_in_codes(screen, ignored)[0] for screen in survey.screens]
        return fmean(len(boxes) == 1 for boxes in found)

    solid = structs.replace(finder, kinds=(structs.replace(player, is_solid=True), *others))
    return solid if share_found(solid) > share_found(finder) + _SOLID_GAIN else finder

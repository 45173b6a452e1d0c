"""Turning groups of sightings into kinds of object."""

from collections.abc import Callable
from statistics import fmean

import numpy as np

from graybox.objects.colours import blend
from graybox.objects.finder import MAX_KINDS, Kind, Span
from graybox.objects.learning.places import is_shadow, keeps_to_lanes, without_displays
from graybox.objects.learning.player import Player
from graybox.objects.learning.scene import MIN_TELLING_AREA
from graybox.objects.learning.sightings import Group, Sighting, are_alike_in_size, linked_sets
from graybox.objects.learning.survey import Survey
from graybox.objects.locating import SCREEN_WIDTH
from graybox.spaces.arrays import Array

_MIN_PRESENCE = 0.02
_MIN_MOVING, _MIN_TRAVEL = 0.1, 40
_MIN_STILL_PLACES, _MIN_STILL_SAMENESS = 3, 0.8
_SHARED_SHAPES, _SHARED_LIGHT, _MIN_TRIALS_IN_LIGHT = 0.3, 0.2, 30
_MIN_STILL_PRESENCE = 0.1
"""What stands still and is seldom there is the debris of an explosion."""
_SMEAR = 3
"""The brighter of two screens makes a moving sprite about this many pixels larger."""
_SHRINKS, _GROWS, _PLAYER_GROWS = 0.5, 1.7, 2.3
_MARGIN = 3
_NARROW = 12
"""A kind whose middle keeps within this many pixels along an axis is only looked for there."""


def object_groups(
    survey: Survey, sightings: list[Sighting], groups: list[Group], player: Player
) -> list[Group]:
    """Return a group for each kind other than the player, with the most often seen first."""
    others = [
        group
        for group in groups
        if group.size != (1, 1)
        and (_shifts(group) or _is_still_object(group) or group.piece_size)
        and not _is_part_of(group, player.group, survey.playfield)
    ]
    others = without_displays(others, player.group)
    alike = [group for group in _merge(others, _take_same_shapes) if _is_object(group)]
    merged = _merge(alike, _differ_by_light)
    merged.sort(key=lambda group: (-len(group.by_trial), -len(group.sightings)))
    kept: list[Group] = []
    for group in merged:
        is_piece = any(_is_part_of(group, whole, survey.playfield) for whole in kept)
        presence = _MIN_PRESENCE if _shifts(group) else _MIN_STILL_PRESENCE
        if len(group.by_trial) >= presence * len(survey.trials) and not is_piece:
            kept.append(group)
    grouped = {sighting for group in (player.group, *kept) for sighting in group.sightings}
    strays = [sighting for sighting in sightings if sighting not in grouped]
    return [_with_rare_colours(group, strays, player) for group in kept[: MAX_KINDS - 1]]


def _merge(groups: list[Group], are_one: Callable[[Group, Group], bool]) -> list[Group]:
    return [
        Group([sighting for group in linked for sighting in group.sightings])
        for linked in linked_sets(groups, are_one)
    ]


def _with_rare_colours(group: Group, strays: list[Sighting], player: Player) -> Group:
    """Add the sightings that have one of a group's shapes, in a colour too rare for a group."""

    def belongs(stray: Sighting) -> bool:
        _, mask = stray.shape
        is_telling = len(mask) >= MIN_TELLING_AREA and not all(mask)
        is_like_player = not set(stray.colours).isdisjoint(player.group.colours)
        return is_telling and stray.shape in group.shapes and not is_like_player

    return Group([*group.sightings, *filter(belongs, strays)])


def describe_kind(
    group: Group, player: Player, playfield: Span, behind: set[int], reserved: set[int]
) -> Kind:
    """Describe a group, as yet without a name.

    A moving sprite blends with the colours `behind` it. No blend may be a `reserved` colour.
    """
    is_player, is_still = group is player.group, not _shifts(group)
    blends = {blend(own, other) for own in group.colours for other in behind} - reserved
    colours = (*group.colours, *sorted(blends - set(group.colours)))
    least, most = group.boxes[:, 2:].min(axis=0), group.boxes[:, 2:].max(axis=0)
    if not is_still or is_player:
        # Two of a kind may touch, and a dark sprite loses the part of it that has just moved.
        least, most = least * _SHRINKS, most * (_PLAYER_GROWS if is_player else _GROWS) + _SMEAR
    elif piece := group.piece_size:
        least = np.array(piece)
    widths, heights = (
        (int(low), int(np.ceil(high))) for low, high in zip(least, most, strict=True)
    )
    spans = [
        whole
        if (player.moves_along(axis) if is_player else group.travel(axis) > _NARROW)
        else _extent(group, axis, whole)
        for axis, whole in enumerate([(0, SCREEN_WIDTH), player.rows if is_player else playfield])
    ]
    if not (is_player or is_still) and keeps_to_lanes(group):
        spans[1] = _extent(group, 1, playfield)
    bounces = None if is_player else _walls(group, player)
    size, (columns, rows) = _uncut_size(group, playfield), spans
    is_still &= not (is_player or _blinks(group))
    return Kind("?", colours, columns, rows, widths, heights, size, is_still, bounces=bounces)


def _uncut_size(group: Group, playfield: Span) -> Span:
    top, bottom = playfield
    whole = [s for s in group.sightings if top < s.box[1] and s.box[1] + s.box[3] < bottom]
    return Group(whole).size if whole else group.size


def _is_object(group: Group) -> bool:
    """Digits can seem to shift as they change, but they never get far."""
    return not _shifts(group) or max(group.travel(0), group.travel(1)) >= _MIN_TRAVEL


def _shifts(group: Group) -> bool:
    shifts = group.shifts
    return len(shifts) > 0 and bool(shifts.any(axis=1).mean() >= _MIN_MOVING)


def _blinks(group: Group) -> bool:
    """Tell whether one of them comes into sight in most trials. It must be remembered meanwhile."""
    trials = group.by_trial.values()
    return fmean(not set(boxes["first"]) <= set(boxes["halfway"]) for boxes in trials) > 0.5


def _is_still_object(group: Group) -> bool:
    """Tell whether it is one shape in several places at once, as pills are and digits are not."""
    ((_, commonest),) = group.shapes.most_common(1)
    # The console may draw such things in turns, so all of a trial's screens count.
    crowd = max(len(set().union(*boxes.values())) for boxes in group.by_trial.values())
    return commonest >= _MIN_STILL_SAMENESS * len(group.sightings) and crowd >= _MIN_STILL_PLACES


def _is_part_of(group: Group, whole: Group, playfield: Span) -> bool:
    """Tell whether a group is only another one while it is cut off, changed or broken up."""
    if not set(group.colours) <= set(whole.colours):
        return False
    first, end = group.boxes[:, :2], group.ends
    is_at_edge = (first <= (8, playfield[0])) | (end >= (SCREEN_WIDTH - 8, playfield[1]))
    if is_at_edge.any(axis=1).mean() > 0.8 and not _is_still_object(group):
        return True
    is_rare = len(group.sightings) < 0.1 * len(whole.sightings)
    if is_rare and are_alike_in_size(group.size, whole.size):
        return True
    # What mostly shows while the other is gone has taken its place, as an explosion does.
    together = [whole.by_trial.get(s.trial, {}).get(s.when) for s in group.sightings]
    is_instead = sum(map(bool, together)) < 0.2 * len(together)
    return is_instead and not _shifts(group) and len(group.sightings) < 0.3 * len(whole.sightings)


def _differ_by_light(one: Group, other: Group) -> bool:
    """What moves only by day and what moves only by night are one kind."""
    shared = sum(
        min(count / len(one.sightings), other.lights[light] / len(other.sightings))
        for light, count in one.lights.items()
    )
    is_common = min(len(one.by_trial), len(other.by_trial)) >= _MIN_TRIALS_IN_LIGHT
    return is_common and shared < _SHARED_LIGHT and _shifts(one) and _shifts(other)


def _take_same_shapes(one: Group, other: Group) -> bool:
    if _shifts(one) != _shifts(other):
        return False
    shared = [
        sum(count for shape, count in own.shapes.items() if shape in theirs.shapes)
        / len(own.sightings)
        for own, theirs in ((one, other), (other, one))
    ]
    return min(shared) >= _SHARED_SHAPES and not is_shadow(one, other)


def _extent(group: Group, axis: int, whole: Span) -> Span:
    first = np.percentile(group.boxes[:, axis], 2)
    end = np.percentile(group.ends[:, axis], 98)
    return max(int(first) - _MARGIN, whole[0]), min(int(end) + _MARGIN, whole[1])


def _walls(group: Group, player: Player) -> Span | None:
    """A ball keeps its size and flies at a slant. It turns at the ends of its travels."""
    if player.moves_along(0) == player.moves_along(1) or not _shifts(group):
        return None
    moving: Array = group.shifts[group.shifts.any(axis=1)]
    is_rigid = (group.boxes[:, 2:] == group.size).all(axis=1).mean() > 0.7
    if not is_rigid or moving.all(axis=1).mean() < 0.5:
        return None
    places = group.middles[:, int(player.moves_along(1))]
    low, high = int(places.min()), int(np.ceil(places.max()))
    return (low, high) if low < high else None

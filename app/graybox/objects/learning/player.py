"""Finding the player, which is the sprite that the joystick moves most surely."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod

import numpy as np

from graybox.objects.finder import Span
from graybox.objects.learning.sightings import Group, Sighting, shift_between
from graybox.objects.learning.survey import Survey
from graybox.objects.locating import Box

_MIN_OBEDIENCE = 0.08
SURE_OBEDIENCE = 0.2
_AGAINST_THE_STICK = 0.5
"""What moves against the joystick counts less, because that is how scenery scrolls."""
_SECOND_AXIS = 0.2
_CARRIED, _ARMS_LENGTH = 0.3, 3
_TWIN_SCREENS, _TWIN_GAP = 0.5, 8

Direction = tuple[int, int]
_Responses = dict[tuple[str, str], tuple[float, Direction]]


@dataclass(frozen=True)
class Player:
    group: Group
    directions: dict[str, Direction]
    """The direction on the screen in which each push, such as LEFT, moves the player."""
    obedience: float
    """The share of trials in which it followed the joystick, summed over the joystick's axes."""
    rival_obedience: float
    """The same for the likeliest other sprite."""
    is_against_stick: bool
    """Whether it only ever went against the joystick, as scenery does."""
    rows: Span
    """The rows in which to look for it, which leave out those of a sprite with the same looks."""

    def moves_along(self, axis: int) -> bool:
        return any(direction[axis] for direction in self.directions.values())


def find_player(survey: Survey, groups: list[Group]) -> tuple[Player, list[Group]] | None:
    """Return the player, and all the other groups."""
    responses = {group: _responses(survey, group) for group in groups}
    totals = {group: sum(share for share, _ in responses[group].values()) for group in groups}
    if not groups or max(totals.values()) < _MIN_OBEDIENCE:
        return None
    surest = max(groups, key=totals.__getitem__)
    best = next((group for group in groups if _carries(group, surest)), surest)
    strongest = max(share for share, _ in responses[best].values())
    followed = {
        pushes: way
        for pushes, (share, way) in responses[best].items()
        if share >= _SECOND_AXIS * strongest
    }
    directions: dict[str, Direction] = {}
    for (first, second), (x, y) in followed.items():
        # No game swaps left and right. A player only seems to, when the camera swings ahead of it.
        across = abs(x) if first == "LEFT" else x
        directions |= {first: (-across, -y), second: (across, y)}
    own, twin, rows = _without_twin(best, survey.playfield)
    rival = max((totals[group] for group in groups if group not in (best, surest)), default=0)
    is_against = all(_is_against(pushes, way) for pushes, way in followed.items())
    player = Player(own, directions, totals[surest], rival, is_against, rows)
    return player, [group for group in groups if group is not best] + [Group(twin)] * bool(twin)


def _steered(group: Group) -> Iterator[tuple[int, Box, Box]]:
    """Yield each trial in which the two pushes left one of a group in two places, with those."""
    for number, boxes in group.by_trial.items():
        first, second = set(boxes["first"]), set(boxes["second"])
        if len(first - second) == len(second - first) == 1:
            yield number, (first - second).pop(), (second - first).pop()


def _responses(survey: Survey, group: Group) -> _Responses:
    """For each pair of pushes, say how surely the second moves the group, and which way."""
    signs = {trial.pushes: np.zeros(2) for trial in survey.trials}
    for number, first, second in _steered(group):
        signs[survey.trials[number].pushes] += np.sign(shift_between(first, second))
    responses = {}
    for pushes, total in signs.items():
        axis = int(np.abs(total).argmax())
        sign = int(np.sign(total[axis]))
        share = abs(total[axis]) / sum(trial.pushes == pushes for trial in survey.trials)
        direction = (0, sign) if axis else (sign, 0)
        weight = _AGAINST_THE_STICK if _is_against(pushes, direction) else 1
        responses[pushes] = (share * weight, direction)
    return responses


def _is_against(pushes: tuple[str, str], direction: Direction) -> bool:
    return direction["UP" in pushes] < 0


def _carries(group: Group, load: Group) -> bool:
    """Tell whether the joystick often moves a sprite only because a larger one holds it."""
    if prod(group.size) <= 2 * prod(load.size):
        return False
    holders = {number: (first, second) for number, first, second in _steered(group)}
    is_held = [
        number in holders
        and _touch(holders[number][0], first)
        and shift_between(*holders[number]) == shift_between(first, second) != (0, 0)
        for number, first, second in _steered(load)
    ]
    return sum(is_held) >= _CARRIED * len(is_held)


def _touch(one: Box, other: Box) -> bool:
    return all(
        max(one[axis], other[axis]) - min(one[axis] + one[2 + axis], other[axis] + other[2 + axis])
        <= _ARMS_LENGTH
        for axis in (0, 1)
    )


def _without_twin(group: Group, playfield: Span) -> tuple[Group, list[Sighting], Span]:
    """Split off a sprite of the player's looks that keeps to rows where nothing is steered.

    Return the player, the sightings of that twin if there is one, and the rows that it leaves.
    """
    steered = np.array([box for _, *boxes in _steered(group) for box in boxes])
    top, bottom = np.percentile(steered[:, 1], 2), np.percentile(steered[:, 1::2].sum(axis=1), 98)
    tops, ends = group.boxes[:, 1], group.ends[:, 1]
    for is_above, is_twin in ((True, ends < top - _TWIN_GAP), (False, tops > bottom + _TWIN_GAP)):
        twin = [sighting for sighting, is_it in zip(group.sightings, is_twin, strict=True) if is_it]
        own = Group([s for s, is_it in zip(group.sightings, is_twin, strict=True) if not is_it])
        beside = {sighting.trial for sighting in twin} & own.by_trial.keys()
        if len(beside) >= _TWIN_SCREENS * len(group.by_trial):
            if is_above:
                return own, twin, (int(np.percentile(ends[is_twin], 98)), playfield[1])
            return own, twin, (playfield[0], int(np.percentile(tops[is_twin], 2)))
    return group, [], playfield

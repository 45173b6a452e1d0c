"""Telling which group of sprites is the player: the one that the joystick moves most surely."""

from dataclasses import dataclass

import numpy as np

from graybox.objects.learning.sightings import Group, shift_between
from graybox.objects.learning.survey import Survey

_MIN_OBEDIENCE = 0.08
_AGAINST_THE_STICK = 0.5
"""What moves against the joystick counts less, because that is how scenery scrolls."""
_SECOND_AXIS = 0.2

Direction = tuple[int, int]


@dataclass(frozen=True)
class Player:
    group: Group
    directions: dict[str, Direction]
    """The direction on the screen in which each push, such as LEFT, moves the player."""

    def moves_along(self, axis: int) -> bool:
        return any(direction[axis] for direction in self.directions.values())


def find_player(survey: Survey, groups: list[Group]) -> Player | None:
    responses = [_responses(survey, group) for group in groups]
    totals = [sum(obedience for obedience, _ in response.values()) for response in responses]
    if not groups or max(totals) < _MIN_OBEDIENCE:
        return None
    best = int(np.argmax(totals))
    strongest = max(obedience for obedience, _ in responses[best].values())
    directions: dict[str, Direction] = {}
    for (first, second), (obedience, (x, y)) in responses[best].items():
        if obedience >= _SECOND_AXIS * strongest:
            directions |= {first: (-x, -y), second: (x, y)}
    return Player(groups[best], directions)


def _responses(survey: Survey, group: Group) -> dict[tuple[str, str], tuple[float, Direction]]:
    """For each pair of pushes, say how surely the second moves the group, and which way."""
    signs = {trial.pushes: np.zeros(2) for trial in survey.trials}
    for number, boxes in group.by_trial.items():
        first, second = set(boxes["first"]), set(boxes["second"])
        if len(first - second) == len(second - first) == 1:
            shift = shift_between(*(first - second), *(second - first))
            signs[survey.trials[number].pushes] += np.sign(shift)
    responses = {}
    for pushes, total in signs.items():
        axis = int(np.abs(total).argmax())
        sign = int(np.sign(total[axis]))
        share = abs(total[axis]) / sum(trial.pushes == pushes for trial in survey.trials)
        is_against = sign < 0 and axis == ("UP" in pushes)
        direction = (0, sign) if axis else (sign, 0)
        responses[pushes] = (share * (_AGAINST_THE_STICK if is_against else 1), direction)
    return responses

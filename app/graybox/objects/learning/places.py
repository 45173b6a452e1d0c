"""Judging groups by where they are seen, which tells objects from displays and from shadows."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from graybox.objects.learning.sightings import Group

_PANEL = 54
"""A display, such as a radar or a row of marks, keeps within this many pixels along each axis."""
_IN_REACH, _IN_LANE = 0.2, 0.95
_SAME_COLUMN, _MIN_SHADOWED = 2, 0.9


def without_displays(groups: Sequence[Group], player: Group) -> list[Group]:
    """Drop each group that keeps to a small part of the screen where nothing else ever goes."""
    visitors = [player, *filter(_roams, groups)]
    first = np.min([np.percentile(v.boxes[:, :2], 2, axis=0) for v in visitors], axis=0)
    end = np.max([np.percentile(v.ends, 98, axis=0) for v in visitors], axis=0)
    return [
        group
        for group in groups
        if ((group.ends > first) & (group.boxes[:, :2] < end)).all(axis=1).mean() >= _IN_REACH
    ]


def is_shadow(one: Group, other: Group) -> bool:
    """Tell whether two lone things travel across the screen with one straight above the other."""
    gaps = [
        abs(own[0][0] - theirs[0][0])
        for trial in one.by_trial.keys() & other.by_trial.keys()
        if len(own := one.by_trial[trial]["first"]) == 1
        and len(theirs := other.by_trial[trial]["first"]) == 1
    ]
    if len(gaps) < max(len(one.by_trial), len(other.by_trial)) / 2 or one.travel(0) <= _PANEL:
        return False
    return bool(np.less_equal(gaps, _SAME_COLUMN).mean() >= _MIN_SHADOWED)


def keeps_to_lanes(group: Group) -> bool:
    """Tell whether a group is all but always in the same rows, each of which is mostly taken."""
    taken = Counter(top for top, _ in {(s.box[1], s.trial) for s in group.sightings})
    lanes = [top for top, trials in taken.items() if trials > len(group.by_trial) / 2]
    return bool(np.isin(group.boxes[:, 1], lanes).mean() >= _IN_LANE)


def _roams(group: Group) -> bool:
    return max(group.travel(0), group.travel(1)) > _PANEL

"""Finding gauges: bars whose width says how much oxygen, fuel or time is left."""

import zlib
from collections.abc import Iterator

import numpy as np
from msgspec import structs

from graybox.objects.colours import colour_name
from graybox.objects.finder import MAX_KINDS, Finder, Kind
from graybox.objects.learning.naming import numbered
from graybox.objects.learning.sightings import Group
from graybox.objects.learning.survey import Survey
from graybox.objects.locating import scene_of
from graybox.spaces.arrays import Array

_MIN_LEVELS = 8
"""A bar with fewer widths than this may be a row of marks, or a wall that loses bricks."""
_MIN_TIDY = 0.95


def with_gauges(finder: Finder, groups: list[Group], survey: Survey) -> Finder:
    """Add a kind for each gauge, and empty it in the scene, so that all of its bar is found."""
    scene, kinds, top = scene_of(finder).copy(), list(finder.kinds), finder.playfield[0]
    for kind, empty in dict.fromkeys(_gauges(groups, survey)):
        if len(kinds) < MAX_KINDS:
            scene[kind.rows[0] - top : kind.rows[1] - top, slice(*kind.columns)] = empty
            kinds.append(kind)
    names = numbered(kind.name for kind in kinds)
    named = (structs.replace(kind, name=name) for kind, name in zip(kinds, names, strict=True))
    return structs.replace(finder, kinds=tuple(named), scene=zlib.compress(scene.tobytes()))


def _gauges(groups: list[Group], survey: Survey) -> Iterator[tuple[Kind, int]]:
    """Yield each bar that fills from the left, with the colour that it leaves as it empties."""
    for group in filter(_is_part_of_a_bar, groups):
        _, top, _, height = group.sightings[0].box
        row = top + height // 2 - survey.playfield[0]
        lines = np.stack([screen[row] for screen in survey.screens])
        left, right = _changing_columns(lines, int(np.median(group.middles[:, 0])))
        if right - left < _MIN_LEVELS:
            continue
        full = int(np.bincount(lines[:, left : left + _MIN_LEVELS].ravel()).argmax())
        left += int((lines[:, left:] == full).any(axis=0).argmax())
        # Random play may never use up the first part of the bar.
        while left > 0 and (lines[:, left - 1] == full).all():
            left -= 1
        is_full = lines[:, left:right] == full
        widths = is_full.sum(axis=1)
        is_tidy = (is_full == (np.arange(right - left) < widths[:, None])).all(axis=1)
        if is_tidy.mean() >= _MIN_TIDY and len(set(widths)) >= _MIN_LEVELS:
            region, sizes = ((left, right), (top, top + height)), ((1, right - left), (height,) * 2)
            usual = int(np.median(widths[widths > 0])), height
            kind = Kind(f"{colour_name(full)} gauge", (full,), *region, *sizes, usual, True)
            yield kind, int(np.bincount(lines[:, left:right][~is_full]).argmax())


def _is_part_of_a_bar(group: Group) -> bool:
    """Tell whether its sightings are plain blocks in the same rows, which differ in width."""
    _, tops, widths, heights = group.boxes.T
    is_plain = all(all(mask) for _, mask in group.shapes)
    return is_plain and np.ptp(tops) == np.ptp(heights) == 0 and np.ptp(widths) > 0


def _changing_columns(lines: Array, column: int) -> tuple[int, int]:
    """Return the unbroken run of columns around one, in which the screens differ."""
    steady = [-1, *np.flatnonzero((lines == lines[0]).all(axis=0)).tolist(), lines.shape[1]]
    return max(c for c in steady if c <= column) + 1, min(c for c in steady if c >= column)

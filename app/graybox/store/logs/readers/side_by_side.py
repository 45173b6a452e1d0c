"""Telling whether arrays have an axis for environments that played side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from graybox.spaces.arrays import Array
from graybox.store.logs.column_choices import ColumnChoices
from graybox.store.logs.table import are_whole

_SMOOTHER = 0.7
_CORNER = 200


@dataclass(frozen=True)
class Grid:
    """A grid is the leading axes that all of a log's arrays share."""

    steps: int
    environments: int = 1
    time_axis: int | None = None
    """The axis of the steps, or None if there is no other."""
    remarks: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.steps} actions" + f" in each of {self.environments} environments" * (
            self.time_axis is not None
        )

    @property
    def rows(self) -> int:
        return self.steps * self.environments

    def rows_of(self, array: Array, *, may_run_over: bool) -> Array | None:
        """Return an array as (rows, numbers), one environment after another, if it fits.

        An array that `may_run_over` may end with the observation after the last action.
        """
        if self.time_axis is None:
            array = array[None]
        elif array.ndim < 2:
            return None
        elif self.time_axis == 0:
            array = array.swapaxes(0, 1)
        lengths = (self.steps, self.steps + may_run_over)
        if not (self.rows and array.size) or len(array) != self.environments:
            return None
        if array.shape[1] not in lengths:
            return None
        return array[:, : self.steps].reshape(self.rows, prod(array.shape[2:]))


def grid_of(
    actions: Array, observations: Sequence[Array], flags: Sequence[Array], choices: ColumnChoices
) -> Grid:
    """`flags` are the arrays that have one number a step, such as the rewards."""
    single = Grid(len(actions))
    if any(len(own) == len(actions) + 1 for own in observations):
        remark = "There is one observation more than actions, so the last one is left out."
        single = Grid(len(actions), remarks=(remark,))
    if actions.ndim < 2 or actions.shape[1] == 1 or not all(o.ndim > 1 for o in observations):
        return single
    first, second = actions.shape[:2]
    shapes = ((first, second), (first + 1, second), (first, second + 1))
    if not all(own.shape[:2] in shapes for own in observations):
        return single
    if flags:
        is_grid = any(own.shape[:2] == (first, second) for own in flags)
    else:
        # Without rewards, (steps, 4) actions may as well be four controls for a matrix of 4 rows.
        has_room = any(own.ndim > 2 for own in observations) and not choices.continuous
        is_grid = has_room and (actions.ndim > 2 or are_whole(actions))
        if has_room and not is_grid:
            remark = (
                f"Warning: The actions are read as {second} controls of one environment. If "
                f"{second} environments played side by side, add rewards of shape {first, second}."
            )
            return Grid(first, remarks=(remark,))
    if not is_grid:
        return single
    axis = _time_axis(actions, observations)
    steps, environments = (second, first) if axis else (first, second)
    axes = "(environments, steps, ...)" if axis else "(steps, environments, ...)"
    remark = f"The arrays are read as {axes}: {environments:,} side by side, of {steps:,} steps."
    if not flags and actions.ndim == 2:
        remark += f" To read {second} controls instead, use {choices.option('continuous')}."
    return Grid(steps, environments, axis, (remark,))


def _time_axis(actions: Array, observations: Sequence[Array]) -> int:
    """A state is much like the one before it. Where that does not show, time is the longer axis."""
    for own in observations:
        if own.shape[:2] != actions.shape[:2]:
            return int(own.shape[1] != actions.shape[1])
    for own in observations:
        if own.dtype.kind in "iuf" and len(own) > 1:
            corner = np.nan_to_num(own[:_CORNER, :_CORNER].astype(np.float32), posinf=0, neginf=0)
            down, across = (np.median(abs(np.diff(corner, axis=axis))) for axis in (0, 1))
            if min(down, across) < _SMOOTHER * max(down, across):
                return int(across < down)
    return int(actions.shape[1] > actions.shape[0])

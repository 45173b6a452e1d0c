"""What the search knows of a game's features and actions, all of it from the view and the play."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graybox.spaces.arrays import Array
from graybox.views.object_view import ObjectView

_ALONG = (
    ("x", "x speed", "last move x", "dx", "path x"),
    ("y", "y speed", "last move y", "dy", "path y"),
)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    view: ObjectView
    states: Array
    """Observations from the oracle's play and from poor play, as (states, features)."""
    importance: Array
    """How much each feature tells of the oracle's actions. The values add up to 1."""
    actions: tuple[int, ...]
    """The actions that differ in what they do."""

    @cached_property
    def meanings(self) -> list[tuple[int, str]]:
        return self.view.meanings

    @cached_property
    def track_axis(self) -> int | None:
        return self.view.measurer.track_axis

    @property
    def axes(self) -> tuple[int, ...]:
        """The axes along which the player moves: 0 is x and 1 is y."""
        return (0, 1) if self.track_axis is None else (self.track_axis,)

    @property
    def kinds(self) -> range:
        """The kinds other than the player."""
        return range(1, len(self.view.finder.kinds))

    @property
    def fire_choices(self) -> list[int]:
        return sorted({self.view.moves[action][2] for action in self.actions})

    @cached_property
    def means(self) -> Array:
        means: Array = self.states.mean(axis=0)
        return means

    @cached_property
    def deviations(self) -> Array:
        deviations: Array = self.states.std(axis=0)
        return deviations

    def feature(self, kind: int, quantity: str) -> int:
        return self.meanings.index((kind, quantity))

    def axis_of(self, feature: int) -> int | None:
        """Return the axis along which a feature changes sign in a mirror, if there is one."""
        _, quantity = self.meanings[feature]
        if quantity == "landing":
            return self.track_axis
        return next((axis for axis in (0, 1) if quantity in _ALONG[axis]), None)

    def along(self, axis: int) -> list[int]:
        """Return the features that can say which way to go along an axis."""
        varying = np.flatnonzero(self.deviations).tolist()
        return [feature for feature in varying if self.axis_of(feature) == axis]

    def bearings(self, kind: int, axis: int) -> list[int]:
        """Return the features that say on which side of the player a kind is."""
        sides = ("landing", "dx", "dy", "path x", "path y")
        features = (feature for feature in self.along(axis) if self.meanings[feature][0] == kind)
        return [feature for feature in features if self.meanings[feature][1] in sides]

    def player_size(self, axis: int) -> int:
        return self.view.finder.kinds[0].size[axis]

    def action(self, across: int, down: int, fire: int) -> int:
        """Return the action that comes closest to a move."""
        moves = np.array(self.view.moves)[list(self.actions)]
        return self.actions[int((np.abs(moves - (across, down, fire)) @ (2, 2, 1)).argmin())]

    def push(self, axis: int, sign: int, fire: int) -> int:
        return self.action(sign * (axis == 0), sign * (axis == 1), fire)

"""The view of objects: named features that have places on the screen."""

from collections.abc import Callable, Collection, Mapping
from itertools import islice
from typing import Annotated, Any, ClassVar

import msgspec
import numpy as np
from msgspec import Meta, structs

from graybox.envs.atari.screen_size import SCREEN
from graybox.envs.spec import EnvSpec
from graybox.objects.finder import Finder
from graybox.objects.locating import Box, locator_of
from graybox.objects.measuring import PLAYER_QUANTITIES, Measurer, Situation
from graybox.objects.tracking import Body, Tracker
from graybox.spaces.arrays import Action, Array
from graybox.spaces.observations import Feature
from graybox.views.feature_view import NumberView
from graybox.views.view import Cue, Form, Observer

_Push = Annotated[int, Meta(ge=-1, le=1)]
_NO_MOVE = (0, 0, 0)
_BESIDE_THE_TRACK = {
    0: ("y", "y speed", "room up", "room down"),
    1: ("x", "x speed", "room left", "room right"),
    None: (),
}
_UNITS = {"x speed": "px/step", "y speed": "px/step", "arrival": "steps", "seen": ""}


class ObjectView(NumberView, frozen=True, tag="objects"):
    """An object view measures the player and the nearest object of each other kind.

    An observation holds all that is needed to draw it, or to measure it again after a change.
    """

    finder: Finder
    moves: tuple[tuple[_Push, _Push, _Push], ...]
    """How each action pushes the player to the right and down, and whether it fires."""

    form: ClassVar[Form] = "objects"
    sum_places: ClassVar[int | None] = 9

    def __post_init__(self) -> None:
        if len(set(self.finder.names)) < len(self.finder.names):
            raise ValueError("each kind of object needs a name of its own")

    def start(self) -> Observer:
        return self.start_with(range(len(self.finder.kinds)))

    def start_with(self, kinds: Collection[int]) -> Observer:
        """Return a faster observer, which is right only about the player and these kinds."""
        locator = locator_of(self.finder)
        ignored = set(range(len(self.finder.kinds))) - locator.with_look_alikes(kinds)
        return self._observer(lambda frame: locator.locate(frame, ignored))

    def _observer(self, locate: Callable[[Array], list[list[Box]]]) -> Observer:
        tracker, measurer = Tracker(self.finder), self.measurer

        def observe(frame: Array, action: Action | None = None) -> Array:
            bodies = tracker.update(locate(frame))
            move = _NO_MOVE if action is None else self.moves[int(action)]
            return np.array(measurer.measure(measurer.situation(bodies, move)), np.float64)

        return observe

    @property
    def measurer(self) -> Measurer:
        return Measurer(self.finder)

    @property
    def meanings(self) -> list[tuple[int, str]]:
        """The kind and the quantity that each feature measures. Kind 0 is the player."""
        quantities = self.measurer.object_quantities
        return [(0, quantity) for quantity in PLAYER_QUANTITIES] + [
            (kind, quantity) for kind in range(1, len(self.finder.kinds)) for quantity in quantities
        ]

    @property
    def cues(self) -> tuple[Cue, ...]:
        return ("motion", "colour", "shades of gray", "fine detail")

    @property
    def kind_names(self) -> tuple[str, ...]:
        return self.finder.names

    @property
    def feature_kinds(self) -> tuple[int, ...]:
        return tuple(kind for kind, _ in self.meanings)

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.meanings),)

    def fits(self, env: EnvSpec) -> bool:
        return env.observation_space == SCREEN and env.action_space.size == len(self.moves)

    def exported_constants(self) -> dict[str, Any]:
        return {"FINDER": msgspec.to_builtins(self.finder), "MOVES": self.moves}

    def features(self, env: EnvSpec) -> tuple[Feature, ...]:
        return tuple(self._feature(kind, quantity) for kind, quantity in self.meanings)

    def drawing_aids(self) -> list[int]:
        """The player's size, and its place beside its track, change only by smears and overlaps."""
        aids = ("width", "height", *_BESIDE_THE_TRACK[self.measurer.track_axis])
        return [PLAYER_QUANTITIES.index(quantity) for quantity in aids]

    def situation_of(self, observation: Array) -> Situation:
        """Return the player and the objects that an observation has measured."""
        values = iter(observation.tolist())
        own = list(islice(values, len(PLAYER_QUANTITIES)))
        player, (across, down, fire) = Body(*own[:6]), map(int, own[-3:])
        count, nearest = len(self.measurer.object_quantities), []
        for _ in self.finder.kinds[1:]:
            seen, dx, dy, *rest = islice(values, count)
            nearest.append(Body(player.x + dx, player.y + dy, *rest[:4]) if seen else None)
        return Situation(player, (across, down, fire), tuple(nearest))

    def observation_of(self, situation: Situation) -> Array:
        return np.array(self.measurer.measure(situation), np.float64)

    def renamed(self, names: Mapping[str, str]) -> "ObjectView":
        """Return the same view, in which each kind that `names` holds has its new name."""
        kinds = (structs.replace(k, name=names.get(k.name, k.name)) for k in self.finder.kinds)
        return ObjectView(structs.replace(self.finder, kinds=tuple(kinds)), self.moves)

    def _feature(self, kind: int, quantity: str) -> Feature:
        if quantity.startswith("last"):
            return Feature(quantity)
        name = quantity if quantity.startswith("room") else f"{self.finder.names[kind]} {quantity}"
        return Feature(name, _UNITS.get(quantity, "px"))

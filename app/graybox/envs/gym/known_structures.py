"""What the categories, grids and matrices of well-known environments mean."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from msgspec import structs

from graybox.envs.gym.reading_spaces import GymEnv, layers_of
from graybox.spaces.observations import MAX_FEATURES
from graybox.spaces.parts import Part
from graybox.spaces.quantities import Quantity, quantities_of

_Parts = tuple[Part, ...]
_DEPOTS = ("red", "green", "yellow", "blue")
_DRIVING = {
    "LANE_LEFT": "Lane left",
    "IDLE": "Keep going",
    "LANE_RIGHT": "Lane right",
    "FASTER": "Faster",
    "SLOWER": "Slower",
}
_KINEMATICS = {"vx": "x speed", "vy": "y speed"}
_OTHER_GRIDS = {"FullyObsWrapper", "SymbolicObsWrapper", "RGBImgObsWrapper"}
_CLOCKS = ("TimeFeature", "TimeFeatureWrapper")
_FETCH_REACH = (
    *(f"gripper {axis}" for axis in "xyz"),
    *("right finger", "left finger"),
    *(f"gripper {axis} speed" for axis in "xyz"),
    *("right finger speed", "left finger speed"),
)
_FETCH_OBJECT = (
    *(f"{what} {axis}" for what in ("gripper", "object", "object from gripper") for axis in "xyz"),
    *_FETCH_REACH[3:5],
    *(f"object {axis} {what}" for what in ("angle", "speed", "spin") for axis in "xyz"),
    *_FETCH_REACH[5:],
)


@dataclass(frozen=True)
class Structure:
    quantities: Sequence[Quantity] = ()
    """This is empty if a wrapper or an argument has changed what is observed."""
    actions: Sequence[str] = ()


def structure_of(built: GymEnv, parts: _Parts) -> Structure:
    """Return what is known of an environment, going by its class and not by its id."""
    for kind in type(built.unwrapped).__mro__:
        if describe := _BY_CLASS.get((kind.__module__.partition(".")[0], kind.__name__)):
            return describe(built, parts)
    return Structure()


def _is_unchanged(built: GymEnv, parts: _Parts) -> bool:
    own = built.unwrapped.observation_space
    counts = [space.n for space in getattr(own, "spaces", [own])]
    return [part.counts for part in parts] == [(count,) for count in counts]


def _digit(name: str, width: int, divisor: int, count: int, labels: Sequence[str] = ()) -> Quantity:
    return Quantity(
        name, 0, width, 0, divisor, count, whole=True, labels=tuple(labels), ordered=not labels
    )


def _blackjack(built: GymEnv, parts: _Parts) -> Structure:
    quantities = (
        Quantity("player's sum", 0, 32, whole=True),
        Quantity("dealer's card", 32, 11, whole=True),
        Quantity("hand", 43, 2, whole=True, labels=("hard", "soft"), ordered=False),
    )
    return Structure(quantities if _is_unchanged(built, parts) else (), ("Stick", "Hit"))


def _grid_walk(built: GymEnv, parts: _Parts, columns: int) -> tuple[Quantity, ...]:
    if not _is_unchanged(built, parts):
        return ()
    [state] = quantities_of(parts)
    return (
        structs.replace(state, ordered=not state.labels),
        _digit("row", state.width, columns, state.width // columns),
        _digit("column", state.width, 1, columns),
    )


def _frozen_lake(built: GymEnv, parts: _Parts) -> Structure:
    columns = int(built.get_wrapper_attr("ncol"))
    return Structure(_grid_walk(built, parts, columns), ("Left", "Down", "Right", "Up"))


def _cliff_walking(built: GymEnv, parts: _Parts) -> Structure:
    return Structure(_grid_walk(built, parts, 12), ("Up", "Right", "Down", "Left"))


def _taxi(built: GymEnv, parts: _Parts) -> Structure:
    quantities = (
        _digit("taxi row", 500, 100, 5),
        _digit("taxi column", 500, 20, 5),
        _digit("passenger's place", 500, 4, 5, [*_DEPOTS, "the taxi"]),
        _digit("destination", 500, 1, 4, _DEPOTS),
    )
    actions = ("Drive down", "Drive up", "Drive right", "Drive left", "Collect", "Deliver")
    return Structure(quantities if _is_unchanged(built, parts) else (), actions)


def _highway(built: GymEnv, parts: _Parts) -> Structure:
    road: Any = built.unwrapped
    seen, moves = road.observation_type, getattr(road.action_type, "actions", {})
    actions = (
        [_DRIVING.get(move) or str(move) for move in moves.values()] if type(moves) is dict else []
    )
    shapes = [part.shape for part in parts]
    if type(seen).__name__ != "KinematicObservation" or shapes != [seen.space().shape]:
        return Structure((), actions)
    cars = ["own car", *(f"car {number}" for number in range(1, seen.vehicles_count))]
    names = (f"{car} {_KINEMATICS.get(what, what)}" for car, what in product(cars, seen.features))
    return Structure([Quantity(name, at) for at, name in enumerate(names)], actions)


def _minigrid(built: GymEnv, parts: _Parts) -> Structure:
    actions = ("Turn left", "Turn right", "Forward", "Pick up", "Drop", "Toggle", "Done")
    wrappers = {type(layer).__name__ for layer in layers_of(built)}
    side = built.get_wrapper_attr("agent_view_size")
    quantities: list[Quantity] = []
    at, has_grid = 0, False
    for part in parts:
        # FlatObsWrapper puts the letters of the mission behind the grid.
        is_flat = "FlatObsWrapper" in wrappers and wrappers.isdisjoint(("OneHotPartialObsWrapper",))
        if (part.shape == (side, side, 3) or is_flat) and wrappers.isdisjoint(_OTHER_GRIDS):
            quantities += _cells(at, side)
            has_grid = True
        elif part.path == ("direction",) and part.counts == (4,):
            headings = ("right", "down", "left", "up")
            quantities.append(
                Quantity("heading", at, 4, whole=True, labels=headings, ordered=False)
            )
        else:
            quantities += [structs.replace(own, at=own.at + at) for own in quantities_of([part])]
        at += part.size
    return Structure(quantities if has_grid else (), actions)


def _cells(at: int, side: int) -> list[Quantity]:
    """Name the cells that the agent sees. It stands in the middle of the last row, and looks up."""
    constants = sys.modules["minigrid.core.constants"]
    things = tuple(constants.IDX_TO_OBJECT[code] for code in sorted(constants.IDX_TO_OBJECT))
    colours = tuple(constants.IDX_TO_COLOR[code] for code in sorted(constants.IDX_TO_COLOR))
    layers = [(0, "cell", things), (2, "door", ("open or absent", "closed", "locked"))]
    if side**2 * (len(things) + len(colours) + 3) + 4 <= MAX_FEATURES:
        layers.append((1, "colour", colours))
    # The nearest cells come first, so that they win any tie between equally good questions.
    places = sorted(
        product(range(side), range(side)),
        key=lambda place: abs(place[0] - side // 2) + side - place[1],
    )
    cells = []
    for (layer, what, labels), (column, row) in product(layers, places):
        ahead, right = side - 1 - row, column - side // 2
        steps = [f"{ahead} ahead"] * (ahead > 0)
        steps += [f"{abs(right)} {'right' if right > 0 else 'left'}"] * (right != 0)
        name = f"{what} {' '.join(steps)}" if steps else f"carried {what}".replace("cell", "object")
        place = at + (column * side + row) * 3 + layer
        cells.append(Quantity(name, place, whole=True, labels=labels, ordered=False))
    return cells


def _fetch(built: GymEnv, parts: _Parts) -> Structure:
    actions = ("move x", "move y", "move z", "grip")
    body = _FETCH_OBJECT if built.get_wrapper_attr("has_object") else _FETCH_REACH
    known = {
        "achieved_goal": [f"reached {axis}" for axis in "xyz"],
        "desired_goal": [f"goal {axis}" for axis in "xyz"],
        "observation": list(body),
    }
    names: list[str] = []
    for part in parts:
        own = known.get(str(part.path[-1]), []) if part.path else []
        has_clock = any(type(layer).__name__ in _CLOCKS for layer in layers_of(built))
        own = [*own, "time left"] if has_clock and part.size == len(own) + 1 else own
        if part.size != len(own):
            return Structure((), actions)
        names += own
    return Structure([Quantity(name, at) for at, name in enumerate(names)], actions)


_BY_CLASS: dict[tuple[str, str], Callable[[GymEnv, _Parts], Structure]] = {
    ("gymnasium", "BlackjackEnv"): _blackjack,
    ("gymnasium", "FrozenLakeEnv"): _frozen_lake,
    ("gymnasium", "CliffWalkingEnv"): _cliff_walking,
    ("gymnasium", "TaxiEnv"): _taxi,
    ("gymnasium", "CarRacing"): lambda built, parts: Structure(
        (),
        ("steering", "gas", "brake")
        if built.get_wrapper_attr("continuous")
        else ("Coast", "Steer right", "Steer left", "Gas", "Brake"),
    ),
    ("highway_env", "AbstractEnv"): _highway,
    ("minigrid", "MiniGridEnv"): _minigrid,
    ("gymnasium_robotics", "MujocoFetchEnv"): _fetch,
}

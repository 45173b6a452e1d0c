"""Where the player can go: its free room, and the shortest paths through a maze."""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from graybox.objects.locating import SCREEN_WIDTH, scene_of
from graybox.spaces.arrays import Array

if TYPE_CHECKING:
    from graybox.objects.finder import Finder

_CELL = 4
_CLEARANCE = 3
"""A path keeps this many pixels from the walls."""
FAR = 250
"""This is the distance of what is absent or cannot be reached."""

Point = tuple[float, float]


class Floor:
    def __init__(self, finder: "Finder") -> None:
        self._top = finder.playfield[0]
        self._open = ~np.isin(scene_of(finder), finder.walls)
        self._searches: dict[int, tuple[list[int], list[int]]] = {}
        # A maze's many pills stay where they are.
        self._node = lru_cache(maxsize=4096)(self._nearest_node)

    def room(self, x: float, y: float) -> list[int]:
        """Count the open pixels to the left and right of a point, and above and below it."""
        room: list[int] = self._room[self._pixel(x, y)].tolist()
        return room

    def distances(self, start: Point, ends: list[Point]) -> list[int]:
        """Return the length of the shortest path to each end."""
        lengths, _ = self._search(self._node(start))
        return [lengths[self._node(end)] for end in ends]

    def path(self, start: Point, end: Point) -> list[Point]:
        """Return the points of the shortest path, a cell apart, or none if there is no path."""
        node = self._node(end)
        _, parents = self._search(first := self._node(start))
        nodes = [node]
        while node != first:
            if (node := parents[node]) < 0:
                return []
            nodes.append(node)
        cells = [self._cells[node] for node in reversed(nodes)]
        return [((column + 0.5) * _CELL, self._top + (row + 0.5) * _CELL) for row, column in cells]

    def _pixel(self, x: float, y: float) -> tuple[int, int]:
        row = min(max(int(y) - self._top, 0), len(self._open) - 1)
        return row, min(max(int(x), 0), SCREEN_WIDTH - 1)

    def _nearest_node(self, point: Point) -> int:
        row, column = self._pixel(*point)
        return self._nearest_nodes[row // _CELL][column // _CELL]

    @cached_property
    def _room(self) -> Array:
        def run_before(is_open: Array) -> Array:
            places = np.arange(is_open.shape[1])
            runs: Array = places - np.maximum.accumulate(np.where(is_open, -1, places), axis=1)
            return (runs - 1).clip(0)

        def run_after(is_open: Array) -> Array:
            return run_before(is_open[:, ::-1])[:, ::-1]

        across, down = self._open, self._open.T
        runs = [run_before(across), run_after(across), run_before(down).T, run_after(down).T]
        return np.stack(runs, axis=-1)

    @cached_property
    def _cells(self) -> list[tuple[int, int]]:
        """The row and column of each cell through which a path may lead."""
        clear = np.argwhere(self._room.min(axis=-1) >= _CLEARANCE) // _CELL
        return [(row, column) for row, column in np.unique(clear, axis=0).tolist()] or [(0, 0)]

    @cached_property
    def _nearest_nodes(self) -> list[list[int]]:
        grid = np.indices((len(self._open) // _CELL + 1, SCREEN_WIDTH // _CELL), np.int16)
        gaps = np.abs(grid[..., None] - np.array(self._cells, np.int16).T[:, None, None])
        nodes: list[list[int]] = gaps.sum(axis=0, dtype=np.int16).argmin(axis=-1).tolist()
        return nodes

    @cached_property
    def _neighbours(self) -> list[list[int]]:
        nodes = {cell: node for node, cell in enumerate(self._cells)}
        sides = ((0, -1), (0, 1), (-1, 0), (1, 0))
        return [
            [nodes[row + dy, column + dx] for dy, dx in sides if (row + dy, column + dx) in nodes]
            for row, column in self._cells
        ]

    def _search(self, first: int) -> tuple[list[int], list[int]]:
        """Return each node's distance from the first, and the node before it on the way there."""
        if first not in self._searches:
            lengths, parents = [FAR] * len(self._cells), [-1] * len(self._cells)
            lengths[first], parents[first], queue = 0, first, [first]
            for node in queue:
                for neighbour in self._neighbours[node]:
                    if parents[neighbour] < 0:
                        lengths[neighbour], parents[neighbour] = lengths[node] + _CELL, node
                        queue.append(neighbour)
            self._searches[first] = lengths, parents
        return self._searches[first]


@lru_cache(maxsize=16)
def floor_of(finder: "Finder") -> Floor:
    return Floor(finder)

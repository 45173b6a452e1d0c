"""Refining a small tree by CMA-ES, for its own return instead of its likeness to the oracle."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from cmaes import CMA

from graybox.envs.fleet import Fleet
from graybox.envs.spec import Array
from graybox.envs.starts import Purpose, training_starts
from graybox.errors import GrayboxError
from graybox.fitters.rivals import actor_of_all
from graybox.fitters.sketch import Sketch, sketch_of, tree_of
from graybox.fitters.table import Units
from graybox.play.together import play_together
from graybox.trees.lineage import Lineage
from graybox.trees.shape import Shape
from graybox.trees.tree import Tree

MAX_PARAMETERS = 300

_SEARCH_SHARE = 0.85
_FINALISTS = 4


def parameters_of(tree: Tree) -> int:
    leaves = tree.values.size + (0 if tree.slopes is None else np.count_nonzero(tree.slopes))
    return tree.weights.size + tree.bias.size + leaves * tree.env.is_continuous


class _Strand:
    """One run of CMA-ES, over the tests of a sketch and its continuous leaves."""

    def __init__(
        self, start: Sketch, units: Units, step: float, population: int, seed: int
    ) -> None:
        self._start = start
        self._free_tests = np.broadcast_to(np.append(True, units.spread > 0), start.tests.shape)
        self._free_leaves = (start.leaves != 0) & units.env.is_continuous
        self._free_leaves[:, 0] = units.env.is_continuous
        mean = np.append(start.tests[self._free_tests], start.leaves[self._free_leaves])
        # CMA-ES needs two dimensions at least; a spare one does no harm.
        self._search = CMA(np.append(mean, 0), step, seed=seed, population_size=population)
        self._asked: list[Array] = []
        self.level = -np.inf
        """A running mean of its better half's returns."""

    def ask(self) -> list[Sketch]:
        self._asked = [self._search.ask() for _ in range(self._search.population_size)]
        return list(map(self._sketch, self._asked))

    def tell(self, returns: Array) -> None:
        self._search.tell(list(zip(self._asked, (-returns).tolist(), strict=True)))
        better_half = float(np.sort(returns)[len(returns) // 2 :].mean())
        self.level = better_half if np.isinf(self.level) else 0.7 * self.level + 0.3 * better_half

    @property
    def centre(self) -> Sketch:
        return self._sketch(self._search.mean)

    def _sketch(self, vector: Array) -> Sketch:
        tests, leaves = self._start.tests.copy(), self._start.leaves.copy()
        split = np.count_nonzero(self._free_tests)
        tests[self._free_tests], leaves[self._free_leaves] = vector[:split], vector[split:-1]
        return Sketch(self._start.shape, tests, leaves)


class Refiner:
    """All rivals of a generation play the same starts, so that luck does not rank them."""

    def __init__(self, fleet: Fleet, units: Units, steps: int, seed: int) -> None:
        self._fleet, self._units, self._budget = fleet, units, steps
        self._rng = np.random.default_rng(seed)
        self._starts = training_starts(seed, Purpose.REFINING, scrambled=False)
        self._spent = self._games = 0

    def refine(self, tree: Tree, report: Callable[[int, int], None]) -> Tree:
        """The tree itself is among the finalists, and comes back unmarked if it wins."""
        if not 0 < parameters_of(tree) <= MAX_PARAMETERS:
            raise GrayboxError(
                f"Refining tunes from 1 to {MAX_PARAMETERS} numbers, and this tree has "
                f"{parameters_of(tree)}. Choose another --max-leaves, or leave --refine out."
            )
        start = sketch_of(tree, self._units)
        centres = []
        for centre in self._search(start):
            centres.append(centre)
            report(min(self._spent, self._budget - 1), self._budget)
        late = np.unique(
            np.linspace(len(centres) / 2, len(centres) - 1, _FINALISTS - 1).astype(int)
        )
        finalists = [_thinned(centres[-1], 0.1), *(_thinned(centres[i], 0.02) for i in late)]
        trees = [tree, *(tree_of(sketch, self._units) for sketch in finalists)]
        games = (1 - _SEARCH_SHARE) * self._budget * self._games / self._spent / len(trees)
        rounded = [sketch_of(finalist, self._units) for finalist in trees]
        returns = self._returns(
            [_like(sketch, start) for sketch in rounded], int(np.clip(games, 5, 200))
        )
        report(self._budget, self._budget)
        winner = trees[int(returns.argmax())]
        return tree if winner is tree else replace(winner, lineage=Lineage(refined=True))

    def _search(self, start: Sketch) -> Iterator[Sketch]:
        """The leading strand's centre after each generation. Strands that trail are dropped."""
        if self._fleet.is_fast:
            starts = [(start, step) for step in (0.1, 0.3, 0.6, 1.0)]
            starts += [(self._scrambled(start), 0.7) for _ in range(12)]
            population, games = 24, 3
        else:
            starts, population, games = [(start, 0.08)], 14, 4
        seeds = self._rng.integers(2**31, size=len(starts)).tolist()
        strands = [
            _Strand(s, self._units, step, population, seed)
            for (s, step), seed in zip(starts, seeds, strict=True)
        ]
        while (elapsed := self._spent / (_SEARCH_SHARE * self._budget)) < 1:
            strands = strands[: max(1, round(len(starts) * min(1, 2 ** (1.5 - 6 * elapsed))))]
            rivals = [sketch for strand in strands for sketch in strand.ask()]
            returns = self._returns(rivals, games * len(starts) // len(strands))
            for strand, own in zip(strands, returns.reshape(len(strands), -1), strict=True):
                strand.tell(own)
            strands.sort(key=lambda strand: -strand.level)
            yield strands[0].centre

    def _scrambled(self, start: Sketch) -> Sketch:
        """A fresh tree of the same size, because the oracle's way may not suit so small a tree."""
        sketch = Sketch(Shape.full(0), start.tests[:0], start.leaves[:1])
        while sketch.shape.leaves < start.shape.leaves:
            leaf = int(self._rng.integers(sketch.shape.leaves))
            sketch = sketch.split(leaf, self._rng.normal(0, 0.3, start.tests.shape[1]))
        return replace(sketch, leaves=self._rng.permutation(start.leaves))

    def _returns(self, sketches: Sequence[Sketch], games: int) -> Array:
        """(sketches,): the mean over the same new starts."""
        seeds = [start.seed for start in islice(self._starts, games)] * len(sketches)
        actor = actor_of_all(sketches, games, self._units)
        played = play_together(self._fleet, self._units.view, actor, seeds)
        self._spent += played.steps
        self._games += len(seeds)
        means: Array = played.returns.reshape(-1, games).mean(axis=1)
        return means


def _thinned(sketch: Sketch, faint: float) -> Sketch:
    """Without the features that have little say in a test."""
    slopes = abs(sketch.tests[:, 1:])
    kept = slopes >= faint * np.linalg.norm(slopes, axis=1, keepdims=True)
    return replace(sketch, tests=sketch.tests * np.insert(kept, 0, True, axis=1))


def _like(sketch: Sketch, start: Sketch) -> Sketch:
    """Leaves whose slopes all vanished get zeros again, so that all rivals stack."""
    missing = start.leaves.shape[1] - sketch.leaves.shape[1]
    return replace(sketch, leaves=np.pad(sketch.leaves, ((0, 0), (0, missing), (0, 0))))

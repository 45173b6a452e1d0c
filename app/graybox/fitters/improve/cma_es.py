"""Refining a small tree by CMA-ES, for its own return instead of its likeness to the oracle."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from cmaes import CMA

from graybox.envs.engine import EnvBatch
from graybox.envs.episode_starts import Purpose, training_starts
from graybox.errors import GrayboxError
from graybox.fitters.improve.population import population_actor
from graybox.fitters.tabular.leaf_fitting import row_losses
from graybox.fitters.tabular.losses import loss_of
from graybox.fitters.tabular.scaled_samples import ScaledSamples, Scaling
from graybox.fitters.tabular.scaled_tree import ScaledTree, from_scaled, to_scaled
from graybox.play.lockstep import play_in_lockstep
from graybox.spaces.arrays import Array
from graybox.trees.lineage import Lineage
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape

MAX_PARAMETERS = 300

_SEARCH_SHARE = 0.85
_KNOWN_ROWS = 400
_FRESH_STARTS = 12
_FAST_STRANDS = 16
"""An array fleet plays this many strands' games at once, shared among those that are left."""


def tunable_count(tree: Tree) -> int:
    terms = [tree.values[:, None], *([] if tree.slopes is None else [tree.slopes.swapaxes(1, 2)])]
    leaves = loss_of(tree.env.action_space).tunable(np.concatenate(terms, axis=1))
    return int(np.count_nonzero(tree.weights) + tree.bias.size + leaves.sum())


class _CmaRun:
    """One run of CMA-ES, over the tests of a sketch and its continuous leaves."""

    def __init__(
        self, start: ScaledTree, scaling: Scaling, step: float, population: int, seed: int
    ) -> None:
        self._start = start
        # A feature that a test does without stays out, so that the rules stay short.
        self._free_tests = start.tests != 0
        self._free_tests[:, 0] = True
        self._free_leaves = scaling.loss.tunable(start.leaves)
        mean = np.append(start.tests[self._free_tests], start.leaves[self._free_leaves])
        # CMA-ES needs two dimensions at least; a spare one does no harm.
        self._search = CMA(np.append(mean, 0), step, seed=seed, population_size=population)
        self._asked: list[Array] = []
        self.level = -np.inf
        """A running mean of its better half's returns."""

    def ask(self) -> list[ScaledTree]:
        self._asked = [self._search.ask() for _ in range(self._search.population_size)]
        return list(map(self._sketch, self._asked))

    def tell(self, returns: Array) -> None:
        self._search.tell(list(zip(self._asked, (-returns).tolist(), strict=True)))
        better_half = float(np.sort(returns)[len(returns) // 2 :].mean())
        self.level = better_half if np.isinf(self.level) else 0.7 * self.level + 0.3 * better_half

    @property
    def centre(self) -> ScaledTree:
        return self._sketch(self._search.mean)

    def _sketch(self, vector: Array) -> ScaledTree:
        tests, leaves = self._start.tests.copy(), self._start.leaves.copy()
        split = np.count_nonzero(self._free_tests)
        tests[self._free_tests], leaves[self._free_leaves] = vector[:split], vector[split:-1]
        return ScaledTree(self._start.shape, tests, leaves)


class Refiner:
    """All rivals of a generation play the same starts, so that luck does not rank them.

    `leash` is the return that a rival loses for being wholly unlike the oracle in `table`. Without
    it a tree drifts away from the oracle even where that gains nothing.
    """

    def __init__(
        self, env_batch: EnvBatch, table: ScaledSamples, steps: int, seed: int, leash: float = 0
    ) -> None:
        self._env_batch, self._scaling, self._budget = env_batch, table.scaling, steps
        self._rng = np.random.default_rng(seed)
        self._known = table.subset(self._rng.permutation(len(table.inputs))[:_KNOWN_ROWS])
        variance = table.scaling.loss.of_no_skill(self._known.targets)
        self._leash = leash / max(float(variance * self._known.weights.sum()), 1e-9)
        self._starts = training_starts(seed, Purpose.REFINING, scrambled=False)
        self._spent = self._games = 0

    def refine(self, tree: Tree, report: Callable[[int, int], None]) -> Tree:
        """Tune the numbers of a tree. It comes back unmarked if no tuning beats it."""
        if not 0 < tunable_count(tree) <= MAX_PARAMETERS:
            raise GrayboxError(
                f"Refining tunes from 1 to {MAX_PARAMETERS} numbers, and this tree has "
                f"{tunable_count(tree)}. Choose another --max-leaves, or leave --refine out."
            )
        start = to_scaled(tree, self._scaling)
        steps = (0.05, 0.1, 0.2, 0.4) if self._env_batch.speed > 1 else (0.08,)
        finalists = self._finalists([(start, step) for step in steps], report)
        winner = self._winner([tree, *finalists])
        report(self._budget, self._budget)
        return tree if winner is tree else replace(winner, lineage=Lineage(refined=True))

    def rethink(self, tree: Tree, leaves: int, report: Callable[[int, int], None]) -> Tree:
        """Search from random trees too, because the oracle's way may not suit so small a tree."""
        known = to_scaled(tree, self._scaling)
        stump = ScaledTree(TreeShape.full(0), known.tests[:0], known.leaves[:1])
        starts = [(self._grown(known, known, leaves), step) for step in (0.2, 0.4, 0.7, 1.0)]
        starts += [(self._grown(stump, known, leaves), 0.7) for _ in range(_FRESH_STARTS)]
        winner = self._winner(self._finalists(starts, report))
        report(self._budget, self._budget)
        return replace(winner, lineage=Lineage(refined=True))

    def _finalists(
        self, starts: list[tuple[ScaledTree, float]], report: Callable[[int, int], None]
    ) -> list[Tree]:
        """Late centres of the leading strand. Strands that trail are dropped on the way."""
        population, games = (24, 3) if self._env_batch.speed > 1 else (14, 4)
        seeds = self._rng.integers(2**31, size=len(starts)).tolist()
        strands = [
            _CmaRun(start, self._scaling, step, population, seed)
            for (start, step), seed in zip(starts, seeds, strict=True)
        ]
        games, centres = games * (_FAST_STRANDS if self._env_batch.speed > 1 else 1), []
        while (elapsed := self._spent / (_SEARCH_SHARE * self._budget)) < 1:
            strands = strands[: max(1, round(len(starts) * min(1, 2 ** (1.5 - 6 * elapsed))))]
            rivals = [scaled for strand in strands for scaled in strand.ask()]
            returns = self._returns(rivals, games // len(strands)).mean(axis=1)
            for strand, own in zip(strands, returns.reshape(len(strands), -1), strict=True):
                strand.tell(own)
            strands.sort(key=lambda strand: -strand.level)
            centres.append(strands[0].centre)
            report(min(self._spent, self._budget - 1), self._budget)
        scaled_trees = [_thinned(centres[-1], faint) for faint in (0, 0.05, 0.15)]
        scaled_trees.append(centres[3 * len(centres) // 4])
        return [from_scaled(scaled, self._scaling) for scaled in scaled_trees]

    def _winner(self, trees: list[Tree]) -> Tree:
        """Of those that cannot be told from the best, the one with the shortest rules."""
        scaled_trees = [to_scaled(tree, self._scaling) for tree in trees]
        terms = max(scaled.leaves.shape[1] for scaled in scaled_trees)
        games = (1 - _SEARCH_SHARE) * self._budget * self._games / self._spent / len(trees)
        returns = self._returns(
            [_padded(s, terms) for s in scaled_trees], int(np.clip(games, 5, 1000))
        )
        behind = returns[returns.mean(axis=1).argmax()] - returns
        gaps, doubts = behind.mean(axis=1), behind.std(axis=1) / np.sqrt(behind.shape[1])
        level = np.flatnonzero(gaps <= doubts / 2)
        return trees[min(level, key=lambda index: (tunable_count(trees[index]), gaps[index]))]

    def _grown(self, scaled: ScaledTree, known: ScaledTree, leaves: int) -> ScaledTree:
        """Split at random. New leaves take the answers of `known`, and every feature may count."""
        varies, kept = np.append(True, self._scaling.spread > 0), scaled.shape.leaves
        while scaled.shape.leaves < leaves:
            leaf = int(self._rng.integers(scaled.shape.leaves))
            scaled = scaled.split(leaf, self._rng.normal(0, 0.3, len(varies)))
        pool = self._scaling.loss.variants(known.leaves)
        answers = np.resize(self._rng.permutation(pool), scaled.leaves.shape)
        if kept > 1:
            answers[:kept] = scaled.leaves[:kept]
        return ScaledTree(scaled.shape, (scaled.tests + 1e-9) * varies, answers)

    def _returns(self, scaled_trees: Sequence[ScaledTree], games: int) -> Array:
        """(sketches, games), on the same new starts."""
        seeds = [start.seed for start in islice(self._starts, games)] * len(scaled_trees)
        actor = population_actor(scaled_trees, games, self._scaling)
        played = play_in_lockstep(self._env_batch, self._scaling.view, actor, seeds)
        self._spent += played.steps
        self._games += len(seeds)
        returns = played.returns.reshape(-1, games)
        for own, scaled in zip(returns, scaled_trees if self._leash else (), strict=False):
            leaf_of = scaled.leaf_of(self._known.inputs)
            own -= self._leash * row_losses(self._known, scaled.leaves, leaf_of).sum()
        return returns


def _thinned(scaled: ScaledTree, faint: float) -> ScaledTree:
    """Without the features that have little say in a test."""
    slopes = abs(scaled.tests[:, 1:])
    kept = slopes >= faint * np.linalg.norm(slopes, axis=1, keepdims=True)
    return replace(scaled, tests=scaled.tests * np.insert(kept, 0, True, axis=1))


def _padded(scaled: ScaledTree, terms: int) -> ScaledTree:
    """Leaves whose slopes all vanished get zeros again, so that all rivals stack."""
    missing = terms - scaled.leaves.shape[1]
    return replace(scaled, leaves=np.pad(scaled.leaves, ((0, 0), (0, missing), (0, 0))))

"""Refining a small tree by CMA-ES, to raise its return instead of its agreement with the oracle."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from cmaes import CMA
from msgspec import structs

from graybox.envs.engine import EnvBatch
from graybox.envs.episode_starts import Purpose, training_starts
from graybox.errors import GrayboxError
from graybox.fitters.improve.population import population_actor
from graybox.fitters.samples import Samples
from graybox.fitters.shared_settings import FitterSettings
from graybox.fitters.tabular.leaf_fitting import row_losses
from graybox.fitters.tabular.losses import loss_of
from graybox.fitters.tabular.scaled_samples import ScaledSamples, Scaling
from graybox.fitters.tabular.scaled_tree import ScaledTree, from_scaled, to_scaled
from graybox.play.lockstep import play_in_lockstep
from graybox.spaces.arrays import Array
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape

MAX_PARAMETERS = 300

_SEARCH_SHARE = 0.85
_PENALTY_ROWS = 400
_FRESH_STARTS = 12
_MOST_STARTS = 8
_HEAT_SHARE = 0.15
_FAST_GAMES_FACTOR = 16
"""A fast `EnvBatch` plays this many times more games, shared among the remaining runs."""


def tunable_count(tree: Tree) -> int:
    """Return how many of a tree's numbers CMA-ES would tune."""
    terms = [tree.values[:, None], *([] if tree.slopes is None else [tree.slopes.swapaxes(1, 2)])]
    leaves = loss_of(tree.env).tunable(np.concatenate(terms, axis=1))
    return int(np.count_nonzero(tree.weights) + tree.bias.size + leaves.sum())


class _Start(NamedTuple):
    tree: ScaledTree
    sigma: float
    pinned: Sequence[int] = ()
    """The questions that a required rule asks, which are not tuned."""


class _CmaRun:
    """One run of CMA-ES tunes the tests of a tree, and its leaves if the actions are continuous."""

    def __init__(self, begin: _Start, scaling: Scaling, population: int, seed: int) -> None:
        self._start = start = begin.tree
        # A feature that a test does not use stays out, so that the rules stay short.
        self._free_tests = start.tests != 0
        self._free_tests[:, 0] = True
        self._free_tests[list(begin.pinned)] = False
        self._free_leaves = scaling.loss.tunable(start.leaves)
        mean = np.append(start.tests[self._free_tests], start.leaves[self._free_leaves])
        # CMA-ES needs at least two dimensions, and a spare one does no harm.
        self._search = CMA(
            np.append(mean, [0] * max(1, 2 - len(mean))),
            begin.sigma,
            seed=seed,
            population_size=population,
        )
        self._asked: list[Array] = []
        self.recent_return = -np.inf
        """A moving average of the returns of the better half of each generation."""

    def ask(self) -> list[ScaledTree]:
        self._asked = [self._search.ask() for _ in range(self._search.population_size)]
        return list(map(self._tree_from, self._asked))

    def tell(self, returns: Array) -> None:
        self._search.tell(list(zip(self._asked, (-returns).tolist(), strict=True)))
        better_half = float(np.sort(returns)[len(returns) // 2 :].mean())
        before = self.recent_return
        self.recent_return = better_half if np.isinf(before) else 0.7 * before + 0.3 * better_half

    @property
    def centre(self) -> ScaledTree:
        return self._tree_from(self._search.mean)

    def _tree_from(self, vector: Array) -> ScaledTree:
        tests, leaves = self._start.tests.copy(), self._start.leaves.copy()
        split = np.count_nonzero(self._free_tests)
        tests[self._free_tests] = vector[:split]
        leaves[self._free_leaves] = vector[split:][: np.count_nonzero(self._free_leaves)]
        return ScaledTree(self._start.shape, tests, leaves)


class Refiner:
    """A refiner tunes a tree for its return by CMA-ES, within a budget of environment steps.

    All candidates of a generation play the same starts, so that chance does not rank them.

    `drift_penalty` is the return that a candidate loses for being wholly unlike the oracle on
    `samples`. Without it, a tree drifts away from the oracle even where that gains nothing.
    """

    def __init__(
        self,
        env_batch: EnvBatch,
        recorded: Samples,
        settings: FitterSettings,
        steps: int,
        drift_penalty: float = 0,
    ) -> None:
        seed = settings.seed
        samples = ScaledSamples.of(recorded, settings, np.random.default_rng(seed))
        self._limits, self._states = recorded.limits, recorded.states()
        self._env_batch, self._scaling, self._budget = env_batch, samples.scaling, steps
        self._rng = np.random.default_rng(seed)
        rows = self._rng.permutation(len(samples.inputs))[:_PENALTY_ROWS]
        self._penalty_samples = samples.subset(rows)
        baseline = samples.scaling.loss.baseline_loss(self._penalty_samples.targets)
        total_baseline = float(baseline * self._penalty_samples.weights.sum())
        self._drift_penalty = drift_penalty / max(total_baseline, 1e-9)
        self._starts = training_starts(seed, Purpose.REFINING, scrambled=False)
        self._steps_played = self._games_played = 0

    def refine(self, tree: Tree, report: Callable[[int, int], None]) -> Tree:
        """Tune a tree's numbers. If no tuned tree beats it, return the tree unchanged."""
        if not 0 < tunable_count(tree) <= MAX_PARAMETERS:
            raise GrayboxError(
                f"Refining tunes from 1 to {MAX_PARAMETERS} numbers, and this tree has "
                f"{tunable_count(tree)}. Choose another --max-leaves, or leave --refine out."
            )
        sigmas = (0.05, 0.1, 0.2, 0.4) if self._env_batch.speed > 1 else (0.08,)
        finalists = self._finalists([self._start(tree, sigma) for sigma in sigmas], report)
        winner = self._winner([tree, *finalists])
        report(self._budget, self._budget)
        return winner

    def refine_best(self, trees: list[Tree], report: Callable[[int, int], None]) -> Tree:
        """Let the trees play as they are, and tune the best. A fast batch can tune several."""
        if self._env_batch.speed == 1:
            return self.refine(self.leader(trees), report)
        leaders = self._leaders(trees, _MOST_STARTS)
        starts = [self._start(tree, sigma) for tree in leaders for sigma in (0.15, 0.5)]
        winner = self._winner([leaders[0], *self._finalists(starts, report)])
        report(self._budget, self._budget)
        return winner

    def search_from_scratch(
        self, tree: Tree, leaves: int, report: Callable[[int, int], None]
    ) -> Tree:
        """Search for a tree with `leaves` leaves, both from `tree` and from random trees.

        Random starts help because the oracle's strategy may not suit so small a tree.
        """
        fitted = to_scaled(tree, self._scaling)
        single_leaf = ScaledTree(TreeShape.full(0), fitted.tests[:0], fitted.leaves[:1])
        pinned = self._limits.pinned(tree)
        starts = [
            _Start(self._grow_randomly(fitted, fitted, leaves), sigma, pinned)
            for sigma in (0.2, 0.4, 0.7, 1.0)
        ]
        starts += [
            _Start(self._grow_randomly(single_leaf, fitted, leaves), 0.7)
            for _ in range(_FRESH_STARTS)
        ]
        winner = self._winner(self._finalists(starts, report))
        report(self._budget, self._budget)
        return winner

    def leader(self, trees: list[Tree]) -> Tree:
        """Return the tree that plays best as it is."""
        return self._leaders(trees, 1)[0]

    def _start(self, tree: Tree, sigma: float) -> _Start:
        return _Start(to_scaled(tree, self._scaling), sigma, self._limits.pinned(tree))

    def _leaders(self, trees: list[Tree], count: int) -> list[Tree]:
        """Return the best few. Each heat drops the worse half."""
        returns, games = np.zeros((len(trees), 0)), 8 if self._env_batch.speed > 1 else 2
        while len(trees) > count:
            scaled = [to_scaled(tree, self._scaling) for tree in trees]
            returns = np.hstack([returns, self._returns(scaled, games)])
            is_spent = self._steps_played > _HEAT_SHARE * self._budget
            staying = count if is_spent else max(count, len(trees) // 2)
            order = np.argsort(-returns.mean(axis=1), kind="stable")[:staying]
            trees, returns, games = [trees[n] for n in order], returns[order], 2 * games
        return trees

    def _finalists(self, starts: list[_Start], report: Callable[[int, int], None]) -> list[Tree]:
        """Run CMA-ES from each start, and return late means of the leading run, within the limits.

        Runs that fall behind are dropped along the way.
        """
        population, games = (24, 3) if self._env_batch.speed > 1 else (14, 4)
        seeds = self._rng.integers(2**31, size=len(starts)).tolist()
        runs = [
            _CmaRun(start, self._scaling, population, seed)
            for start, seed in zip(starts, seeds, strict=True)
        ]
        games *= _FAST_GAMES_FACTOR if self._env_batch.speed > 1 else 1
        centres: list[ScaledTree] = []
        while (elapsed := self._steps_played / (_SEARCH_SHARE * self._budget)) < 1 or not centres:
            runs = runs[: max(1, round(len(starts) * min(1, 2 ** (1.5 - 6 * elapsed))))]
            candidates = [tree for run in runs for tree in run.ask()]
            returns = self._returns(candidates, games // len(runs)).mean(axis=1)
            for run, run_returns in zip(runs, returns.reshape(len(runs), -1), strict=True):
                run.tell(run_returns)
            runs.sort(key=lambda run: -run.recent_return)
            centres.append(runs[0].centre)
            report(min(self._steps_played, self._budget - 1), self._budget)
        finalists = [
            _without_small_weights(centres[-1], min_share) for min_share in (0, 0.05, 0.15)
        ]
        finalists.append(centres[3 * len(centres) // 4])
        trees = (
            self._limits.applied(from_scaled(t, self._scaling), self._states) for t in finalists
        )
        return [replace(t, lineage=structs.replace(t.lineage, refined=True)) for t in trees]

    def _winner(self, trees: list[Tree]) -> Tree:
        """Return the tree with the shortest rules among those that score as well as the best."""
        candidates = [to_scaled(tree, self._scaling) for tree in trees]
        steps_left = (1 - _SEARCH_SHARE) * self._budget
        games = steps_left * self._games_played / self._steps_played / len(trees)
        returns = self._returns(candidates, int(np.clip(games, 5, 1000)))
        behind = returns[returns.mean(axis=1).argmax()] - returns
        gaps, errors = behind.mean(axis=1), behind.std(axis=1) / np.sqrt(behind.shape[1])
        tied = np.flatnonzero(gaps <= errors / 2)
        return trees[min(tied, key=lambda index: (tunable_count(trees[index]), gaps[index]))]

    def _grow_randomly(self, tree: ScaledTree, fitted: ScaledTree, leaves: int) -> ScaledTree:
        """Split random leaves until the tree has `leaves` of them.

        New leaves are drawn from those of `fitted`. Every feature that varies gets a non-zero
        weight, as far as the limit on terms allows, so that CMA-ES may tune it.
        """
        varies, kept = np.append(True, self._scaling.spread > 0), tree.shape.leaves
        while tree.shape.leaves < leaves:
            leaf = int(self._rng.integers(tree.shape.leaves))
            tree = tree.split(leaf, self._rng.normal(0, 0.3, len(varies)))
        pool = self._scaling.loss.variants(fitted.leaves)
        new_leaves = np.resize(self._rng.permutation(pool), tree.leaves.shape)
        if kept > 1:
            new_leaves[:kept] = tree.leaves[:kept]
        tests = (tree.tests + 1e-9) * varies
        if most := self._limits.max_terms:
            tests[:, 1:] *= (-abs(tests[:, 1:])).argsort().argsort() < most
        return ScaledTree(tree.shape, tests, new_leaves)

    def _returns(self, candidates: Sequence[ScaledTree], games: int) -> Array:
        """Return the returns of all candidates on the same new starts, as (candidates, games)."""
        seeds = [start.seed for start in islice(self._starts, games)] * len(candidates)
        actor = population_actor(candidates, games, self._scaling)
        played = play_in_lockstep(self._env_batch, self._scaling.view, actor, seeds)
        self._steps_played += played.steps
        self._games_played += len(seeds)
        returns = played.returns.reshape(-1, games)
        penalised = candidates if self._drift_penalty else ()
        for tree_returns, tree in zip(returns, penalised, strict=False):
            leaf_of = tree.leaf_of(self._penalty_samples.inputs)
            drift = row_losses(self._penalty_samples, tree.leaves, leaf_of).sum()
            tree_returns -= self._drift_penalty * drift
        return returns


def _without_small_weights(tree: ScaledTree, min_share: float) -> ScaledTree:
    """Drop the weights that are less than `min_share` of their test's length."""
    slopes = abs(tree.tests[:, 1:])
    kept = slopes >= min_share * np.linalg.norm(slopes, axis=1, keepdims=True)
    return replace(tree, tests=tree.tests * np.insert(kept, 0, True, axis=1))

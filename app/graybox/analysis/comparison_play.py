"""Letting two models play the same seeds, and asking both for a move at every step."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
from scipy import stats

from graybox.analysis.comparison_result import Contrast
from graybox.analysis.scoring import over_workers
from graybox.envs.episode_starts import Start
from graybox.play.policy import Policy, decisions_of
from graybox.play.rollout import Move, play
from graybox.progress import Progress
from graybox.spaces.actions import ActionSpace
from graybox.spaces.arrays import Array, stack_legal
from graybox.trees.audit_result import Estimate
from graybox.views.view import View

_BATCH = 128
_MOST_ROWS, _MOST_NUMBERS = 40_000, 8_000_000
_MOST_CONTRASTS, _LEAST_CONTRAST = 3, 5
_ROUNDING = 1e-6
"""A network's answer varies by about this share of a control's range with the size of a batch."""


@dataclass(frozen=True)
class AskedSteps:
    """These are steps at which both models were asked for a move."""

    states: Array
    """The named features, as (steps, features)."""
    a: Array
    b: Array
    differ: Array
    weights: Array
    """The number of played steps that each of these stands for."""

    @staticmethod
    def joined(parts: Sequence["AskedSteps"]) -> "AskedSteps":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return AskedSteps(*map(np.concatenate, columns))

    def subset(self, rows: Array) -> "AskedSteps":
        return AskedSteps(*(column[rows] for column in vars(self).values()))

    def thinned(self, most: int, rng: np.random.Generator) -> "AskedSteps":
        """Keep at most so many agreements, and as many disagreements, so that rare ones stay."""
        parts = []
        for rows in map(np.flatnonzero, (self.differ, ~self.differ)):
            kept = self.subset(rng.permutation(rows)[:most])
            kept.weights[:] *= len(rows) / max(1, len(kept.weights))
            parts.append(kept)
        return AskedSteps.joined(parts)


@dataclass(frozen=True)
class AskedGame:
    seed: int
    score: float
    length: int
    disagreements: int
    gap_sums: Array
    largest_gaps: Array
    """These two hold a number for each continuous control."""
    sample: AskedSteps


@dataclass(frozen=True)
class ModelPair:
    a: Policy
    b: Policy
    views: tuple[View, ...]
    """The views whose named features, side by side, describe a state."""
    tolerance: float

    def games_of(
        self, player: Policy, seeds: Sequence[int], progress: Progress, task: str
    ) -> list[AskedGame]:
        """Let one of the two play in its own mode, and return its games in the order of seeds."""
        width = 1 + sum(view.shape[0] for view in self.views)
        most = max(2, min(_MOST_ROWS, _MOST_NUMBERS // width) // (4 * len(seeds)))
        apart = self.a.portable and self.b.portable and player.env.budget.uses_workers
        games: list[AskedGame] = []
        progress(task, 0, len(seeds))
        for game in over_workers(partial(self._played, player, most), seeds, apart=apart):
            games.append(game)
            progress(task, len(games), len(seeds))
        return sorted(games, key=lambda game: game.seed)

    def _played(self, player: Policy, most: int, seeds: Sequence[int]) -> Iterator[AskedGame]:
        # Each view is observed once, as finding objects costs more than playing.
        views = list(dict.fromkeys([player.view, self.a.view, self.b.view, *self.views]))
        asked = [model.in_mode(model.best_mode) for model in (self.a, self.b)]
        moves = play(player, map(Start, seeds), views[1:])
        parts: dict[int, list[AskedSteps]] = defaultdict(list)
        while batch := list(islice(moves, _BATCH)):
            steps = self._asked(asked, batch, views)
            owners = np.array([move.episode.start.seed for move in batch])
            for seed, episode in {m.episode.start.seed: m.episode for m in batch}.items():
                parts[seed].append(steps.subset(owners == seed))
                if episode.step.over:
                    yield self._game(seed, episode.score, AskedSteps.joined(parts.pop(seed)), most)

    def _asked(self, models: list[Policy], batch: list[Move], views: list[View]) -> AskedSteps:
        def seen(view: View) -> Array:
            place = views.index(view)
            return np.stack([move.observations[place] for move in batch])

        legal, space = stack_legal([move.legal for move in batch]), self.a.env.action_space
        a, b = (decisions_of(model, seen(model.view), legal).actions for model in models)
        states = np.hstack([np.zeros((len(batch), 0)), *map(seen, self.views)])
        differ = np.count_nonzero(_leads(space, a, b, self.tolerance), axis=1) > 0
        return AskedSteps(np.nan_to_num(states), a, b, differ, np.ones(len(batch)))

    def _game(self, seed: int, score: float, steps: AskedSteps, most: int) -> AskedGame:
        space = self.a.env.action_space
        gaps = abs(space.scores_of(steps.a) - space.scores_of(steps.b))[:, : len(space.bounds)]
        sample = steps.thinned(most, np.random.default_rng(seed))
        counts = len(steps.differ), int(steps.differ.sum())
        return AskedGame(seed, score, *counts, gaps.sum(axis=0), gaps.max(axis=0), sample)


def _leads(space: ActionSpace, a: Array, b: Array, tolerance: float) -> Array:
    """Return 1 for each option or control that A sets higher than B, and -1 for lower.

    The result is (steps, scores). Actions that do the same count as one.
    """
    merged = np.eye(space.size)[space.canonical_actions()]
    gaps = (space.scores_of(a) - space.scores_of(b)) @ merged
    widths = np.ptp(space.bounds or [(0, 1)], axis=1)
    leads: Array = np.sign(gaps) * (abs(gaps) > max(tolerance / 100, _ROUNDING) * widths)
    return leads


def disagreement_of(games: Sequence[Sequence[AskedGame]]) -> Estimate:
    """Return the percentage of steps with a disagreement, given the games of each seed.

    The steps of one game are much alike, so the interval rests on how the seeds differ.
    """
    lengths = np.array([sum(game.length for game in own) for own in games])
    counts = np.array([sum(game.disagreements for game in own) for own in games])
    rate = float(counts.sum() / lengths.sum())
    error = stats.sem(counts - rate * lengths) / lengths.mean()
    half_width = float(stats.t.ppf(0.975, len(games) - 1) * error)
    return Estimate(100 * rate, 100 * max(rate - half_width, 0), 100 * min(rate + half_width, 1))


def contrasts_in(steps: AskedSteps, space: ActionSpace, tolerance: float) -> list[Contrast]:
    """Return the commonest ways in which the two differ on these steps."""
    steps = steps.subset(steps.differ)
    a, b = space.scores_of(steps.a), space.scores_of(steps.b)
    leads, names = _leads(space, steps.a, steps.b, tolerance), space.bin_names()
    shares = 100 * steps.weights / steps.weights.sum()
    found = []
    for span in space.spans:
        rows = leads[:, span].any(axis=1)
        options = np.stack([own[rows, span].argmax(axis=1) for own in (a, b)], axis=1) + span.start
        pairs, which = np.unique(options, axis=0, return_inverse=True)
        totals = np.bincount(which.ravel(), shares[rows]).tolist()
        found += [Contrast(names[x], names[y], n) for (x, y), n in zip(pairs, totals, strict=True)]
    for control, name in enumerate(space.names[: len(space.bounds)]):
        for rows in filter(np.any, (leads[:, control] > 0, leads[:, control] < 0)):
            means = (np.average(own[rows, control], weights=shares[rows]) for own in (a, b))
            first, second = (f"{name} = {mean:z.3g}" for mean in means)
            found.append(Contrast(first, second, float(shares[rows].sum())))
    found.sort(key=lambda contrast: -contrast.share)
    return found[:1] + [own for own in found[1:_MOST_CONTRASTS] if own.share >= _LEAST_CONTRAST]

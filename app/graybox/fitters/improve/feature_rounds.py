"""The games of DAgger's rounds on named features."""

from collections.abc import Callable
from itertools import islice

import numpy as np

from graybox.envs.episode_starts import Purpose, training_starts
from graybox.fitters.improve.counted_batch import CountedBatch
from graybox.fitters.samples import Samples
from graybox.play.lockstep import LockstepResult, joined, play_policy
from graybox.play.policy import Policy
from graybox.spaces.arrays import Array, legal_rows
from graybox.trees.tree import Tree
from graybox.views.view import View

_GAMES_AT_ONCE, _MOST_GAMES = 10, 100
_MOST_ORACLE_STEPS = 20_000
_FEWEST_ORACLE_STEPS = 5_000
"""Where games are short, more than `_MOST_GAMES` are played to get this many steps."""
_FEWEST_GAMES = 4
_SHORT_GAMES_AT_ONCE, _MOST_OVERRUN = 25, 2


class FeatureRounds:
    """This player scores a tree against the oracle on the same starts.

    The oracle plays a set of starts first, and each tree then plays a few of them. Comparing the
    two start by start removes the effect of easy and hard starts from the score.
    """

    def __init__(self, oracle: Policy, view: View, seed: int) -> None:
        self._oracle, self._view = oracle, view
        self.env_batch = CountedBatch(oracle.env.make_batch(exact=False))
        starts = training_starts(seed, Purpose.DAGGER, scrambled=False)
        self._seeds: list[int] = []
        self._oracle_games: list[LockstepResult] = []
        while games := self._games_wanted():
            seeds = [start.seed for start in islice(starts, games)]
            self._oracle_games.append(self._play(oracle, seeds))
            self._seeds += seeds
        self._oracle_returns = np.concatenate([games.returns for games in self._oracle_games])
        self._next_start = 0

    def _games_wanted(self) -> int:
        steps = self._oracle_steps / self._oracle.env.pace
        if len(self._seeds) < _MOST_GAMES:
            return _GAMES_AT_ONCE * (steps < _MOST_ORACLE_STEPS)
        return _MOST_GAMES * (steps < _FEWEST_ORACLE_STEPS)

    @property
    def game_length(self) -> float:
        return self._oracle_steps / len(self._seeds)

    @property
    def _oracle_steps(self) -> int:
        return sum(games.steps for games in self._oracle_games)

    def add_oracle_play(self, samples: Samples) -> None:
        for games in self._oracle_games:
            self._label(games, samples)

    def play_round(
        self, tree: Tree, samples: Samples | None, steps: int, report: Callable[[int, int], None]
    ) -> float:
        count = min(max(round(steps / self.game_length), _FEWEST_GAMES), len(self._seeds))
        chosen = (self._next_start + np.arange(count)) % len(self._seeds)
        self._next_start += count
        games = self._play_while_affordable(tree, [self._seeds[game] for game in chosen], steps)
        chosen = chosen[: len(games.returns)]
        if samples is not None:
            self._label(games, samples, max_rows=steps)
        return float(
            self._oracle_returns.mean() + (games.returns - self._oracle_returns[chosen]).mean()
        )

    def _play_while_affordable(self, tree: Tree, seeds: list[int], steps: int) -> LockstepResult:
        """Where the oracle's games are short, a tree that dithers plays far longer ones."""
        if len(seeds) <= _MOST_GAMES:
            return self._play(tree, seeds)
        played: list[LockstepResult] = []
        for first in range(0, len(seeds), _SHORT_GAMES_AT_ONCE):
            played.append(self._play(tree, seeds[first : first + _SHORT_GAMES_AT_ONCE]))
            if sum(games.steps for games in played) > _MOST_OVERRUN * steps:
                break
        return joined(played)

    def _play(self, policy: Policy, seeds: list[int]) -> LockstepResult:
        return play_policy(self.env_batch, policy, seeds, [self._view, self._oracle.view])

    def _label(self, games: LockstepResult, samples: Samples, max_rows: int | None = None) -> None:
        """Label the states of `games` with the oracle's scores, and add them to `samples`.

        At most `max_rows` are kept, so that a tree that dithers until the time limit does not swamp
        the samples.
        """
        rng = np.random.default_rng(self._next_start)
        rows: Array = np.sort(rng.permutation(games.steps)[:max_rows])
        for_tree, for_oracle = (observations[rows] for observations in games.observations)
        legal = legal_rows(games.legal, rows)
        samples.add(
            for_tree, self._oracle.decide(for_oracle, [rng] * len(rows), legal).scores, legal
        )

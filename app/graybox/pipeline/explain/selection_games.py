"""The games that choose among trees on named features. The final score comes from others."""

from collections.abc import Sequence
from math import inf

import numpy as np

from graybox.analysis.relative_score import Baselines, RelativeScore
from graybox.envs.engine import EnvBatch
from graybox.play.lockstep import LockstepResult, joined, play_policy
from graybox.play.policy import Policy, decisions_of
from graybox.progress import Progress
from graybox.spaces.arrays import Array, Legal, legal_rows
from graybox.trees.tree import Tree
from graybox.views.view import View

_FIRST_SHARE, _FEWEST_FIRST = 5, 10
"""A tree plays one in five of the games first, and the rest only if it may still reach its aim."""
_DOUBT = 2.5
_STATES = 4_000


class SelectionGames:
    def __init__(
        self, oracle: Policy, view: View, batch: EnvBatch, seeds: Sequence[int], progress: Progress
    ) -> None:
        self._batch, self._view, self._seeds = batch, view, seeds
        self._met: dict[int, tuple[Tree, Array, Legal]] = {}

        def returns(policy: Policy, seeds: Sequence[int], progress: Progress, task: str) -> Array:
            progress(task, 0, len(seeds))
            is_oracle = policy is oracle
            games = play_policy(batch, policy, seeds, [view, oracle.view] if is_oracle else ())
            if is_oracle:
                (self._states, seen), self._legal = _some_states(games)
                at_its_best = oracle.in_mode(oracle.best_mode)
                self._wanted = decisions_of(at_its_best, seen, self._legal).actions
            progress(task, len(seeds), len(seeds), f"score {games.returns.mean():.1f}")
            return games.returns

        self.baselines = Baselines(oracle, seeds, progress, returns)

    def score(self, tree: Tree, aim: float) -> RelativeScore:
        """Score a tree. One that clearly keeps less than `aim` percent drops out early."""
        first = max(len(self._seeds) // _FIRST_SHARE, _FEWEST_FIRST)
        if self._batch.speed > 1 or 2 * first > len(self._seeds):
            first = len(self._seeds)
        games = play_policy(self._batch, tree, self._seeds[:first], [self._view])
        (states,), legal = _some_states(games)
        self._met[id(tree)] = tree, states, legal
        if rest := self._seeds[first:]:
            early = self.baselines.estimate(games.returns)
            if early.kept + _DOUBT * early.kept_error < aim:
                return RelativeScore(early.score, inf, early.kept, inf)
            games = joined([games, play_policy(self._batch, tree, rest, [self._view])])
        return self.baselines.relative_score(games.returns)

    def states_met(self, tree: Tree) -> tuple[Array, Legal]:
        """Return some states of a tree's own games or, if it has played none, of the oracle's."""
        _, states, legal = self._met.get(id(tree), (tree, self._states, self._legal))
        return states, legal

    def agreement(self, tree: Tree) -> float:
        """Return the percentage of the oracle's moves in these games that a tree makes too."""
        moves = decisions_of(tree, self._states, self._legal).actions
        return tree.env.action_space.agreement(moves, self._wanted)


def _some_states(games: LockstepResult) -> tuple[list[Array], Legal]:
    rows = np.random.default_rng(0).permutation(games.steps)[:_STATES]
    return [states[rows] for states in games.observations], legal_rows(games.legal, rows)

"""Ranking games by their costs, their failures and their scores."""

from collections.abc import Sequence

import numpy as np

from graybox.analysis.failures.game_records import GameRecord
from graybox.analysis.failures.key_history import KeyHistory
from graybox.spaces.arrays import Array
from graybox.trees.failure_report import GameMoment

_LISTED, _MOST_COSTLY, _MOST_FAILED = 5, 3, 2
_WORST_SHARE = 0.2


class GameRanking:
    """A cost is worse than a failure, and both are worse than any low score."""

    def __init__(self, games: Sequence[GameRecord], keys: Sequence[KeyHistory]) -> None:
        self.games = games
        self.costs = [key for key in keys if key.role == "cost"]
        self._successes = [key for key in keys if key.role == "success"]
        none = np.zeros(len(games))
        self._scores = np.array([game.score for game in games])
        self._has_cost = sum((key.counts for key in self.costs), none) > 0
        self._cost = sum((key.amounts for key in self.costs), none)
        self._failed = sum((key.failed for key in self._successes), none) > 0

    def worst_games(self) -> tuple[GameMoment, ...]:
        """List the costliest games, failed ones and the lowest scores, each for its own reason."""
        by_score = np.argsort(self._scores, kind="stable")
        by_cost = by_score[np.argsort(-self._cost[by_score], kind="stable")]
        listed = {
            game: self._first_cost(game)
            for game in by_cost[self._has_cost[by_cost]][:_MOST_COSTLY].tolist()
        }
        failed = [game for game in by_score[self._failed[by_score]].tolist() if game not in listed]
        listed |= {game: self._failure(game) for game in failed[:_MOST_FAILED]}
        is_poor = self._has_cost | self._failed | (self._scores < self._scores.max())
        for game in by_score[is_poor[by_score]][:_LISTED].tolist():
            if game not in listed and (len(listed) < _LISTED or game == by_score[0]):
                listed[game] = self._failure(game) if self._failed[game] else self._low_score(game)
        return tuple(listed.values())

    def worst_group(self) -> tuple[Array, str]:
        """Return which games count as the worst, and what makes them so.

        They are all games with a fault if those are at most half, and else the worst fifth.
        """
        for faulty, words in ((self._has_cost, "with a cost"), (self._failed, "that failed")):
            if 0 < 2 * faulty.sum() <= len(faulty):
                return faulty, words
            if faulty is self._has_cost and np.ptp(self._cost):
                return _highest(self._cost), "with the most cost"
        return _highest(-self._scores), "with the lowest scores"

    def _first_cost(self, game: int) -> GameMoment:
        occurring = [key for key in self.costs if key.events[game].count]
        return moment_of(min(occurring, key=lambda key: key.events[game].first), game)

    def _failure(self, game: int) -> GameMoment:
        if self._has_cost[game]:
            return self._first_cost(game)
        record, key = self.games[game], next(own for own in self._successes if own.failed[game])
        why = f"{key.key} not true at the end"
        return GameMoment(record.seed, record.steps - 1, record.score, why)

    def _low_score(self, game: int) -> GameMoment:
        """Point at the move that lost most, if one stands out, and else at the last."""
        if self._has_cost[game]:
            return self._first_cost(game)
        record = self.games[game]
        step, lowest = int(record.rewards.argmin()), record.rewards.min()
        if lowest < 0 and 2 * np.count_nonzero(record.rewards == lowest) < record.steps:
            why = f"a low score, and its lowest reward, {lowest:.3g}, at step {step:,}"
            return GameMoment(record.seed, step, record.score, why)
        return GameMoment(record.seed, record.steps - 1, record.score, "a low score; its last move")


def moment_of(key: KeyHistory, game: int) -> GameMoment:
    record = key.games[game]
    return GameMoment(record.seed, key.events[game].first, record.score, key.describe(game))


def _highest(values: Array) -> Array:
    """Mark the highest fifth with all that tie with it, but none that ties with the lowest."""
    least = np.sort(values)[-max(1, round(_WORST_SHARE * len(values)))]
    return np.asarray((values >= least) & (values > values.min()))

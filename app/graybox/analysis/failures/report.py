"""Putting together the report of where a model fails, from its games and its oracle's."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from graybox.analysis.failures.game_records import GameRecord
from graybox.analysis.failures.info_rows import info_rows, is_constant
from graybox.analysis.failures.key_history import KeyHistory, keys_of
from graybox.analysis.failures.leaves import costly_leaves, suspect_leaves
from graybox.analysis.failures.worst_games import GameRanking, moment_of
from graybox.play.policy import Policy
from graybox.trees.failure_report import FailureReport, InfoKey
from graybox.trees.tree import Tree

MOST_KEYS = 200
"""A report holds at most this many keys, besides costs and successes, as audits are stored."""

Report = TypeVar("Report", bound=FailureReport)
KeyPair = tuple[KeyHistory, KeyHistory | None]
"""A pair holds one key's history in the model's games, and in its oracle's on the same seeds."""


def key_pairs(
    games: Sequence[GameRecord], oracle_games: Sequence[GameRecord] | None
) -> list[KeyPair]:
    """Return every key of either player: costs and successes, rare keys, others, and constants."""
    pairs = [
        (KeyHistory(key, games), KeyHistory(key, oracle_games) if oracle_games else None)
        for key in keys_of([*games, *(oracle_games or ())])
    ]

    def rank(pair: KeyPair) -> tuple[bool, ...]:
        own, players = pair[0], [player for player in pair if player]
        is_rare = any(player.is_rare for player in players)
        return own.role != "cost", own.role is None, not is_rare, is_constant(players)

    return sorted(pairs, key=rank)


def with_failures(
    result: Report, policy: Policy, games: Sequence[GameRecord], pairs: Sequence[KeyPair]
) -> Report:
    kept = MOST_KEYS + sum(own.role is not None for own, _ in pairs)
    unread = {key for game in games for key in game.info.left_out}
    ranking = GameRanking(games, [own for own, _ in pairs])
    tree = policy if isinstance(policy, Tree) else None
    return replace(
        result,
        info={own.key: _info_key(own, oracle) for own, oracle in pairs[:kept]},
        info_left_out=(*sorted(unread), *(own.key for own, _ in pairs[kept:]))[:MOST_KEYS],
        worst_games=ranking.worst_games(),
        worst_leaves=suspect_leaves(tree, ranking) if tree else (),
        costly_leaves=costly_leaves(tree, ranking) if tree else (),
    )


def _info_key(own: KeyHistory, oracle: KeyHistory | None) -> InfoKey:
    example = moment_of(own, int(own.counts.argmax())) if own.is_rare and not own.role else None
    return InfoKey(
        own.role, own.figures, oracle.figures if oracle else None, info_rows(own, oracle), example
    )

"""The leaves that the worst games pass through more than others do, and those that incur costs."""

from collections import Counter

import numpy as np

from graybox.analysis.failures.worst_games import GameRanking
from graybox.prose import counted
from graybox.spaces.arrays import Array
from graybox.trees.failure_report import CostlyLeaf, SuspectLeaf
from graybox.trees.tree import Tree
from graybox.trees.wording import wording_of

_SHUFFLES, _LEVEL = 999, 0.05
_MOST_GAMES = 1_000
"""The test takes at most this many of the worst games, and as many of the others."""
_MOST_LEAVES = 3


def suspect_leaves(tree: Tree, ranking: GameRanking) -> tuple[SuspectLeaf, ...]:
    """Compare each leaf's share of a game's moves between the worst games and the others."""
    is_worst, words = ranking.worst_group()
    worst, others = (np.flatnonzero(group)[:_MOST_GAMES] for group in (is_worst, ~is_worst))
    if not len(worst):
        return ()
    games = [ranking.games[game] for game in (*worst, *others)]
    shares = np.array(
        [100 * np.bincount(game.ends, minlength=tree.shape.nodes) / game.steps for game in games]
    )
    nodes = np.flatnonzero(np.ptp(shares, axis=0) > 1e-9)
    if not len(nodes):
        return ()
    leads, p_values = _permutation_test(shares[:, nodes], len(worst))
    found = []
    for place in np.argsort(-leads, kind="stable")[:_MOST_LEAVES]:
        if (p_value := float(p_values[place])) <= _LEVEL:
            name = _leaf_name(tree, node := int(nodes[place]))
            high, low = (float(part.mean()) for part in np.split(shares[:, node], [len(worst)]))
            sentence = (
                f"{name} makes {high:.3g} % of the moves in the "
                f"{counted(int(is_worst.sum()), 'game', 'games')} {words}, "
                f"and {low:.3g} % in the others."
            )
            found.append(SuspectLeaf(node, name, high, low, p_value, sentence))
    return tuple(found)


def _permutation_test(shares: Array, worst: int) -> tuple[Array, Array]:
    """Return how far the first `worst` rows of (games, leaves) lead, and each leaf's p-value.

    A lead is held against the largest that any leaf has after the games are shuffled, as in
    Westfall and Young's method, so a tree of many leaves raises no more false alarms.
    """
    standard = (shares - shares.mean(axis=0)) / shares.std(axis=0)
    groups = np.tile(np.arange(len(shares)) < worst, (_SHUFFLES, 1))
    by_chance = (np.random.default_rng(0).permuted(groups, axis=1) @ standard).max(axis=1)
    leads = standard[:worst].sum(axis=0)
    return leads, (1 + (by_chance[:, None] >= leads - 1e-9).sum(axis=0)) / (1 + _SHUFFLES)


def costly_leaves(tree: Tree, ranking: GameRanking) -> tuple[CostlyLeaf, ...]:
    """Count each leaf's moves that were answered with a cost, with the highest count first."""
    counts: Counter[int] = Counter()
    for number, game in enumerate(ranking.games if ranking.costs else ()):
        steps = {step for key in ranking.costs for step in key.events[number].steps or ()}
        counts.update(game.ends[sorted(steps)].tolist())
    ranked = counts.most_common()
    return tuple(CostlyLeaf(node, _leaf_name(tree, node), moves) for node, moves in ranked)


def _leaf_name(tree: Tree, node: int) -> str:
    leaf = node - tree.shape.inner
    move = f" ({', '.join(wording_of(tree).leaf(leaf))})" if tree.has_fixed_choices else ""
    return f"Leaf {leaf + 1}{move}"

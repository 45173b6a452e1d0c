"""Agreement with the oracle on the states that the tree reached."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from graybox.analysis.audit.confidence_intervals import percentage
from graybox.analysis.audit.played_games import PlayedGame
from graybox.play.policy import Policy, score_gaps
from graybox.spaces.arrays import Array, Floats, Legal
from graybox.trees.audit_result import Fidelity
from graybox.trees.tree import Tree

_CRITICAL_QUANTILE = 0.75


def fidelity_of(tree: Tree, oracle: Policy, games: Sequence[PlayedGame]) -> Fidelity:
    """Measure the agreement on all states, and on the quarter where the action matters most.

    The second figure is None if the oracle gives only its actions, and no scores.
    """
    space, moves, oracle_scores = tree.env.action_space, [], []
    for game in games:
        for_tree, for_oracle = game.samples
        rngs = [np.random.default_rng(0)] * len(for_tree)
        oracle_scores.append(scores := oracle.decide(for_oracle, rngs, game.legal).scores)
        own = tree.decide(for_tree, rngs, game.legal).actions
        moves.append((own, space.best(scores, game.legal)))
    overall = percentage([space.agreement(*pair) / 100 for pair in moves])
    if oracle.score_kind == space.plain_scores:
        return Fidelity(overall, None)
    importance = [
        _importance(oracle, scores, game.legal)
        for scores, game in zip(oracle_scores, games, strict=True)
    ]
    threshold = np.quantile(np.concatenate(importance), _CRITICAL_QUANTILE)
    critical = [
        space.agreement(own[chosen], wanted[chosen]) / 100
        for (own, wanted), gaps in zip(moves, importance, strict=True)
        if (chosen := gaps >= threshold).any()
    ]
    return Fidelity(overall, percentage(critical))


def _importance(oracle: Policy, scores: Floats, legal: Legal) -> Floats:
    """Return how far the best legal score leads the mean of the legal ones, over all choices.

    A move that the mask forces is thus of no importance.
    """
    space, kind = oracle.env.action_space, oracle.score_kind
    ends = np.cumsum(space.groups[:-1], dtype=int)
    allowed = np.ones(scores.shape, bool) if legal is None else legal
    choices = zip(
        np.hsplit(space.among_legal(scores, kind, legal), ends),
        np.hsplit(allowed, ends),
        strict=True,
    )
    gaps: Floats = np.sum(
        [score_gaps(own, kind, partial(_legal_mean, mask)) for own, mask in choices], axis=0
    )
    return gaps


def _legal_mean(legal: Array, scores: Floats, axis: int) -> Floats:
    means: Floats = scores.mean(axis=axis, where=legal)
    return means

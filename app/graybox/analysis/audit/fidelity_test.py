"""Agreement with the oracle on the states that the tree reached."""

from collections.abc import Sequence

import numpy as np

from graybox.analysis.audit.confidence_intervals import percentage
from graybox.analysis.audit.played_games import PlayedGame
from graybox.analysis.fidelity import agreement_with
from graybox.play.policy import Policy, score_gaps
from graybox.trees.audit_result import Fidelity
from graybox.trees.tree import Tree

_CRITICAL_QUANTILE = 0.75


def fidelity_of(tree: Tree, oracle: Policy, games: Sequence[PlayedGame]) -> Fidelity:
    """Measure the agreement on all states, and on the quarter where the action matters most.

    The second figure is None if the oracle gives only its actions, and no scores.
    """
    moves = []
    for game in games:
        for_tree, for_oracle = game.samples
        rngs = [np.random.default_rng(0)] * len(for_tree)
        moves.append((tree.decide(for_tree, rngs).actions, oracle.decide(for_oracle, rngs).scores))
    overall = percentage([agreement_with(tree, *pair) / 100 for pair in moves])
    if oracle.score_kind == tree.env.action_space.plain_scores:
        return Fidelity(overall, None)
    importance = [score_gaps(scores, oracle.score_kind, np.mean) for _, scores in moves]
    threshold = np.quantile(np.concatenate(importance), _CRITICAL_QUANTILE)
    critical = [
        agreement_with(tree, actions[chosen], scores[chosen]) / 100
        for (actions, scores), gaps in zip(moves, importance, strict=True)
        if (chosen := gaps >= threshold).any()
    ]
    return Fidelity(overall, percentage(critical))

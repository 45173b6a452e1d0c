"""The deletion test: does an answer flip when the evidence shown for it is hidden?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np

from graybox.analysis.audit.confidence_intervals import percentage
from graybox.analysis.audit.input_masking import Masking
from graybox.analysis.audit.played_games import PlayedGame
from graybox.spaces.arrays import Array, Legal, legal_rows
from graybox.trees.audit_result import Deletion
from graybox.trees.tree import Tree

_HIDDEN_SHARE = 0.05

_Flips = list[tuple[bool, bool]]
"""A list with one pair for each answer of a node.

The pair tells whether hiding the strongest evidence flips it, and whether hiding other inputs does.
"""


def deletion_test(
    tree: Tree, games: Sequence[PlayedGame], masking: Masking, seed: int
) -> tuple[Deletion | None, dict[int, Deletion]]:
    """Return the result over all answers, and the result of each node that gave any."""
    rng = np.random.default_rng(seed)
    by_node: dict[int, list[_Flips]] = defaultdict(list)
    overall = []
    for game in games:
        flips: dict[int, _Flips] = defaultdict(list)
        for row, observation in enumerate(game.samples[0]):
            legal = legal_rows(game.legal, row)
            for node, *pair in _flips_on_path(tree, observation, legal, masking, rng):
                flips[node].append((bool(pair[0]), bool(pair[1])))
        for node, pairs in flips.items():
            by_node[node].append(pairs)
        if flips:
            overall.append([pair for pairs in flips.values() for pair in pairs])
    found = {node: _summarise(played) for node, played in by_node.items()}
    return _summarise(overall) if overall else None, found


def _flips_on_path(
    tree: Tree, observation: Array, legal: Legal, masking: Masking, rng: np.random.Generator
) -> Iterator[tuple[int, bool, bool]]:
    """Yield each node on the path, with its pair of results as `_Flips` describes them."""
    deviations = observation.ravel() - masking.usual
    active = np.flatnonzero(np.bincount(masking.positions, abs(deviations) > masking.noise_floor))
    if len(active) < 2:
        return
    count = ceil(_HIDDEN_SHARE * len(active))
    for node, weights, margin in _answers(tree, observation, legal):
        evidence = np.bincount(masking.positions, weights * deviations)[active]
        ranked = np.sort(evidence)[::-1]
        others = rng.choice(ranked[count:], count, replace=False)
        yield node, ranked[:count].sum() > margin, others.sum() > margin


def _answers(tree: Tree, observation: Array, legal: Legal) -> Iterator[tuple[int, Array, float]]:
    """Yield each node on the path, the weights that favour its answer, and its margin.

    A linear leaf gives an answer for each choice: its best legal option, whose margin is the lead
    over the next best.
    """
    centred = observation.ravel() - tree.centre
    leaf = int(tree.hard_leaves(observation[None])[0])
    *questions, end = tree.shape.path_to(tree.shape.inner + leaf)
    for node in questions:
        margin = float(tree.weights[node] @ centred + tree.bias[node])
        yield node, tree.weights[node] * (1 if margin > 0 else -1), abs(margin)
    if tree.slopes is None or not tree.has_scored_choices:
        return
    slopes = tree.slopes[leaf]
    logits = tree.values[leaf] + slopes @ centred
    for span in tree.env.action_space.spans:
        options = [n for n in range(span.start, span.stop) if legal is None or legal[n]]
        if len(options) > 1:
            second, best = sorted(options, key=logits.__getitem__)[-2:]
            yield end, slopes[best] - slopes[second], float(logits[best] - logits[second])


def _summarise(games: list[_Flips]) -> Deletion:
    strongest, others = np.array([np.mean(flips, axis=0) for flips in games]).T
    return Deletion(percentage(strongest), percentage(others), percentage(strongest - others, -100))

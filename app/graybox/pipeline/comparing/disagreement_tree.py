"""Finding, testing and describing the tree of the states in which two models disagree."""

from collections.abc import Sequence

import numpy as np

from graybox.analysis.comparison_play import AskedSteps, ModelPair, contrasts_in
from graybox.analysis.comparison_result import (
    Contrast,
    DisagreementLeaf,
    DisagreementQuestion,
    DisagreementTree,
    HeldOutAccount,
)
from graybox.exports.text_json_dot import branches
from graybox.pipeline.comparing.columns import plain_columns, with_sums
from graybox.pipeline.comparing.growing import (
    ChanceTree,
    grown,
    pruned,
    rate_of,
    rounded,
    variance_of,
)
from graybox.trees.wording import wording_of

_SUMS_MUST_SAVE = 0.9
"""Sums are harder to read than single features, so their tree must cost this much less."""


def disagreement_tree(
    pair: ModelPair, by_seed: Sequence[AskedSteps], max_leaves: int
) -> DisagreementTree | None:
    """Return the tree, or None if no question tells their disagreements from their agreements.

    Half of the seeds grow it, a quarter prune it, and a quarter test it. Both models' games of a
    seed stay together, because they begin alike.
    """
    parts = by_seed[::2], by_seed[3::4] or by_seed[::2], by_seed[1::4]
    fitted, pruning, held_out = map(AskedSteps.joined, parts)
    known, plain = AskedSteps.joined([fitted, pruning]), plain_columns(pair)
    simple, slanted = (
        pruned(grown(columns, fitted, max_leaves), fitted, pruning)
        for columns in (plain, with_sums(plain, pair, fitted))
    )
    pays = slanted.cost(pruning) < _SUMS_MUST_SAVE * simple.cost(pruning)
    found = rounded(slanted if pays else simple, known)
    if found.tree.leaves == 1:
        return None
    tree, wording = found.tree, wording_of(found.tree)
    questions = [
        DisagreementQuestion(wording.question(node), found.columns.names_in(weights != 0), *sides)
        for node, (weights, sides) in enumerate(
            zip(tree.weights, tree.shape.children.tolist(), strict=True)
        )
    ]
    leaves = _leaves(found, pair, AskedSteps.joined(by_seed))
    text = "\n".join(branches(tree, wording.question, lambda leaf: _lines(leaves[leaf])))
    account = _account(found, held_out, rate_of(known), len(parts[-1]))
    return DisagreementTree(text + "\n", questions, leaves, account)


def _leaves(found: ChanceTree, pair: ModelPair, steps: AskedSteps) -> list[DisagreementLeaf]:
    ends = found.leaves_of(steps)
    return [
        DisagreementLeaf(
            float(100 * own.weights.sum() / steps.weights.sum()),
            100 * rate_of(own) if own.differ.any() else 0,
            contrasts_in(own, pair.a.env.action_space, pair.tolerance),
        )
        for own in (steps.subset(ends == leaf) for leaf in range(found.tree.leaves))
    ]


def _account(
    found: ChanceTree, steps: AskedSteps, usual_rate: float, episodes: int
) -> HeldOutAccount | None:
    if not (variance := variance_of(steps)):
        return None
    is_marked = found.chances(steps) > usual_rate
    return HeldOutAccount(
        episodes,
        100 * max(0, 1 - found.error(steps) / variance),
        100 * float(np.average(is_marked, weights=steps.weights)),
        100 * float(np.average(is_marked, weights=steps.weights * steps.differ)),
    )


def spell_percent(percent: float) -> str:
    """Spell a percentage so that only none reads as 0, and only all as 100."""
    if 0 < percent < 0.1 or 99.9 < percent < 100 - 1e-9:
        return "under 0.1 %" if percent < 1 else "over 99.9 %"
    has_decimal = 0 < percent < 10 or 99 < percent <= 99.9
    return f"{percent:.{int(has_decimal)}f} %"


def spell_contrast(contrast: Contrast) -> str:
    return f"A: {contrast.a}, B: {contrast.b} ({spell_percent(contrast.share)})"


def _lines(leaf: DisagreementLeaf) -> list[str]:
    share = f"{spell_percent(leaf.share)} of the steps"
    if not leaf.disagreement:
        return [f"{share}: they always agree"]
    headline = f"{share}: they disagree on {spell_percent(leaf.disagreement)}"
    shown = leaf.contrasts if leaf.disagreement >= 1 else []
    return [headline, *(f"  {spell_contrast(contrast)}" for contrast in shown)]

"""Proposing the question by which a leaf is best split, and saying what that rests on."""

from contextlib import suppress
from itertools import islice

import numpy as np

from graybox.analysis.oracle_opinion import OracleOpinion
from graybox.envs.episode_starts import Purpose, training_starts
from graybox.errors import GrayboxError
from graybox.fitters.leaf_split import LabelledStates, best_split, even_split
from graybox.fitters.shaping.limits import TreeLimits
from graybox.play.rollout import play
from graybox.prose import counted
from graybox.replay.draft_messages import Proposal
from graybox.replay.drafts import editable
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.time_limit import for_at_most
from graybox.replay.visited_states import oracle_examples
from graybox.settings.verbs import ExplainSettings
from graybox.spaces.arrays import stack_legal
from graybox.trees.revisions import leaf_place
from graybox.trees.tree import Tree

_STEPS = 6_000
_SECONDS = 3
_FEWEST_STATES = 20


def propose_split(loaded: LoadedModel, node: int, *, can_play: bool) -> Proposal:
    tree = editable(loaded.policy).in_mode("hard")
    leaf, opinion = leaf_place(tree, node), loaded.oracle_opinion().result() if can_play else None
    rows, basis = _examples(tree, leaf), "the moves in the tree's stored examples"
    if opinion and len((played := _own_play(tree, leaf, opinion)).states) >= _FEWEST_STATES:
        rows, basis = played, "the oracle's moves in this tree's own play"
    features = _askable(tree)
    reaching = f"{counted(len(rows.states), 'state', 'states')} that reached this leaf"
    if split := best_split(tree, node, rows, features):
        before, after = (_agreement(each, rows) for each in (tree, split.applied(tree)))
        if after > before:
            return Proposal(
                split,
                f"This question best fits {basis}, on {reaching}. Agreement on those goes from "
                f"{before:.1f} % to {after:.1f} % {tree.env.action_space.agreement_unit}.",
            )
    reason = f"No question fits {basis} any better, on {reaching}."
    if not len(rows.states):
        reason = "No state with a move of the oracle's reaches this leaf, so none is proposed."
    return Proposal(
        even_split(tree, node, rows.states, features),
        f"{reason} Both sides keep the old move: set the question and the moves yourself.",
    )


def _askable(tree: Tree) -> list[int]:
    """List the features that were allowed when the tree was made, unless they have new names."""
    left_out = set(tree.view.drawing_aids())
    features, ignore = (tuple(tree.settings.get(key) or ()) for key in ("features", "ignore"))
    settings = ExplainSettings(features=features, ignore=ignore)
    with suppress(GrayboxError):
        left_out.update(TreeLimits.of(settings, tree.env, tree.view).hidden)
    places = range(len(tree.features))
    return [place for place in places if place not in left_out] or list(places)


def _own_play(tree: Tree, leaf: int, opinion: OracleOpinion) -> LabelledStates:
    starts = training_starts(0, Purpose.DAGGER, scrambled=False)
    played = islice(play(tree, starts, [opinion.oracle.view], emulators=1), _STEPS)
    moves = [
        move
        for move in for_at_most(_SECONDS, played)
        if move.decisions.path_ends()[move.row] == tree.shape.inner + leaf
    ]
    if not moves:
        return _no_states(tree)
    states, seen = (np.stack([move.observations[view] for move in moves]) for view in (0, 1))
    legal = stack_legal([move.legal for move in moves])
    return LabelledStates(states, opinion.decide(seen, legal).actions, legal)


def _examples(tree: Tree, leaf: int) -> LabelledStates:
    if (examples := oracle_examples(tree)) is None:
        return _no_states(tree)
    reaches = tree.hard_leaves(examples.observations) == leaf
    actions = tree.env.action_space.parse(examples.actions[reaches])
    if actions is None:
        return _no_states(tree)
    return LabelledStates(examples.observations[reaches], actions)


def _no_states(tree: Tree) -> LabelledStates:
    return LabelledStates(np.zeros((0, len(tree.features))), np.zeros(0))


def _agreement(tree: Tree, rows: LabelledStates) -> float:
    actions = tree.decide(rows.states, [], rows.legal).actions
    return tree.env.action_space.agreement(actions, rows.actions)

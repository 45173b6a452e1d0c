"""Proofs in words, for the command line and the Lab."""

from itertools import compress

import numpy as np

from graybox.errors import GrayboxError
from graybox.prose import listed, some
from graybox.trees.proof.check import Proof, own_proofs
from graybox.trees.proof.plain_states import named_values, shortest, spell_values
from graybox.trees.proof.requirement import read_requirements
from graybox.trees.tree import Tree

ONE_DECISION = (
    "A proof is about one decision of the hard path, in any state within the bounds that the "
    "environment declares. It says nothing of where the game goes."
)


def describe_proof(tree: Tree, proof: Proof) -> list[str]:
    """Return the verdict on one rule, and then what a reader needs to believe it."""
    if proof.counterexample is None:
        idle = "But no state meets its condition, so it says nothing. Check its numbers and units."
        return [f"holds: {proof.rule}", *[idle] * (not proof.applies), *proof.warnings]
    assert proof.leaf is not None
    values = deciding_values(tree, proof)
    rest = " (the other features play no part)" * (len(values) < len(proof.counterexample))
    state = ", ".join(values) + rest if values else "any state"
    lines = [f"broken: {proof.rule}", f"counterexample: {state}"]
    space = tree.env.action_space
    if proof.legal and not all(proof.legal):
        legal = zip(space.labels(), proof.legal, strict=True)
        lines.append(f"The legal moves are {listed([own.name for own, is_on in legal if is_on])}.")
    lines.append(f"There, leaf {proof.leaf + 1} would {space.verb} {proof.move}. {_origin(proof)}")
    return lines


def deciding_values(tree: Tree, proof: Proof) -> list[str]:
    """Spell what the rule, the path and the leaf ask about in a counterexample, if there is one."""
    if proof.counterexample is None or proof.state is None or proof.leaf is None:
        return []
    [rule], shown = read_requirements(tree.env, tree.view, [proof.rule]), proof.counterexample
    # Single precision has digits that mean nothing, unless they decide the case.
    short = np.array([[shortest(value) for value in proof.state]])
    if rule.when.where(short)[0] and tree.hard_leaves(short)[0] == proof.leaf:
        shown = named_values(tree.features, short[0])
    path = tree.shape.path_to(tree.shape.inner + proof.leaf)[:-1]
    used = np.asarray(tree.weights[path].any(axis=0))
    used |= tree.slopes is not None and tree.slopes[proof.leaf].any(axis=0)
    used[list(rule.features)] = True
    names = {own.quantity_name for own in compress(tree.features, used)}
    return spell_values({name: shown[name] for name in shown if name in names}, tree.features)


def _origin(proof: Proof) -> str:
    if proof.seed is not None:
        return f"It does so at step {proof.step} of the game with seed {proof.seed}."
    if proof.met_in_play:
        return "That state comes from the play to which the tree was fitted."
    return "Graybox worked that state out, and did not meet it in play."


def caveats(tree: Tree, proofs: list[Proof]) -> list[str]:
    """Say what these proofs do not cover."""
    notes = [ONE_DECISION]
    if tree.env.masked:
        notes.append("Under a mask, a rule counts as broken only if a legal move would keep it.")
    if tree.mode != "hard":
        notes.append(f"This tree is stored in mode {tree.mode}, in which it may act otherwise.")
    if outside := proofs[0].outside_bounds:
        notes.append(
            f"In play, {some(outside)} left the declared bounds, and no proof covers such states."
        )
    return notes


def broken_requirements(tree: Tree) -> list[str]:
    """Return a sentence for each rule of the tree's own that it cannot be proved to keep."""
    sentences = []
    for rule, proof in own_proofs(tree):
        if isinstance(proof, GrayboxError):
            sentences.append(f"The tree's rule {rule!r} could not be checked. {proof}")
        elif proof.leaf is not None:
            sentences.append(
                f"The tree breaks its rule {rule!r}, by {proof.move} in leaf {proof.leaf + 1}. "
                "`gray check` gives a state in which it does."
            )
    return sentences

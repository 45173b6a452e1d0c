"""Why a tree made its move, and why not another, each in one sentence."""

from collections.abc import Callable, Mapping
from math import log

import numpy as np
from msgspec import Struct

from graybox.errors import GrayboxError
from graybox.prose import listed
from graybox.spaces.arrays import Array
from graybox.trees.formulas import spell_roughly
from graybox.trees.interventions import StepDecision
from graybox.trees.tree import Trace, Tree
from graybox.trees.tree_shape import LEFT, RIGHT
from graybox.trees.wording import wording_of

NodeNames = Mapping[int, str]

CLOSE_CALL = log(60 / 40)
"""A margin below this is less than 60 % sure."""


class WhyNot(Struct):
    sentence: str
    turns: list[tuple[int, bool]]
    """The fewest questions that must answer otherwise, root first, and whether each must go right.
    Empty if the hard path makes that choice already or no leaf does."""


def why(turn: StepDecision, names: NodeNames) -> str:
    space, taken = turn.policy.env.action_space, turn.interventions.action is not None
    you = f"You play {space.spell(turn.action)}. " * taken
    verb = space.verb + "s" * (not taken)
    does = f"{'would ' * taken}{verb} {space.spell(turn.choice)}"
    if not isinstance(turn.policy, Tree):
        return f"{you}The oracle {does}. It is a black box, so it has no path to show."
    return you + _Explainer(turn, names).why(does)


def why_not(turn: StepDecision, rival: int, names: NodeNames) -> WhyNot:
    """Of the hard path. `rival` is an action, or a leaf from 0 if actions are continuous."""
    check_rival(turn.policy, rival)
    return _Explainer(turn, names).why_not(rival)


def check_rival(tree: object, rival: int) -> None:
    if not isinstance(tree, Tree):
        raise GrayboxError("An oracle has no questions to turn. Load a tree to ask it why not.")
    choices = _rivals_of(tree).count
    if rival >= choices:
        raise GrayboxError(f"This tree has {choices} choices. Give a rival below {choices}.")


class _RivalActions:
    """Where leaves choose, the alternatives to a move are the other actions."""

    verb = "choose"

    def __init__(self, tree: Tree) -> None:
        self._tree, self.count = tree, tree.env.action_space.size

    def name(self, rival: int, title_of: Callable[[int], str]) -> str:
        return self._tree.env.action_space.spell(rival)

    def leaves_for(self, rival: int, seen: Array) -> list[int]:
        return np.flatnonzero(self._tree.leaf_outputs(seen).argmax(axis=1) == rival).tolist()


class _RivalLeaves:
    """Continuous actions are too many to name, so the alternatives are the other leaves."""

    verb = "reach"

    def __init__(self, tree: Tree) -> None:
        self._first_leaf, self.count = tree.shape.inner, tree.leaves

    def name(self, rival: int, title_of: Callable[[int], str]) -> str:
        return title_of(self._first_leaf + rival)

    def leaves_for(self, rival: int, seen: Array) -> list[int]:
        return [rival]


def _rivals_of(tree: Tree) -> _RivalActions | _RivalLeaves:
    return _RivalActions(tree) if tree.chooses else _RivalLeaves(tree)


class _Explainer:
    def __init__(self, turn: StepDecision, names: NodeNames) -> None:
        assert isinstance(turn.policy, Tree)
        assert isinstance(turn.decision, Trace)
        self._tree, self._turn, self._names = turn.policy, turn, names
        self._wording = wording_of(turn.policy)
        self._margins, self._forced = turn.decision.margins[0], dict(turn.interventions.forced)

    def why(self, does: str) -> str:
        tree, (*asked, leaf) = self._tree, self._turn.path
        if not asked:
            return f"It asks nothing, and {does}."
        ways = zip(asked, [*asked[1:], leaf], strict=True)
        because = [self._clause(node, to == tree.shape.children[node, RIGHT]) for node, to in ways]
        if tree.mode == "soft":
            return f"It {does} from all leaves together, and at the likeliest {listed(because)}."
        if tree.mode == "soft-stochastic" and tree.score_kind == "probabilities":
            because.append(f"{self._title(leaf)} draws it")
        elif tree.has_scored_choices:
            because.append(f"{self._title(leaf)} scores it highest")
        elif leaf in self._names:
            does += f" at {self._title(leaf)}"
        return f"It {does}, because {listed(because)}."

    def why_not(self, rival: int) -> WhyNot:
        tree, inner = self._tree, self._tree.shape.inner
        # (inner, leaves): where the way to a leaf goes against a question's answer.
        to_leaves = tree.shape.turns[:, :, inner:]
        against = np.where(self._margins[:, None] > 0, to_leaves[LEFT], to_leaves[RIGHT])
        counts, costs = against.sum(axis=0), np.abs(self._margins) @ against
        rivals = _rivals_of(tree)
        wanted, givers = rivals.name(rival, self._title), rivals.leaves_for(rival, self._turn.seen)
        if not givers:
            return self._said(self._never(wanted, rival, int(counts.argmin())), [])
        leaf = min(givers, key=lambda giver: (counts[giver], costs[giver]))
        nodes = np.flatnonzero(against[:, leaf]).tolist()
        if not nodes:
            return self._said(f"it does {rivals.verb} {wanted}", [])
        turns = [(node, bool(self._margins[node] <= 0)) for node in nodes]
        musts = [
            f"{self._title(node)} would have to say {self._answer(node, right)} ({self._gap(node)})"
            for node, right in turns
        ]
        return self._said(f"for {wanted}, {listed(musts)}", turns)

    def _never(self, wanted: str, rival: int, leaf: int) -> str:
        tree = self._tree
        if tree.slopes is None:
            return f"no leaf chooses {wanted}, so the tree never does"
        logits = tree.leaf_outputs(self._turn.seen)[leaf]
        return (
            f"no leaf would choose {wanted} here: in {self._title(tree.shape.inner + leaf)} it "
            f"scores {spell_roughly(logits.max() - logits[rival])} below the winner"
        )

    def _said(self, sentence: str, turns: list[tuple[int, bool]]) -> WhyNot:
        sentence = "on the hard path, " * (self._tree.mode != "hard") + sentence
        return WhyNot(f"{sentence[0].upper()}{sentence[1:]}.", turns)

    def _clause(self, node: int, right: bool) -> str:
        title, answer, margin = self._title(node), self._answer(node, right), self._margins[node]
        if node in self._forced:
            return f"{title} is forced to say {answer}"
        if right != (margin > 0):
            return f"{title} is taken as {answer} against the odds"
        narrowly = " (narrowly)" * bool(abs(margin) < CLOSE_CALL)
        fact = None if node in self._names else self._wording.fact(node, right=right)
        return (fact or f"{title} says {answer}") + narrowly

    def _gap(self, node: int) -> str:
        if node in self._forced:
            return "it is forced now"
        return self._wording.shortfall(node, self._margins[node])

    def _title(self, node: int) -> str:
        if node in self._names:
            return f"“{self._names[node]}”"
        inner = self._tree.shape.inner
        return f"question {node + 1}" if node < inner else f"leaf {node - inner + 1}"

    def _answer(self, node: int, right: bool) -> str:
        return self._wording.answers(is_named=node in self._names)[int(right)]

"""Why a tree made its move, and why not another, each in one sentence."""

from collections.abc import Mapping
from math import log

import numpy as np
from msgspec import Struct

from graybox.envs.spec import Action, EnvSpec
from graybox.errors import GrayboxError
from graybox.spaces.action_labels import action_labels
from graybox.trees.formulas import spell_question
from graybox.trees.interventions import StepDecision
from graybox.trees.tree import Trace, Tree
from graybox.trees.tree_shape import LEFT, RIGHT

NodeNames = Mapping[int, str]

CLOSE_CALL = log(60 / 40)
"""A margin below this is less than 60 % sure."""
_LONGEST_RULE = 48
_MOST_CONTROLS = 2


class WhyNot(Struct):
    sentence: str
    turns: list[tuple[int, bool]]
    """The fewest questions that must answer otherwise, root first, and whether each must go right.
    Empty if the hard path makes that choice already or no leaf does."""


def why(turn: StepDecision, names: NodeNames) -> str:
    env, taken = turn.policy.env, turn.interventions.action is not None
    you = f"You play {_spell_move(env, turn.action)}. " * taken
    verb = ("read" if env.images else "set" if env.is_continuous else "choose") + "s" * (not taken)
    does = f"{'would ' * taken}{verb} {_spell_move(env, turn.choice)}"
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
    choices = tree.leaves if tree.env.is_continuous else len(tree.env.actions)
    if rival >= choices:
        raise GrayboxError(f"This tree has {choices} choices. Give a rival below {choices}.")


class _Explainer:
    def __init__(self, turn: StepDecision, names: NodeNames) -> None:
        assert isinstance(turn.policy, Tree)
        assert isinstance(turn.decision, Trace)
        self._tree, self._turn, self._names = turn.policy, turn, names
        self._margins, self._forced = turn.decision.margins[0], dict(turn.interventions.forced)

    def why(self, does: str) -> str:
        tree, (*asked, leaf) = self._tree, self._turn.path
        if not asked:
            return f"It asks nothing, and {does}."
        ways = zip(asked, [*asked[1:], leaf], strict=True)
        because = [self._clause(node, to == tree.shape.children[node, RIGHT]) for node, to in ways]
        if tree.mode == "soft":
            return f"It {does} from all leaves together, and at the likeliest {_listed(because)}."
        if tree.mode == "soft-stochastic" and not tree.env.is_continuous:
            because.append(f"{self._title(leaf)} draws it")
        elif tree.slopes is not None and not tree.env.is_continuous:
            because.append(f"{self._title(leaf)} scores it highest")
        elif leaf in self._names:
            does += f" at {self._title(leaf)}"
        return f"It {does}, because {_listed(because)}."

    def why_not(self, rival: int) -> WhyNot:
        tree, inner = self._tree, self._tree.shape.inner
        # (inner, leaves): where the way to a leaf goes against a question's answer.
        to_leaves = tree.shape.turns[:, :, inner:]
        against = np.where(self._margins[:, None] > 0, to_leaves[LEFT], to_leaves[RIGHT])
        counts, costs = against.sum(axis=0), np.abs(self._margins) @ against
        outputs = tree.leaf_outputs(self._turn.seen)
        if tree.env.is_continuous:
            wanted, givers = self._title(inner + rival), [rival]
        else:
            wanted = action_labels(tree.env)[rival].name
            givers = np.flatnonzero(outputs.argmax(axis=1) == rival).tolist()
        if not givers:
            return self._said(self._never(wanted, rival, int(counts.argmin())), [])
        leaf = min(givers, key=lambda giver: (counts[giver], costs[giver]))
        nodes = np.flatnonzero(against[:, leaf]).tolist()
        if not nodes:
            return self._said(f"it does {'reach' if tree.env.bounds else 'choose'} {wanted}", [])
        turns = [(node, bool(self._margins[node] <= 0)) for node in nodes]
        musts = [
            f"{self._title(node)} would have to say {self._answer(node, right)} ({self._gap(node)})"
            for node, right in turns
        ]
        return self._said(f"for {wanted}, {_listed(musts)}", turns)

    def _never(self, wanted: str, rival: int, leaf: int) -> str:
        tree = self._tree
        if tree.slopes is None:
            return f"no leaf chooses {wanted}, so the tree never does"
        logits = tree.leaf_outputs(self._turn.seen)[leaf]
        return (
            f"no leaf would choose {wanted} here: in {self._title(tree.shape.inner + leaf)} it "
            f"scores {_about(logits.max() - logits[rival])} below the winner"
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
        rule = spell_question(self._tree, node)
        if node in self._names or not self._tree.features or len(rule) > _LONGEST_RULE:
            return f"{title} says {answer}{narrowly}"
        total, _, threshold = rule.rpartition(" > ")
        return f"{total} {'>' if right else '≤'} {threshold}{narrowly}"

    def _gap(self, node: int) -> str:
        tree, margin = self._tree, abs(self._margins[node])
        if node in self._forced:
            return "it is forced now"
        if tree.features:
            way = "fall" if self._margins[node] > 0 else "rise"
            return f"its sum must {way} by {_about(margin / tree.sharpness[node])}"
        return f"it is {_about(margin)} short"

    def _title(self, node: int) -> str:
        if node in self._names:
            return f"“{self._names[node]}”"
        inner = self._tree.shape.inner
        return f"question {node + 1}" if node < inner else f"leaf {node - inner + 1}"

    def _answer(self, node: int, right: bool) -> str:
        is_worded = node in self._names or self._tree.features
        return (("no", "yes") if is_worded else ("left", "right"))[int(right)]


def _spell_move(env: EnvSpec, action: Action) -> str:
    if isinstance(action, int):
        return action_labels(env)[action].name
    if len(action) > _MOST_CONTROLS:
        return f"{len(action)} controls"
    return _listed([f"{name} = {v:.2f}" for name, v in zip(env.actions, action, strict=True)])


def _about(number: float) -> str:
    return np.format_float_positional(number, 2, unique=False, fractional=False, trim="-")


def _listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))

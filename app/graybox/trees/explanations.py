"""Sentences that say why a tree made its move, and why it did not make another."""

from collections.abc import Callable, Mapping
from itertools import groupby
from math import log

import numpy as np
from msgspec import Struct

from graybox.errors import GrayboxError
from graybox.prose import listed, listed_clauses
from graybox.spaces.arrays import Array, Legal, legal_rows
from graybox.trees.evidence_split import Split
from graybox.trees.formulas import spell_roughly
from graybox.trees.interventions import StepDecision
from graybox.trees.tree import Trace, Tree
from graybox.trees.tree_shape import LEFT, RIGHT
from graybox.trees.wording import ANSWERS, wording_of

NodeNames = Mapping[int, str]
Splits = Mapping[int, Split]

CLOSE_CALL = log(60 / 40)
"""A margin below this is less than 60 % sure."""


class WhyNot(Struct):
    sentence: str
    turns: list[tuple[int, bool]]
    """The fewest questions that must answer otherwise, and whether each must go right.

    The root comes first. The list is empty if the hard path makes that choice already, or if no
    leaf does.
    """


def why(decision: StepDecision, names: NodeNames, splits: Splits | None = None) -> str:
    """Say why the model chose its action at this step, and what the split sums are due to."""
    space = decision.policy.env.action_space
    is_overridden = decision.interventions.action is not None and not decision.refuses_takeover
    prefix = f"You play {space.spell(decision.action)}. " * is_overridden
    prefix += "Your move is not legal here. " * decision.refuses_takeover
    verb = f"would {space.verb}" if is_overridden else f"{space.verb}s"
    move = space.spell(decision.choice)
    if not isinstance(decision.policy, Tree):
        return f"{prefix}The oracle {verb} {move}. It is a black box, so it has no path to show."
    sentence = prefix + _Explainer(decision, names).why(verb, move, splits or {})
    forbidden, legal = decision.forbidden_choice, decision.legal
    if forbidden is None or legal is None:
        return sentence
    is_wanted = space.scores_of(np.array([forbidden]))[0] > 0
    illegal = [space.names[at] for at in np.flatnonzero(is_wanted & ~legal)]
    verb = "are" if illegal[1:] else "is"
    return f"{sentence} That is its best legal move: {listed(illegal)} {verb} not legal here."


def why_not(decision: StepDecision, alternative: int, names: NodeNames) -> WhyNot:
    """Say what would have to change for the hard path to choose an alternative.

    `alternative` is an action, or a leaf counted from 0 if actions are continuous.
    """
    check_alternative(decision.policy, alternative)
    return _Explainer(decision, names).why_not(alternative)


def check_alternative(tree: object, alternative: int) -> None:
    if not isinstance(tree, Tree):
        raise GrayboxError("An oracle has no questions to turn. Load a tree to ask it why not.")
    choices = _alternatives_of(tree).count
    if alternative >= choices:
        raise GrayboxError(f"This tree has {choices} choices. Give a rival below {choices}.")


def _with_causes(clauses: list[tuple[str, str]]) -> str:
    """Join clauses, each with its cause. Neighbours that share a cause say it once."""
    parts = []
    for cause, group in groupby(clauses, key=lambda pair: pair[1]):
        own = [clause for clause, _ in group]
        together = {1: "", 2: "both "}.get(len(own), "all ")
        parts.append(listed(own) + f", {together}{cause}" * bool(cause))
    return listed_clauses(parts)


class _AlternativeActions:
    """Where leaves choose, the alternatives to a move are the other actions."""

    verb = "choose"

    def __init__(self, tree: Tree) -> None:
        self._tree, self.count = tree, tree.env.action_space.size

    def name(self, alternative: int, title_of: Callable[[int], str]) -> str:
        return self._tree.env.action_space.labels()[alternative].name

    def leaves_for(self, alternative: int, observation: Array, legal: Legal) -> list[int]:
        space = self._tree.env.action_space
        choices = space.best(self._tree.leaf_outputs(observation), legal_rows(legal, None))
        return np.flatnonzero(space.scores_of(choices)[:, alternative]).tolist()


class _AlternativeLeaves:
    """Continuous actions are too many to name, so the alternatives are the other leaves."""

    verb = "reach"

    def __init__(self, tree: Tree) -> None:
        self._first_leaf, self.count = tree.shape.inner, tree.leaves

    def name(self, alternative: int, title_of: Callable[[int], str]) -> str:
        return title_of(self._first_leaf + alternative)

    def leaves_for(self, alternative: int, observation: Array, legal: Legal) -> list[int]:
        return [alternative]


def _alternatives_of(tree: Tree) -> _AlternativeActions | _AlternativeLeaves:
    return _AlternativeActions(tree) if tree.has_discrete_actions else _AlternativeLeaves(tree)


class _Explainer:
    def __init__(self, decision: StepDecision, names: NodeNames) -> None:
        assert isinstance(decision.policy, Tree)
        assert isinstance(decision.output, Trace)
        self._tree, self._decision, self._names = decision.policy, decision, names
        self._wording = wording_of(decision.policy)
        self._margins = decision.output.margins[0]
        self._forced = dict(decision.interventions.forced)

    def why(self, verb: str, move: str, splits: Splits) -> str:
        tree, (*asked, leaf) = self._tree, self._decision.path
        if not asked:
            return f"It asks nothing, and {verb} {move}."
        edges = zip(asked, [*asked[1:], leaf], strict=True)
        answers = [(node, bool(child == tree.shape.children[node, RIGHT])) for node, child in edges]
        own = [
            (node, right)
            for node, right in answers
            if right == (self._margins[node] > 0) and node not in {*self._forced, *self._names}
        ]
        facts = self._wording.observations(own, self._decision.seen)
        clauses = (
            (
                facts[node] if node in facts else self._clause(node, to),
                self._cause(node, to, splits),
            )
            for node, to in answers
        )
        because = [(clause, cause) for clause, cause in clauses if clause]
        if tree.mode == "soft":
            return (
                f"It {verb} {move} from all leaves together, "
                f"and at the likeliest {_with_causes(because)}."
            )
        if tree.mode == "soft-stochastic" and tree.score_kind == "probabilities":
            because.append((f"{self._title(leaf)} draws it", ""))
        elif tree.has_scored_choices:
            because.append(self._preference(leaf, splits.get(leaf)))
        elif leaf in self._names:
            move += f" at {self._title(leaf)}"
        if any(cause for _, cause in because):
            return f"It {verb} {move}: {_with_causes(because)}."
        return self._wording.reasoned(verb, move, [clause for clause, _ in because])

    def _cause(self, node: int, right: bool, splits: Splits) -> str:
        """An answer that was drawn against the odds is not due to the evidence."""
        split = splits.get(node)
        return split.cause if split and right == (split.total > 0) else ""

    def _preference(self, leaf: int, split: Split | None) -> tuple[str, str]:
        if not (split and split.moves):
            return f"{self._title(leaf)} scores it highest", ""
        rival = self._tree.env.action_space.labels()[split.moves[1]].name
        return f"{self._title(leaf)} prefers it to {rival}", split.cause or "for several reasons"

    def why_not(self, alternative: int) -> WhyNot:
        tree, inner = self._tree, self._tree.shape.inner
        # `against` is (inner, leaves), and is 1 where a leaf's path goes against an answer.
        to_leaves = tree.shape.turns[:, :, inner:]
        against = np.where(self._margins[:, None] > 0, to_leaves[LEFT], to_leaves[RIGHT])
        counts, costs = against.sum(axis=0), np.abs(self._margins) @ against
        alternatives = _alternatives_of(tree)
        wanted = alternatives.name(alternative, self._title)
        legal = self._decision.legal
        if legal is not None and not legal[alternative]:
            return self._result(f"{wanted} is not legal here", [])
        candidates = alternatives.leaves_for(alternative, self._decision.seen, legal)
        if not candidates:
            return self._result(self._never_chosen(wanted, alternative, int(counts.argmin())), [])
        leaf = min(candidates, key=lambda candidate: (counts[candidate], costs[candidate]))
        nodes = np.flatnonzero(against[:, leaf]).tolist()
        if not nodes:
            return self._result(f"it does {alternatives.verb} {wanted}", [])
        turns = [(node, bool(self._margins[node] <= 0)) for node in nodes]
        requirements = [
            f"{self._title(node)} would have to say {ANSWERS[right]} ({self._shortfall(node)})"
            for node, right in turns
        ]
        return self._result(f"for {wanted}, {listed(requirements)}", turns)

    def _never_chosen(self, wanted: str, alternative: int, leaf: int) -> str:
        tree = self._tree
        if tree.slopes is None and tree.env.masked:
            return f"no leaf would choose {wanted} among the moves that are legal here"
        if tree.slopes is None:
            return f"no leaf chooses {wanted}, so the tree never does"
        logits = tree.leaf_outputs(self._decision.seen)[leaf]
        return (
            f"no leaf would choose {wanted} here: in {self._title(tree.shape.inner + leaf)} it "
            f"scores {spell_roughly(logits.max() - logits[alternative])} below the winner"
        )

    def _result(self, sentence: str, turns: list[tuple[int, bool]]) -> WhyNot:
        sentence = "on the hard path, " * (self._tree.mode != "hard") + sentence
        return WhyNot(f"{sentence[0].upper()}{sentence[1:]}.", turns)

    def _clause(self, node: int, right: bool) -> str:
        title, answer, margin = self._title(node), ANSWERS[right], self._margins[node]
        if node in self._forced:
            return f"{title} is forced to say {answer}"
        if right != (margin > 0):
            return f"{title} is taken as {answer} against the odds"
        narrowly = " (narrowly)" * bool(abs(margin) < CLOSE_CALL)
        fact = None if node in self._names else self._wording.fact(node, right=right)
        return (fact or f"{title} says {answer}") + narrowly

    def _shortfall(self, node: int) -> str:
        if node in self._forced:
            return "it is forced now"
        return self._wording.shortfall(node, self._margins[node])

    def _title(self, node: int) -> str:
        if node in self._names:
            return f"“{self._names[node]}”"
        inner = self._tree.shape.inner
        return f"question {node + 1}" if node < inner else f"leaf {node - inner + 1}"

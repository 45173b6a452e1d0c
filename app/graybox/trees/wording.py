"""A tree's nodes in words: as rules on named features, or as references to its weight maps."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from math import ceil
from typing import ClassVar

import numpy as np
from msgspec import Struct

from graybox.prose import listed, listed_clauses
from graybox.spaces.arrays import Array
from graybox.spaces.features import Feature, flag_groups
from graybox.spaces.outliers import tamed
from graybox.trees.formulas import (
    asks_if_below,
    category_test,
    controls_of,
    least_whole,
    question_as_read,
    spell_number,
    spell_roughly,
    spell_sum,
)
from graybox.trees.object_sentences import ObjectSentences
from graybox.trees.tree import Tree

ANSWERS = ("no", "yes")
"""These are the words for going left and for going right."""
_LONGEST_RULE = 48


class Question(Struct):
    rule: str
    threshold: float
    sharpness: float
    """A margin divided by this is how far the rule's sum lies above its threshold."""
    usual: float
    """The standard deviation of that sum."""
    plain: str
    """The question in plain words, if the rule can be put so."""
    allowance: str
    """What else the rule weighs, which the plain words leave out."""
    below: bool = False
    """Whether the rule reads with `<`, so that it shows the sum and the threshold negated."""


class Rules(Struct):
    """Rules spell out a tree on named features."""

    questions: list[Question]
    leaves: list[list[str]]
    """The lines of each leaf: an action's name, or the leaf's formulas."""
    ranges: list[tuple[float, float, float]]
    """The lowest, the mean and the highest value of each feature in play."""


class Wording(ABC):
    reads_as_text: ClassVar[bool]
    """Whether its words alone say what the tree does."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    @abstractmethod
    def question(self, node: int) -> str:
        """Say when this question goes right."""

    @abstractmethod
    def shortfall(self, node: int, margin: float) -> str:
        """Say how far a question with this margin is from its other answer."""

    @abstractmethod
    def _linear_leaf(self, leaf: int) -> list[str]: ...

    def fact(self, node: int, *, right: bool) -> str | None:
        """State a question's answer as a fact, if that is short enough for a sentence."""
        return None

    def plain_question(self, node: int) -> tuple[str, str]:
        """Ask a question without a formula, and say what it allows for, if that can be done."""
        return "", ""

    def observations(self, answers: Sequence[tuple[int, bool]], seen: Array) -> dict[int, str]:
        """State what these answers say about the game now, for the nodes where that can be done.

        A node has an empty text if another one's says it all.
        """
        return {}

    def reasoned(self, verb: str, move: str, reasons: Sequence[str]) -> str:
        """Return the sentence that gives a move and its reasons."""
        join = listed_clauses if any(", " in reason for reason in reasons) else listed
        return f"It {verb} {move}, because {join(reasons)}."

    def rules(self) -> Rules | None:
        """Return all rules for the page, if there are any to read."""
        return None

    def leaf(self, leaf: int) -> list[str]:
        """Return a line for each of a leaf's choices or outputs. `leaf` counts from 0."""
        tree = self._tree
        if tree.has_fixed_choices:
            return tree.env.action_space.spell_each(tree.values[leaf], masked=tree.env.masked)
        return self._linear_leaf(leaf)

    def node(self, node: int) -> list[str]:
        inner = self._tree.shape.inner
        return [self.question(node)] if node < inner else self.leaf(node - inner)


class RuleWording(Wording):
    reads_as_text = True

    def question(self, node: int) -> str:
        return self._rule(node, right=True)

    def _rule(self, node: int, *, right: bool) -> str:
        features = self._tree.features
        if flags := category_test(self._tree, node):
            return _category_rule(features, flags, holds=right)
        question, is_below = question_as_read(self._tree, node)
        signs = "≥<" if is_below else "≤>"
        units = {features[term.feature].unit for term in question.terms}
        has_lead = any(term.weight == 1 for term in question.terms)
        unit = units.pop() if has_lead and len(units) == 1 else ""
        total = spell_sum(question.terms, [feature.term for feature in features])
        if (least := least_whole(self._tree, node)) is not None:
            return f"{total} {'≥' if right else '<'} {least} {unit}".rstrip()
        return f"{total} {signs[right]} {spell_number(question.number)} {unit}".rstrip()

    def shortfall(self, node: int, margin: float) -> str:
        if category_test(self._tree, node):
            return f"now {self._rule(node, right=margin > 0)}"
        if least_whole(self._tree, node) is not None:
            name = self._tree.features[int(self._tree.weights[node].argmax())].name
            steps = ceil(abs(margin) / self._tree.sharpness[node] - 1e-9)
            return f"{name} must {'fall' if margin > 0 else 'rise'} by {max(steps, 1)}"
        distance = spell_roughly(abs(margin) / self._tree.sharpness[node])
        falls = (margin > 0) != asks_if_below(self._tree, node)
        return f"its sum must {'fall' if falls else 'rise'} by {distance}"

    def fact(self, node: int, *, right: bool) -> str | None:
        rule = self._rule(node, right=right)
        return None if len(rule) > _LONGEST_RULE else rule

    def rules(self) -> Rules:
        tree = self._tree
        deviations = np.linalg.norm(tree.weights * tree.spread, axis=1)
        states = np.outer([-3, 3], tree.spread)
        if tree.examples:
            states = tamed(tree.examples.observations)
            deviations = (states @ tree.weights.T).std(axis=0)
        ranges = np.stack([states.min(axis=0), states.mean(axis=0), states.max(axis=0)], axis=1)
        numbers = zip(
            (0 - tree.bias).tolist(), tree.sharpness.tolist(), deviations.tolist(), strict=True
        )
        return Rules(
            questions=[
                Question(
                    self.question(node), *own, *self.plain_question(node), asks_if_below(tree, node)
                )
                for node, own in enumerate(numbers)
            ],
            leaves=[self.leaf(leaf) for leaf in range(tree.leaves)],
            ranges=[(low, mean, high) for low, mean, high in ranges.tolist()],
        )

    def _linear_leaf(self, leaf: int) -> list[str]:
        tree = self._tree
        names = [feature.term for feature in tree.features]
        outputs = zip(tree.env.action_space.names, controls_of(tree, leaf), strict=True)
        return ["the highest of"] * tree.has_scored_choices + [
            f"{output} = {spell_sum(formula.terms, names, formula.number)}"
            for output, formula in outputs
        ]


def _category_rule(features: Sequence[Feature], flags: list[int], *, holds: bool) -> str:
    group, labels = str(features[flags[0]].group), [str(features[flag].label) for flag in flags]
    if len(flags) > 1:
        return f"{group} is {'one' if holds else 'none'} of {', '.join(labels)}"
    others = [flag for flag in flag_groups(features)[group] if flag not in flags]
    if not holds and len(others) == 1:
        return features[others[0]].name
    return f"{group} is {'' if holds else 'not '}{labels[0]}"


class ObjectWording(RuleWording):
    """Rules on objects also read as facts about the screen."""

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self._sentences = ObjectSentences(tree)

    def plain_question(self, node: int) -> tuple[str, str]:
        return self._sentences.question(node), self._sentences.allowance(node)

    def observations(self, answers: Sequence[tuple[int, bool]], seen: Array) -> dict[int, str]:
        return self._sentences.facts(answers, seen)

    def shortfall(self, node: int, margin: float) -> str:
        change = self._sentences.shortfall(node, float(margin / self._tree.sharpness[node]))
        return change or super().shortfall(node, margin)

    def reasoned(self, verb: str, move: str, reasons: Sequence[str]) -> str:
        because = listed_clauses(reasons)
        return f"{f'It {verb} ' * verb.startswith('would')}{move}, because {because}."


class MapWording(Wording):
    reads_as_text = False

    def question(self, node: int) -> str:
        return f"map {node + 1} says yes"

    def shortfall(self, node: int, margin: float) -> str:
        return f"it is {spell_roughly(abs(margin))} short"

    def _linear_leaf(self, leaf: int) -> list[str]:
        return [self._tree.env.action_space.maps_rule.format(leaf=leaf + 1)]


_WORDINGS: dict[str, type[Wording]] = {
    "features": RuleWording,
    "objects": ObjectWording,
    "planes": MapWording,
}


def wording_of(tree: Tree) -> Wording:
    return _WORDINGS[tree.view.form](tree)

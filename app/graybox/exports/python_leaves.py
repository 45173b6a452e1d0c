"""What the leaves of an exported tree return, as Python source."""

from collections.abc import Iterator, Sequence

import numpy as np

from graybox.exports.python_spelling import constant, template
from graybox.trees.formulas import controls_of, spell_sum
from graybox.trees.tree import Tree

_CLIP = """

def clip(*action):
    return [min(max(value, low), high) for value, (low, high) in zip(action, BOUNDS)]
"""
_BEST = """

def best(*logits):
    return logits.index(max(logits))
"""


class LeafCode:
    """This spells a tree's leaves, which give the environment's own actions.

    If they are `mixed`, it takes more than `if` and `else` to play the tree.
    """

    def __init__(self, tree: Tree, terms: Sequence[str], *, mixed: bool) -> None:
        self._tree, self._space, self._terms = tree, tree.env.action_space, terms
        self._is_mixed, self._chooses = mixed, tree.has_discrete_actions
        self.mask_parameter = ", action_masks=None" * tree.env.masked
        self.mask_argument = ", action_masks=action_masks" * tree.env.masked

    def helper_lines(self) -> Iterator[str]:
        """Yield the constants and the functions that the leaves need."""
        tree, space = self._tree, self._space
        is_plain = not space.shape and space.counts_from_zero
        if not self._chooses:
            yield from [constant("BOUNDS", list(space.bounds)), _CLIP]
        elif self._is_mixed or tree.env.masked or (tree.has_scored_choices and not is_plain):
            yield constant("OPTIONS", list(map(list, space.option_numbers)))
            yield from [constant("ONE_CHOICE", not space.shape), template("choices")]
        elif tree.has_scored_choices:
            yield _BEST
        if self._is_mixed:
            yield ""
            yield constant("MODE", tree.mode)
            yield constant("CONTINUOUS", not self._chooses)
            yield constant("CHILDREN", tree.shape.children.tolist())
            yield template("inference_modes")

    def opinion(self, leaf: int) -> str:
        """Return the expression for a leaf's probabilities or controls, to be mixed."""
        if self._tree.has_fixed_choices:
            return repr(self._space.activate(self._tree.values[leaf]).tolist())
        return f"{'softmax' if self._chooses else 'clip'}({self._sums(leaf)})"

    def lines(self, leaf: int) -> list[str]:
        """Return the statement with which the hard path ends in a leaf."""
        tree, space = self._tree, self._space
        if not tree.has_fixed_choices:
            function = "best" if self._chooses else "clip"
            return [f"return {function}({self._sums(leaf)}{self.mask_argument})"]
        words = ", ".join(map(repr, space.spell_each(tree.values[leaf], masked=tree.env.masked)))
        if tree.env.masked:
            ranked = zip(space.ranked(tree.values[leaf], masked=True), space.starts, strict=True)
            wishes = ", ".join(repr([start + option for option in own]) for own, start in ranked)
            return [f"return first_legal(action_masks, {wishes})  # {words}"]
        action = np.asarray(space.to_env(space.best(tree.values[[leaf]])[0])).tolist()
        return [f"return {action}  # {words}"]

    def _sums(self, leaf: int) -> str:
        formulas = controls_of(self._tree, leaf)
        return ", ".join(spell_sum(own.terms, self._terms, own.number, "*") for own in formulas)

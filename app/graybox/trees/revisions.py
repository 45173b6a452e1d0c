"""A revision is one change that a person makes to a tree. A draft is a tree and its revisions."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from msgspec import UNSET, Meta, Struct, structs

from graybox.errors import GrayboxError
from graybox.play.edits import Index
from graybox.settings.verbs import MAX_DEPTH_BY_LEAVES, MAX_LEAVES
from graybox.trees.nested import LeafNode, QuestionNode, nested, with_branch
from graybox.trees.node_forms import LeafForm, QuestionForm, leaf_from, question_from
from graybox.trees.proof.enforce import Enforcer
from graybox.trees.proof.requirement import read_requirements
from graybox.trees.tree import Tree

MAX_REVISIONS = 200
MAX_RULE_LENGTH = 1_000

RuleText = Annotated[str, Meta(min_length=1, max_length=MAX_RULE_LENGTH)]


class _Revision(Struct, frozen=True, forbid_unknown_fields=True, tag_field="do"):
    pass


class SetQuestion(_Revision, frozen=True, tag="ask"):
    node: Index
    question: QuestionForm

    def applied(self, tree: Tree) -> Tree:
        _check_node(self.node, range(tree.shape.inner), "question")
        weights, bias, sharpness = tree.weights.copy(), tree.bias.copy(), tree.sharpness.copy()
        weights[self.node], bias[self.node], fresh = question_from(tree, self.question)
        if not np.array_equal(weights, tree.weights):
            sharpness[self.node] = fresh
        return replace(tree, weights=weights, bias=bias, sharpness=sharpness)


class SetLeaf(_Revision, frozen=True, tag="move"):
    node: Index
    leaf: LeafForm

    def applied(self, tree: Tree) -> Tree:
        place, leaf = leaf_place(tree, self.node), leaf_from(tree, self.leaf)
        values, slopes = tree.values.copy(), np.zeros((*tree.values.shape, len(tree.centre)))
        if tree.slopes is not None:
            slopes[:] = tree.slopes
        values[place], slopes[place] = leaf.values, 0 if leaf.slopes is None else leaf.slopes
        is_constant = tree.slopes is None and leaf.slopes is None
        return replace(tree, values=values, slopes=None if is_constant else slopes)


class CutBranch(_Revision, frozen=True, tag="cut"):
    """The node goes with all that lies under it, and its sibling takes their question's place."""

    node: Index

    def applied(self, tree: Tree) -> Tree:
        _check_node(self.node, range(1, tree.shape.nodes), "branch")
        [[parent, side]] = np.argwhere(tree.shape.children == self.node).tolist()
        return with_branch(tree, parent, nested(tree, tree.shape.children.item(parent, 1 - side)))


class CollapseBranch(_Revision, frozen=True, tag="collapse"):
    """A question becomes the leaf under it that most of the tree's examples reach."""

    node: Index

    def applied(self, tree: Tree) -> Tree:
        _check_node(self.node, range(inner := tree.shape.inner), "question")
        visits = np.ones(tree.leaves)
        if tree.examples:
            reached = tree.hard_leaves(tree.examples.observations)
            visits += np.bincount(reached, minlength=tree.leaves)
        visits *= tree.shape.turns[:, self.node, inner:].any(axis=0)
        return with_branch(tree, self.node, nested(tree, inner + int(visits.argmax())))


class SplitLeaf(_Revision, frozen=True, tag="split"):
    """A side that is given no leaf keeps the one that is split."""

    node: Index
    question: QuestionForm
    no: LeafForm | None = None
    yes: LeafForm | None = None

    def applied(self, tree: Tree) -> Tree:
        leaf_place(tree, self.node)
        if tree.leaves >= MAX_LEAVES or tree.shape.depths[self.node] >= MAX_DEPTH_BY_LEAVES:
            raise GrayboxError(
                f"A tree has at most {MAX_LEAVES:,} leaves and a depth of {MAX_DEPTH_BY_LEAVES}. "
                "Cut a branch first."
            )
        old = nested(tree, self.node)
        assert isinstance(old, LeafNode)
        no, yes = (leaf_from(tree, side) if side else old for side in (self.no, self.yes))
        branch = QuestionNode(*question_from(tree, self.question), no, yes)
        return with_branch(tree, self.node, branch)


class DropRule(_Revision, frozen=True, tag="drop rule"):
    rule: RuleText

    def applied(self, tree: Tree) -> Tree:
        return with_rules(tree, [rule for rule in tree.lineage.rules if rule != self.rule])


class AddRule(_Revision, frozen=True, tag="add rule"):
    """The rule is listed with the tree, whether or not it holds."""

    rule: RuleText

    def applied(self, tree: Tree) -> Tree:
        read_requirements(tree.env, tree.view, [self.rule])
        return with_rules(tree, [*tree.lineage.rules, self.rule])


class KeepRule(_Revision, frozen=True, tag="keep rule"):
    """The tree changes until it keeps the rule, along with those of its own that hold now."""

    rule: RuleText

    def applied(self, tree: Tree) -> Tree:
        others = [rule for rule in tree.lineage.rules if rule != self.rule]
        held = [rule for rule in others if Enforcer(tree.env, tree.view, [rule]).holds(tree)]
        enforced = Enforcer(tree.env, tree.view, [*held, self.rule]).enforced(tree)
        return with_rules(enforced, [*tree.lineage.rules, self.rule])


Revision = (
    SetQuestion | SetLeaf | CutBranch | CollapseBranch | SplitLeaf | AddRule | DropRule | KeepRule
)
Revisions = Annotated[tuple[Revision, ...], Meta(max_length=MAX_REVISIONS)]


def with_rules(tree: Tree, rules: list[str]) -> Tree:
    requirements = tuple(dict.fromkeys(rules)) or UNSET
    return replace(tree, lineage=structs.replace(tree.lineage, requirements=requirements))


def leaf_place(tree: Tree, node: int) -> int:
    """Return a node's place among the leaves, or refuse if it is no leaf."""
    _check_node(node, range(tree.shape.inner, tree.shape.nodes), "leaf")
    return node - tree.shape.inner


def _check_node(node: int, allowed: range, what: str) -> None:
    if node not in allowed:
        raise GrayboxError(
            f"Node {node} is no {what} of this tree. Was the change made for another one? "
            "Leave it out."
        )

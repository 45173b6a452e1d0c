"""The search for the leaves at which a tree breaks a requirement."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from graybox.spaces.arrays import Legal
from graybox.trees.linear_conditions import Condition, above, exact, exact_terms
from graybox.trees.nested import LeafNode, Node, QuestionNode
from graybox.trees.proof.claims import Breach
from graybox.trees.proof.region import Region
from graybox.trees.proof.requirement import Requirement


class BrokenRegion(NamedTuple):
    region: Region
    legal: Legal


def says_yes(question: QuestionNode) -> Condition:
    sign = int(np.sign(question.sharpness))
    return above(exact_terms(sign * question.weights), -sign * exact(question.bias))


def sides_of(question: QuestionNode, region: Region) -> tuple[Region | None, Region | None]:
    """Return the parts of a region in which a question says no, and yes. An empty one is None."""
    yes = says_yes(question)
    return next(region.parts(yes.negated()), None), next(region.parts(yes), None)


def broken_regions(root: Node, requirement: Requirement, within: Region) -> Iterator[BrokenRegion]:
    """Yield the regions in which the hard path breaks a requirement. There are none if it holds."""

    @cache
    def breaches(leaf: LeafNode) -> list[Breach]:
        return requirement.claim.breaches(leaf)

    @cache
    def can_break(node: Node) -> bool:
        if isinstance(node, LeafNode):
            return bool(breaches(node))
        return can_break(node.no) or can_break(node.yes)

    def under(node: Node, region: Region) -> Iterator[BrokenRegion]:
        if isinstance(node, LeafNode):
            for condition, legal in breaches(node):
                yield from (BrokenRegion(part, legal) for part in region.parts(condition))
            return
        yes = says_yes(node)
        for child, condition in ((node.no, yes.negated()), (node.yes, yes)):
            for part in region.parts(condition) if can_break(child) else ():
                yield from under(child, part)

    for region in within.parts(requirement.when) if can_break(root) else ():
        yield from under(root, region)


def keeps(root: Node, requirement: Requirement, within: Region) -> bool:
    return next(broken_regions(root, requirement, within), None) is None

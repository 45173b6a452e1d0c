"""Changing a tree as little as is needed for it to keep some rules."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from msgspec import structs

from graybox.envs.spec import EnvSpec
from graybox.errors import LimitError
from graybox.settings.verbs import MAX_DEPTH_BY_LEAVES, MAX_LEAVES
from graybox.spaces.arrays import Floats
from graybox.trees.complexity import numbers_of
from graybox.trees.nested import LeafNode, leaves_under, nested, with_root
from graybox.trees.proof.breaches import keeps
from graybox.trees.proof.guards import guard_for, without_idle_questions
from graybox.trees.proof.region import Region
from graybox.trees.proof.repairing import Repairer
from graybox.trees.proof.requirement import read_requirements
from graybox.trees.tree import Tree
from graybox.views.view import View

_MOST_TRIED = 4


class Enforcer:
    """An enforcer refuses rules that cannot be kept together, as soon as it is made."""

    def __init__(self, env: EnvSpec, view: View, rules: Sequence[str]) -> None:
        self._env, self._features = env, view.features(env)
        self._rules = tuple(read_requirements(env, view, rules))
        self._bounds = view.state_bounds(env)
        self.features = {place for own in self._rules for place in own.features}
        """The features that the rules ask about."""
        # Where rules contradict each other, any one leaf breaks one, and cannot be repaired.
        repairer = Repairer(self._rules, env, self._features, np.ones(len(self._features)))
        repairer.repaired(LeafNode(np.zeros(env.action_space.size)), self._everything)

    @cached_property
    def questions(self) -> list[tuple[Floats, float]]:
        """The weights and the bias of each question that the rules' conditions may add."""
        comparisons = (own for rule in self._rules for own in rule.when.comparisons())
        guards = (
            guard_for(own, self._features, np.ones(len(self._features))) for own in comparisons
        )
        return [(guard.weights, guard.bias) for guard in guards]

    def holds(self, tree: Tree) -> bool:
        root = nested(tree)
        return all(keeps(root, rule, self._everything) for rule in self._rules)

    def enforced(self, tree: Tree, states: Floats | None = None) -> Tree:
        """Return a tree that keeps the rules, and acts as this one does wherever that kept them.

        The states, or else the tree's examples, show what is usual where a leaf must change.
        """
        root = nested(tree)
        lineage = structs.replace(tree.lineage, requirements=tuple(own.text for own in self._rules))
        broken = tuple(own for own in self._rules if not keeps(root, own, self._everything))
        if not broken:
            return replace(tree, lineage=lineage)
        if states is None and tree.examples:
            states = tree.examples.observations
        repairer = Repairer(self._rules, self._env, self._features, tree.spread)
        if states is not None:
            repairer.learn_from(tree, states)
        # A rule's questions are asked either at each leaf that breaks it, or once, before all else.
        trees = []
        for first in dict.fromkeys([(), *((own,) for own in broken[:_MOST_TRIED]), broken]):
            repaired = repairer.with_guards_first(root, self._everything, first)
            repaired = without_idle_questions(repaired, self._everything, self._env)
            if sum(1 for _ in leaves_under(repaired)) <= MAX_LEAVES:
                trees.append(with_root(replace(tree, lineage=lineage), repaired))
        trees = [own for own in trees if own.shape.depths.max() <= MAX_DEPTH_BY_LEAVES]
        for own in sorted(trees, key=numbers_of):
            if self.holds(own):
                return own
        raise LimitError(
            f"To keep these rules, the tree would need more than {MAX_LEAVES:,} leaves or a depth "
            f"of more than {MAX_DEPTH_BY_LEAVES}. Start from a smaller tree, or require less."
        )

    @property
    def _everything(self) -> Region:
        """It is made anew for each use, because a region counts the work done within it."""
        return Region.within(self._bounds)

"""Splitting the leaves that break a rule, and giving the offending parts another action."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.prose import listed
from graybox.spaces.arrays import Floats
from graybox.spaces.features import Feature
from graybox.trees.linear_conditions import ALWAYS, NEVER, Comparison, Condition, all_of, any_of
from graybox.trees.nested import LeafNode, Node, QuestionNode
from graybox.trees.proof.breaches import keeps, sides_of
from graybox.trees.proof.claims import NearbyPlay
from graybox.trees.proof.guards import guard_for
from graybox.trees.proof.plain_states import named_values, plain_states, spell_values
from graybox.trees.proof.region import Region
from graybox.trees.proof.requirement import Requirement
from graybox.trees.tree import Tree

_Rules = tuple[Requirement, ...]


class Repairer:
    def __init__(
        self, rules: _Rules, env: EnvSpec, features: Sequence[Feature], spread: Floats
    ) -> None:
        self._rules, self._env, self._features, self._spread = rules, env, features, spread
        self._states: Floats = np.zeros((0, len(features)))
        self._scores: Floats = np.zeros((0, env.action_space.size))

    def learn_from(self, tree: Tree, states: Floats) -> None:
        """Note what the tree does in real states, to choose among actions that keep the rules."""
        actions = tree.in_mode("hard").decide(states, []).actions
        self._states, self._scores = states, self._env.action_space.scores_of(actions)

    def with_guards_first(
        self, node: Node, region: Region, rules: _Rules, asked: frozenset[Comparison] = frozenset()
    ) -> Node:
        for rule in rules:
            if not keeps(node, rule, region) and (own := _undecided(rule.when, region, asked)):
                return self._split(
                    own,
                    region,
                    lambda part: self.with_guards_first(node, part, rules, asked | {own}),
                )
        return self.repaired(node, region)

    def repaired(
        self,
        node: Node,
        region: Region,
        binding: _Rules = (),
        asked: frozenset[Comparison] = frozenset(),
    ) -> Node:
        """Return a branch that keeps all rules in the region. `binding` ones apply all over it."""
        if isinstance(node, QuestionNode):
            no_part, yes_part = sides_of(node, region)
            if not (no_part and yes_part):
                return self.repaired(node.no if no_part else node.yes, region)
            return replace(
                node, no=self.repaired(node.no, no_part), yes=self.repaired(node.yes, yes_part)
            )
        if not (rule := next((own for own in self._rules if not keeps(node, own, region)), None)):
            return node
        breach = any_of(condition for condition, _ in rule.claim.breaches(node))
        if own := _undecided(rule.when, region, asked) or _undecided(breach, region, asked):
            return self._split(
                own, region, lambda part: self.repaired(node, part, binding, asked | {own})
            )
        binding += (rule,)
        if not (leaf := self._leaf_for(binding, node, region)):
            raise self._contradiction(binding, node, region)
        return self.repaired(leaf, region, binding, asked)

    def _split(
        self, comparison: Comparison, region: Region, branch: Callable[[Region], Node]
    ) -> Node:
        """Ask a question that is the comparison, or a hair wider if its numbers need rounding."""
        question = guard_for(comparison, self._features, self._spread)
        no_part, yes_part = sides_of(question, region)
        if not (no_part and yes_part):
            return branch(region)
        return replace(question, no=branch(no_part), yes=branch(yes_part))

    def _leaf_for(self, rules: _Rules, leaf: LeafNode, region: Region) -> LeafNode | None:
        claims = [own.claim for own in rules]
        repairs = claims[0].repairs(leaf, self._nearby(region), claims)
        return next((new for new in repairs if all(keeps(new, own, region) for own in rules)), None)

    def _nearby(self, region: Region) -> NearbyPlay:
        inside = self._states[all_of(region.comparisons).where(self._states)]
        state: Floats = np.array(region.state, np.float64)
        if len(inside):
            state = inside.mean(axis=0)
        elif len(self._states):
            state = next(plain_states(region, self._states.mean(axis=0), self._spread))
        gaps = abs(self._states - state) @ (1 / np.where(self._spread > 0, self._spread, 1))
        return NearbyPlay(state, self._scores[gaps.argsort(kind="stable")])

    def _contradiction(self, rules: _Rules, leaf: LeafNode, region: Region) -> GrayboxError:
        for rule in rules:
            others = tuple(own for own in rules if own is not rule)
            rules = others if others and not self._leaf_for(others, leaf, region) else rules
        usual = np.array(region.state, np.float64)
        state = next(plain_states(region, usual, self._spread))
        used = (self._features[place] for own in rules for place in own.features)
        names = {own.quantity_name for own in used}
        values = {k: v for k, v in named_values(self._features, state).items() if k in names}
        place = f"where {listed(spell_values(values, self._features))}" if values else "anywhere"
        texts = [repr(own.text) for own in self._rules if own in rules]
        if len(texts) == 1:
            return GrayboxError(
                f"No action keeps the rule {texts[0]} {place}. Loosen it, or narrow its condition."
            )
        under, remedy = "", "Narrow the condition of one, or leave one out."
        if self._env.masked:
            under, remedy = (
                " under every mask",
                f"{remedy} Moves to avoid can share a rule, by 'or'.",
            )
        return GrayboxError(
            f"The rules {listed(texts)} contradict each other: no action keeps them{under} "
            f"{place}. {remedy}"
        )


def _undecided(
    condition: Condition, region: Region, asked: frozenset[Comparison]
) -> Comparison | None:
    """Return a comparison that helps to tell where in the region the condition holds."""
    if not region.meets(condition.negated()):
        return None
    settled = condition.mapped(
        lambda own: (
            NEVER if not region.meets(own) else own if region.meets(own.negated()) else ALWAYS
        )
    )
    return next((own for own in settled.comparisons() if own not in asked), None)

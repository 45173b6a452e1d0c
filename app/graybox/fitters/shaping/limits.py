"""What the user allows a tree: its features, its terms and digits, and the rules that it keeps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError, did_you_mean
from graybox.fitters.shaping.digits import rounded
from graybox.fitters.shaping.terms import rows_at, sums_of, weakest_first, weights_at, with_terms
from graybox.prose import listed, some
from graybox.settings.shape import ShapeSettings
from graybox.spaces.arrays import Array
from graybox.spaces.features import Feature
from graybox.spaces.names import key_of
from graybox.trees.proof.enforce import Enforcer
from graybox.trees.pruning import without_dead_branches
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape
from graybox.trees.whole_questions import tidied
from graybox.views.view import View

_SAME_QUESTION = 0.02
"""Questions that differ by less than this many standard deviations are taken for one."""


@dataclass(frozen=True)
class TreeLimits:
    hidden: tuple[int, ...] = ()
    """The features that the tree may not use."""
    max_terms: int | None = None
    digits: int | None = None
    enforcer: Enforcer | None = None

    @staticmethod
    def of(settings: ShapeSettings, env: EnvSpec, view: View) -> "TreeLimits":
        """Look up the names and read the rules, and refuse what no tree could meet."""
        if not (features := view.features(env)):
            return TreeLimits()
        allowed = set(_named(settings.features, features) or range(len(features)))
        allowed -= set(_named(settings.ignore, features))
        if not allowed:
            raise GrayboxError("That leaves the tree no feature to ask about. Ignore fewer.")
        hidden, enforcer = tuple(sorted(set(range(len(features))) - allowed)), None
        if settings.require:
            enforcer = Enforcer(env, view, settings.require)
            asked = [features[place].name for place in sorted(enforcer.features - allowed)]
            if asked:
                raise GrayboxError(
                    f"A required rule asks about {listed(asked)}, which the tree may not ask "
                    "about. Allow it with --features and --ignore, or change the rule."
                )
        return TreeLimits(hidden, settings.max_terms, settings.digits, enforcer)

    def __bool__(self) -> bool:
        return self != TreeLimits()

    def applied(self, tree: Tree, states: Array) -> Tree:
        """Return a tree within all the limits, which acts much like this one on the states."""
        return self.enforced(self.trimmed(tree, states), states)

    def trimmed(self, tree: Tree, states: Array) -> Tree:
        """Drop the terms and the digits that are not allowed. A rule's question keeps its own."""
        if not self:
            return tree
        tree, hidden = self._with_exact_rules(tree), list(self.hidden)
        pinned, is_changed = self.pinned(tree), False
        for place in list(sums_of(tree)):
            weights = weights_at(tree, place).copy()
            terms, weights[hidden] = np.count_nonzero(weights), 0
            allowed = min(np.count_nonzero(weights), self.max_terms or terms)
            if allowed < terms and place.node not in pinned:
                rows = rows_at(tree, place.node, states)
                kept = weakest_first(weights, rows)[::-1][:allowed]
                tree, is_changed = with_terms(tree, place, kept, rows), True
        if is_changed:
            tree = self._with_exact_rules(tidied(without_dead_branches(tree)))
        if self.digits:
            tree = rounded(tree, self.digits, states, self.pinned(tree))
        # The fitter saw no spread in what was hidden from it, but the viewer and the audit do.
        spread = tree.spread.copy()
        spread[hidden] = states[:, hidden].std(axis=0)
        return replace(tree, spread=spread)

    def enforced(self, tree: Tree, states: Array) -> Tree:
        return self.enforcer.enforced(tree, states) if self.enforcer else tree

    def pinned(self, tree: Tree) -> list[int]:
        """Return the questions that a required rule asks, which must stay as they are."""
        return [node for node, *_ in self._rule_questions(tree, 0)]

    def _with_exact_rules(self, tree: Tree) -> Tree:
        """Put a rule's own question in place of one that nearly asks it, as refining leaves it."""
        weights, bias, children = tree.weights.copy(), tree.bias.copy(), tree.shape.children.copy()
        for node, exact, offset, is_flipped in self._rule_questions(tree, _SAME_QUESTION):
            weights[node], bias[node] = exact, offset
            children[node] = tree.shape.children[node, :: -1 if is_flipped else 1]
        return replace(tree, shape=TreeShape(children), weights=weights, bias=bias)

    def _rule_questions(
        self, tree: Tree, tolerance: float
    ) -> Iterator[tuple[int, Array, float, bool]]:
        """Yield each node that asks a rule's question, with that, and whether it is reversed."""
        for node, (own, bias) in enumerate(zip(tree.weights, tree.bias.tolist(), strict=True)):
            matches = []
            for weights, offset in self.enforcer.questions if self.enforcer else ():
                if own.any() and np.array_equal(own != 0, weights != 0):
                    lead = int(abs(own).argmax())
                    factor = weights[lead] / own[lead]
                    gap = abs(factor * own - weights) @ tree.spread + abs(factor * bias - offset)
                    if gap <= tolerance * np.linalg.norm(weights * tree.spread):
                        matches.append((gap, bool(factor < 0), weights, offset))
            if matches:
                _, is_flipped, weights, offset = min(matches, key=lambda match: match[:2])
                yield node, weights, offset, is_flipped


def _named(texts: Sequence[str], features: Sequence[Feature]) -> list[int]:
    """Return the features that the texts name. A quantity's name stands for all its flags."""
    places: dict[str, list[int]] = {}
    for place, feature in enumerate(features):
        for name in dict.fromkeys([feature.quantity_name, feature.name]):
            places.setdefault(name, []).append(place)

    def called(text: str) -> list[int]:
        alike = [name for name in places if key_of(name) == key_of(text)]
        if text in places or (len(alike) == 1 and "," not in text):
            return places[text if text in places else alike[0]]
        if "," in text:
            return [n for part in text.split(",") if part.strip() for n in called(part.strip())]
        names = list(dict.fromkeys(own.quantity_name for own in features))
        raise GrayboxError(
            f"There is no feature {text[:100]!r}.{did_you_mean(text[:100], places)} "
            f"The features are {some(names, 30)}."
        )

    return [place for text in texts for place in called(text.strip())]

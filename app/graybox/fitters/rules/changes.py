"""The changes that a search tries on its best rule: a term, a question or an action at a time."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from graybox.fitters.rules.forms import dodging_forms, steering_forms
from graybox.fitters.rules.rule import (
    Ask,
    Rule,
    Terms,
    act_on_all,
    asks,
    branches,
    map_asks,
    map_leaves,
    short_weight,
)
from graybox.fitters.rules.vocabulary import Vocabulary

_TERM_REACH = (0.25, 0.55)
"""A new term typically moves its sum by between these shares of the player's size."""
_RANDOM_QUESTIONS = 60


def with_terms(rule: Rule, old: Terms, new: Terms, words: Vocabulary) -> Rule:
    """Give new terms to the questions that share a sum, and move their thresholds with it."""
    shift = usual_sum(new, words) - usual_sum(old, words)

    def change(ask: Ask) -> Ask:
        is_changed = ask.terms == old
        return (
            ask._replace(terms=new, threshold=round(ask.threshold + shift)) if is_changed else ask
        )

    return map_asks(rule, change)


def usual_sum(terms: Terms, words: Vocabulary) -> float:
    """Return the sum when each place is at its mean, and each offset, speed and push is zero."""
    places = (term for term in terms if words.meanings[term[0]][1] in ("x", "y"))
    return sum(weight * float(words.means[feature]) for feature, weight in places)


class RuleChanges:
    """Each method yields the rules that differ from one rule in one way."""

    def __init__(self, rule: Rule, words: Vocabulary, rng: np.random.Generator) -> None:
        self._rule, self._words, self._rng = rule, words, rng
        self._sums = list(dict.fromkeys(ask.terms for ask in asks(rule)))
        actions = act_on_all(rule, words.states)
        self._fire = round(np.array(words.view.moves)[actions, 2].mean())

    def added_terms(self) -> Iterator[Rule]:
        """A sum that says which way to go can only gain from what lies along the same axis."""
        words = self._words
        for terms in self._sums:
            if (axis := words.axis_of(terms[0][0])) is None:
                continue
            for feature, sign in product(words.along(axis), (1, -1)):
                if feature not in dict(terms):
                    reach = self._rng.uniform(*_TERM_REACH) * words.player_size(axis)
                    term = feature, short_weight(sign * reach / words.deviations[feature])
                    yield with_terms(self._rule, terms, (*terms, term), words)

    def with_spare_terms(self) -> Rule:
        """Give each sum that steers a weight of 0 for all else about the player and its object."""
        words, rule = self._words, self._rule
        for terms in self._sums:
            if (axis := words.axis_of(terms[0][0])) is not None:
                kinds = (0, words.meanings[terms[0][0]][0])
                related = (f for f in words.along(axis) if words.meanings[f][0] in kinds)
                spare = ((feature, 0.0) for feature in related if feature not in dict(terms))
                rule = with_terms(rule, terms, (*terms, *spare), words)
        return rule

    def added_questions(self) -> Iterator[Rule]:
        """Put a question above a branch. What tells most of the oracle is asked most often."""
        words, rng, places = self._words, self._rng, list(branches(self._rule))
        for _ in range(_RANDOM_QUESTIONS):
            branch, put = places[rng.integers(len(places)) * (rng.random() < 0.6)]
            feature = int(rng.choice(len(words.importance), p=words.importance))
            values = words.states[:, feature]
            threshold = np.floor(
                np.quantile(
                    np.unique(values) if rng.random() < 0.3 else values, rng.uniform(0.05, 0.95)
                )
            )
            other = self._other_branch()
            sides = (branch, other) if rng.random() < 0.5 else (other, branch)
            yield put(Ask(((feature, 1),), float(threshold), *sides))

    def added_habits(self) -> Iterator[Rule]:
        """Dodge a kind before all else, or steer by a kind where the rule did one thing."""
        words = self._words
        for kind in words.kinds:
            room = self._rng.uniform(0.7, 2)
            yield from dodging_forms(words, kind, self._fire, self._rule, room)
            for branch, put in branches(self._rule):
                if not isinstance(branch, Ask):
                    yield from map(put, steering_forms(words, kind, self._fire))
        for axis in words.axes:
            place = words.feature(0, "xy"[axis])
            back, on = (words.push(axis, sign, self._fire) for sign in (-1, 1))
            homing = Ask(((place, 1),), round(words.means[place]), on, back)
            leaves = (put for branch, put in branches(self._rule) if not isinstance(branch, Ask))
            yield from (put(homing) for put in leaves)

    def other_actions(self) -> Iterator[Rule]:
        words = self._words
        for fire in words.fire_choices:
            yield self._firing(fire)
        for branch, put in branches(self._rule):
            if not isinstance(branch, Ask):
                move = np.array(words.view.moves[branch])
                near = (a for a in words.actions if np.abs(move - words.view.moves[a]).sum() <= 1)
                yield from map(put, near)

    def other_bearings(self) -> Iterator[Rule]:
        words = self._words
        for terms in self._sums:
            (lead, weight), *rest = terms
            if (axis := words.axis_of(lead)) is not None:
                for bearing in words.bearings(words.meanings[lead][0], axis):
                    if bearing not in dict(terms):
                        yield with_terms(self._rule, terms, ((bearing, weight), *rest), words)

    def shorter(self) -> Iterator[Rule]:
        for terms in self._sums:
            for dropped in terms[1:]:
                kept = tuple(term for term in terms if term != dropped)
                yield with_terms(self._rule, terms, kept, self._words)
        for branch, put in branches(self._rule):
            if isinstance(branch, Ask):
                yield from (put(branch.no), put(branch.yes))

    def _firing(self, fire: int) -> Rule:
        words = self._words
        return map_leaves(self._rule, lambda a: words.action(*words.view.moves[a][:2], fire))

    def _other_branch(self) -> Rule:
        words, rng = self._words, self._rng
        if rng.random() < 0.3:
            kind, way = int(rng.choice(words.kinds)), int(rng.choice((1, -1)))
            if forms := list(steering_forms(words, kind, self._fire, way)):
                return forms[rng.integers(len(forms))]
        if rng.random() < 0.7:
            return words.push(int(rng.choice(words.axes)), int(rng.integers(-1, 2)), self._fire)
        return int(rng.choice(words.actions))

"""A rule's weights and thresholds as a vector, in units in which one step is a fair try."""

import numpy as np

from graybox.fitters.rules.changes import usual_sum
from graybox.fitters.rules.rule import Ask, Rule, Terms, asks, map_asks, short_weight, sum_of
from graybox.fitters.rules.vocabulary import Vocabulary
from graybox.spaces.arrays import Array

_STEP = 0.16
"""A step moves a sum that steers by this share of the player's size."""
_GATE_STEP = 0.2


class Dials:
    """The first weight of each sum stays as it is, so that the sum keeps that feature's unit."""

    def __init__(self, rule: Rule, words: Vocabulary) -> None:
        self._rule, self._words = rule, words
        self._sums = list(dict.fromkeys(ask.terms for ask in asks(rule)))
        self.count = len(asks(rule)) + sum(len(terms) - 1 for terms in self._sums)

    def turned(self, steps: Array, least: float = 0) -> Rule:
        """Return the rule after this many steps of each dial.

        A term is dropped if its weight is then no more than `least` steps from zero.
        """
        words, turns = self._words, iter(steps.tolist())

        def turn_weights(terms: Terms) -> Terms:
            kept = [terms[0]]
            for feature, weight in terms[1:]:
                step = self._step(terms, 0) / (words.deviations[feature] or np.inf)
                if abs(turned := weight + next(turns) * step) > least * step:
                    kept.append((feature, short_weight(turned)))
            return tuple(kept)

        sums = {terms: turn_weights(terms) for terms in self._sums}

        def turn_threshold(ask: Ask) -> Ask:
            terms = sums[ask.terms]
            shift = usual_sum(terms, words) - usual_sum(ask.terms, words)
            moved = ask.threshold + shift + next(turns) * self._step(ask.terms, ask.threshold)
            return ask._replace(terms=terms, threshold=round(moved))

        return map_asks(self._rule, turn_threshold)

    def _step(self, terms: Terms, threshold: float) -> float:
        words = self._words
        deviation = float(np.std(sum_of(terms, words.states)))
        if (axis := words.axis_of(terms[0][0])) is not None:
            return min(_STEP * words.player_size(axis), 2 * _GATE_STEP * deviation)
        return _GATE_STEP * min(deviation, abs(threshold) + 5)

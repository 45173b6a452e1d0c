"""The search itself: race many starts, and then by turns change the best rule and tune it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from math import ceil
from typing import NamedTuple

import numpy as np
from cmaes import CMA

from graybox.envs.episode_starts import Purpose, training_starts
from graybox.fitters.rules.arena import Arena, Game, Results
from graybox.fitters.rules.changes import RuleChanges
from graybox.fitters.rules.forms import starting_forms
from graybox.fitters.rules.rule import Rule, act_on_all, asks, numbers_in, simplified
from graybox.fitters.rules.tuning import Dials
from graybox.fitters.rules.vocabulary import Vocabulary
from graybox.progress import CurveNote, TaskProgress
from graybox.spaces.arrays import Array

FULL_BUDGET = 1_600_000
_FIRST_HEAT_STEPS, _HORIZON = 600, 3_000
"""Each rule plays this many steps in a race's first heat, and no game is longer than the second."""
_ENTRANTS, _MOST_STARTS = 32, 200
_MOST_GENERATIONS, _POPULATION, _TUNING_STEPS = 16, 10, 1_500
_WIDENED_QUESTIONS, _WEAKEST_TERM = 2, 0.4
"""Tuning may add terms to a rule of so few questions. It drops those within 0.4 steps of zero."""
_NUMBER_COST = 0.03
"""A number must earn this share of the deviation between one game's score and the next."""
_LEAST_DIFFERENCE = 0.01
"""A change that alters fewer than this share of the moves could not be told from chance."""
_LOSS_WEIGHT = 2.0
"""A game that is cut off hides how much a lost point costs before the whole game is won."""


def _worth(results: Results) -> Array:
    worth: Array = results.scores + (_LOSS_WEIGHT - 1) * results.losses
    return worth


class RuleLimits(NamedTuple):
    leaves: int
    numbers: int
    shaped: Callable[[Rule], Rule] = lambda rule: rule
    """It gives the nearest rule with the features, terms, digits and requirements that are set."""


class RuleSearch:
    def __init__(
        self,
        arena: Arena,
        words: Vocabulary,
        limits: RuleLimits,
        budget: int,
        seed: int,
        report: TaskProgress,
    ) -> None:
        """`budget` counts steps of play."""
        self._arena, self._words, self._limits = arena, words, limits
        self._budget, self._report, self._first_step = budget, report, arena.steps
        self._rng = np.random.default_rng([seed, Purpose.REFINING])
        self._starts = training_starts(seed, Purpose.REFINING, scrambled=True)
        # A small budget makes all games shorter, so that the search still gets past its start.
        self._pace = min(1, 4 * budget / FULL_BUDGET)
        self._game_length = float(_HORIZON)
        self._note = ""

    def run(self, copies: Iterable[Rule]) -> list[Rule]:
        """Return each rule that led the search, in order. The oracle's `copies` are starts too."""
        # A form that is too large takes no part in the shuffle, so it cannot change the result.
        forms = (f for f in starting_forms(self._words) if len(asks(f)) < self._limits.leaves)
        starts = self._allowed([*copies, *self._shuffled(forms)])
        leaders = [self._race(starts[:_MOST_STARTS])]
        while self._spent < self._budget and (changes := self._changes_of(leaders[-1])):
            leaders.append(self._race(changes, holder=leaders[-1]))
            if self._spent < self._budget and (tuned := self._tune(leaders[-1])) != leaders[-1]:
                leaders.append(self._race([tuned], holder=leaders[-1], heat=3))
        return list(dict.fromkeys(reversed(leaders)))[::-1]

    @property
    def _spent(self) -> int:
        return self._arena.steps - self._first_step

    def _changes_of(self, rule: Rule) -> list[Rule]:
        """Draw a race's entrants from each sort of change in turn, with most for new terms."""
        changes, states = RuleChanges(rule, self._words, self._rng), self._words.states
        moves = act_on_all(rule, states)

        def worth_trying(rules: Iterable[Rule]) -> list[Rule]:
            return [
                other
                for other in self._allowed(self._shuffled(rules))
                if numbers_in(other) < numbers_in(rule)
                or (act_on_all(other, states) != moves).mean() >= _LEAST_DIFFERENCE
            ]

        shares = [
            (worth_trying(changes.added_terms()), 14),
            (worth_trying(changes.added_habits()), 6),
            (worth_trying(changes.added_questions()), 4),
            (worth_trying(changes.other_actions()), 4),
            (worth_trying(changes.other_bearings()), 1),
            (worth_trying(changes.shorter()), 3),
        ]
        queue = [(n / share, other) for rules, share in shares for n, other in enumerate(rules)]
        queue.sort(key=lambda entry: entry[0])
        return list(dict.fromkeys(other for _, other in queue))[:_ENTRANTS]

    def _race(self, entrants: Sequence[Rule], holder: Rule | None = None, heat: int = 0) -> Rule:
        """Drop the worse half after each heat of twice the length. The holder runs to the end."""
        kept = [holder] if holder is not None else []
        rules = [*kept, *(rule for rule in entrants if rule != holder)]
        scores = np.zeros((len(rules), 0))
        while len(rules) > 1:
            games = self._games(_FIRST_HEAT_STEPS * 2 ** min(heat, 4))
            results = self._play(rules, games)
            scores, heat = np.hstack([scores, worth := _worth(results)]), heat + 1
            luck = (worth - worth.mean(axis=1, keepdims=True)).std()
            merits = scores.mean(axis=1) - _NUMBER_COST * luck * np.array([*map(numbers_in, rules)])
            order: list[int] = np.lexsort(([*map(numbers_in, rules)], -merits)).tolist()
            if games[0].horizon == self._horizon:
                self._game_length = float(results.lengths[order[0]].mean())
                self._note = CurveNote("score", float(results.scores[order[0]].mean()))
            rivals = [number for number in order if number >= len(kept)]
            if len(rivals) <= 2 and heat > 4:
                return rules[order[0]]
            staying = [*range(len(kept)), *rivals[: max(2, len(rivals) // 2)]]
            rules, scores = [rules[number] for number in staying], scores[staying]
        return rules[0]

    def _tune(self, rule: Rule) -> Rule:
        """Move all weights and thresholds at once by CMA-ES, and return the rule at its mean."""
        wider = RuleChanges(rule, self._words, self._rng).with_spare_terms()
        can_widen = (
            numbers_in(wider) <= self._limits.numbers and len(asks(rule)) <= _WIDENED_QUESTIONS
        )
        dials = Dials(wider if can_widen else rule, self._words)
        if dials.count < 2:
            return rule
        seed = int(self._rng.integers(2**31))
        strategy = CMA(np.zeros(dials.count), 1.0, seed=seed, population_size=_POPULATION)
        means = []
        for _ in range(min(2 * dials.count, _MOST_GENERATIONS)):
            tries = [strategy.ask() for _ in range(_POPULATION)]
            games = self._games(_TUNING_STEPS)
            results = self._play([self._limits.shaped(dials.turned(own)) for own in tries], games)
            strategy.tell(list(zip(tries, -_worth(results).mean(axis=1), strict=True)))
            means.append(strategy.mean.copy())
            if self._spent >= self._budget:
                break
        # Chance pushes the mean about, so the later half of its places is averaged.
        settled = np.mean(means[len(means) // 2 :], axis=0)
        return next(iter(self._allowed([dials.turned(settled, _WEAKEST_TERM)])), rule)

    @property
    def _horizon(self) -> int:
        return ceil(self._pace * _HORIZON)

    def _games(self, steps: float) -> list[Game]:
        """Return new games in which a good rule plays about this many steps in all."""
        steps *= self._pace
        horizon = min(ceil(steps), self._horizon)
        count = max(1, round(steps / min(horizon, self._game_length)))
        return [Game(start, horizon) for start in islice(self._starts, count)]

    def _play(self, rules: Sequence[Rule], games: Sequence[Game]) -> Results:
        results = self._arena.play(rules, games)
        self._report(min(self._spent, self._budget - 1), self._budget, self._note)
        return results

    def _allowed(self, rules: Iterable[Rule]) -> list[Rule]:
        most_leaves, most_numbers, shaped = self._limits
        plain = dict.fromkeys(simplified(rule, self._words.states) for rule in rules)
        kept = dict.fromkeys(shaped(rule) for rule in plain if len(asks(rule)) < most_leaves)
        return [rule for rule in kept if numbers_in(rule) <= most_numbers]

    def _shuffled(self, rules: Iterable[Rule]) -> list[Rule]:
        listed = list(rules)
        return [listed[number] for number in self._rng.permutation(len(listed))]

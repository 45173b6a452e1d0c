"""Claims about which moves a tree picks, such as "never Charge"."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache, cached_property
from itertools import product, starmap
from math import prod

import numpy as np

from graybox.errors import LimitError
from graybox.spaces.arrays import Array, Floats, Legal
from graybox.trees.linear_conditions import (
    ALWAYS,
    NEVER,
    Condition,
    above,
    added,
    all_of,
)
from graybox.trees.nested import LeafNode
from graybox.trees.proof.claims import Breach, Claim, NearbyPlay, formula_of
from graybox.trees.reading.conditions import joined_tests
from graybox.trees.reading.scanner import Lexicon, Scanner

MOST_COMBINATIONS = 256
_VOTERS = 100
_SURE = 10.0
"""This lead in logits makes a choice all but certain in the soft modes too."""


class ChoiceClaim(Claim):
    """Under a mask, a claim is broken only where a legal action would have kept it."""

    def read(self, scanner: Scanner, keyword: str | None) -> None:
        names = [label.name for label in self._space.labels()]
        moves = Lexicon("move", ((name, at) for at, name in enumerate(names)))
        if keyword is None:
            scanner.fail_for_want_of("never", "always", remedy=f"Try 'never {names[0]} when ...'.")

        def picks(scanner: Scanner) -> Condition:
            picked = [scanner.expect_name(moves)]
            while scanner.take(",") and not scanner.sees("or", "when", "if", "unless"):
                picked.append(scanner.expect_name(moves))
            places = (len(self._features) + at for at in picked)
            return above(dict.fromkeys(places, Fraction(1)), Fraction(1, 2))

        start, stated = scanner.at, joined_tests(scanner, picks)
        self.condition = stated.negated() if keyword == "never" else stated
        keeping, breaking = self._own_ways
        if not keeping:
            scanner.fail(
                "no move can keep this. Allow at least one, and join moves by 'or'.", start
            )
        if not breaking:
            scanner.fail("every move keeps this, so it says nothing. Join moves by 'or'.", start)

    def _choices(self, claims: Sequence[Claim]) -> list[range]:
        """Return the scores of each choice that the claims speak of."""
        outputs = {output for claim in claims for output in claim.outputs}
        choices = (range(span.start, span.stop) for span in self._space.spans)
        return [choice for choice in choices if outputs.intersection(choice)]

    def _judged(self, claims: Sequence[Claim]) -> tuple[list[tuple[int, ...]], ...]:
        """Return the ways to make those choices that keep all claims, and the other ways."""
        choices = self._choices(claims)
        if prod(map(len, choices)) > MOST_COMBINATIONS:
            raise LimitError(
                f"The choices that a rule names may have {MOST_COMBINATIONS} combinations. "
                "Name fewer choices."
            )
        ways = list(product(*choices))
        rows = np.zeros((len(ways), len(self._features) + self._space.size))
        np.put_along_axis(rows[:, len(self._features) :], np.array(ways, int), 1, axis=1)
        keeps = all_of(claim.condition for claim in claims).where(rows)
        return tuple(
            [way for way, own in zip(ways, keeps, strict=True) if own == side]
            for side in (True, False)
        )

    @cached_property
    def _own_ways(self) -> tuple[list[tuple[int, ...]], ...]:
        return self._judged([self])

    def breaches(self, leaf: LeafNode) -> list[Breach]:
        (good, bad), choices = self._own_ways, self._choices([self])
        # A tree compares probabilities, in which logits far below the best one are equal.
        chances = self._space.activate(leaf.values.astype(np.float64))

        @cache
        def prefers(one: int, other: int) -> Condition:
            """Of two equal options, the first is taken."""
            if leaf.slopes is None:
                return ALWAYS if (chances[one], other) >= (chances[other], one) else NEVER
            own, rival = formula_of(leaf, one), formula_of(leaf, other)
            terms = added(own.terms, rival.terms, -1)
            return above(terms, rival.constant - own.constant, strict=one > other)

        found: list[Breach] = []
        for way in bad:
            pairs = (
                (own, rival) for own, rivals in zip(way, choices, strict=True) for rival in rivals
            )
            found.append((all_of(starmap(prefers, pairs)), None))
        for way, other in product(bad, good) if self._masked else ():
            if (condition := all_of(map(prefers, way, other))) != NEVER:
                legal = np.ones(self._space.size, bool)
                legal[[option for choice in choices for option in choice]] = False
                legal[[*way, *other]] = True
                found.append((condition, legal))
        return [breach for breach in found if breach[0] != NEVER]

    def broken_by(self, states: Floats, actions: Array, legal: Legal) -> Array:
        broken = super().broken_by(states, actions, legal)
        if legal is not None:
            is_legal = np.asarray(legal[:, np.array(self._own_ways[0])].all(axis=2))
            broken &= is_legal.any(axis=1)
        return broken

    def repairs(
        self, leaf: LeafNode, nearby: NearbyPlay, claims: Sequence[Claim]
    ) -> Iterator[LeafNode]:
        values = leaf.values + (0 if leaf.slopes is None else leaf.slopes @ nearby.state)
        good, choices = self._judged(claims)[0], self._choices(claims)
        # A pure leaf rates all other moves alike. The one that the tree makes nearby goes first.
        ways = np.array(good, int).reshape(len(good), len(choices))
        made = np.asarray(nearby.scores[:, ways].all(axis=2)).T
        voters = np.flatnonzero(made.sum(axis=0))[:_VOTERS]
        votes = dict(zip(good, made[:, voters].sum(axis=1), strict=True))
        for way in sorted(good, key=lambda way: (-values[list(way)].sum().round(6), -votes[way])):
            changed = values.astype(np.float64)
            for at, choice in enumerate(choices):
                ranking = sorted(choice, key=lambda option: (option != way[at], -values[option]))
                # Under a mask, a leaf falls back on the moves that keep the most claims.
                ranking.sort(
                    key=lambda option: -self._kept((*way[:at], option, *way[at + 1 :]), claims)
                )
                changed[choice] = self._logits(ranking)[choice]
            yield LeafNode(changed)

    def _kept(self, way: tuple[int, ...], claims: Sequence[Claim]) -> int:
        row = np.zeros((1, len(self._features) + self._space.size))
        row[0, len(self._features) + np.array(way)] = 1
        return sum(int(claim.condition.where(row)[0]) for claim in claims)

    def _logits(self, ranking: list[int]) -> Floats:
        """Return logits that name as few options as give this ranking, or only its first."""
        named = 1
        while self._masked and ranking[named:] != sorted(ranking[named:]):
            named += 1
        logits = np.zeros(self._space.size)
        logits[ranking[:named]] = np.linspace(_SURE, 0, named + 1)[:-1]
        return logits

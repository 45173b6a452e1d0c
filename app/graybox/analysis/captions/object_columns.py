"""What a caption may ask about objects, as columns of numbers, and a rule on them in words."""

import re
from collections.abc import Collection
from functools import partial, reduce

import numpy as np

from graybox.analysis.captions.short_rules import Condition, ShortRule
from graybox.objects.floor import FAR
from graybox.objects.measuring import NEVER
from graybox.spaces.arrays import Floats
from graybox.trees.object_phrases import with_article
from graybox.trees.object_question_words import ObjectQuestionWords
from graybox.trees.object_questions import Measurement, ObjectQuestion
from graybox.views.object_view import ObjectView

_COUNT = "count"
_OF_PLAYER = ("x", "y", "x speed", "y speed")
_OF_OTHERS = (
    *(_COUNT, "dx", "dy", "x", "y", "x speed", "y speed"),
    *("distance", "landing", "arrival"),
)
"""The plainest come first. A pixel tree cannot see its last move, so no caption asks about it."""
_CROWDED = 0.25
_COMPARISON = re.compile(r"(?P<subject>.+? )(?P<limit>(?:more|less) than \S+)(?P<unit> .+)")


class ObjectColumns:
    def __init__(self, view: ObjectView) -> None:
        self._view = view
        self._features = {meaning: feature for feature, meaning in enumerate(view.meanings)}
        self._columns = [(0, quantity) for quantity in _OF_PLAYER] + [
            (kind, quantity)
            for kind in range(1, len(view.kind_names))
            for quantity in _OF_OTHERS
            if quantity in (_COUNT, "x", "y") or (kind, quantity) in self._features
        ]

    def values(self, observations: Floats, counts: Floats) -> Floats:
        """Return (steps, columns), with NaN where the view has only a stand-in."""

        def feature(kind: int, quantity: str) -> Floats:
            return observations[:, self._features[kind, quantity]]

        def column(kind: int, quantity: str) -> Floats:
            if not kind:
                return feature(kind, quantity)
            is_known = feature(kind, "seen") > 0
            if quantity == _COUNT:
                # The tracker bridges a flicker, which the boxes of one screen do not.
                return np.maximum(counts[:, kind], is_known)
            if quantity in ("x", "y"):
                own: Floats = feature(0, quantity) + feature(kind, f"d{quantity}")
            else:
                own = feature(kind, quantity)
            if quantity in ("landing", "arrival"):
                is_known &= feature(kind, "arrival") < NEVER
            elif quantity == "distance":
                is_known &= own != FAR
            return np.where(is_known, own, np.nan)

        return np.stack([column(*meaning) for meaning in self._columns], axis=1)

    def spell(self, rule: ShortRule, crowds: Collection[int]) -> str:
        """Ask a rule as one question. Of a kind that comes in crowds, it is about the nearest."""
        names = enumerate(self._view.kind_names)
        words = ObjectQuestionWords(self._view, ["nearest " * (k in crowds) + n for k, n in names])
        asked = [self._ask(each, words)[:-1] for each in sorted(rule.conditions, key=_in_order)]
        return reduce(partial(_joined, "and" if rule.needs_all else "or"), asked) + "?"

    def _ask(self, condition: Condition, words: ObjectQuestionWords) -> str:
        column, is_above, limit = condition
        kind, quantity = self._columns[column]
        if quantity != _COUNT:
            lead = Measurement(column, kind, quantity)
            return words.ask(ObjectQuestion(lead, 1 if is_above else -1, limit, ()))
        name = self._view.kind_names[kind]
        if limit == (0 if is_above else 1):
            return f"Is {with_article(name)} {'in' if is_above else 'out of'} sight?"
        return f"Is the {name} count {'above' if is_above else 'below'} {limit:.0f}?"


def crowds_in(counts: Floats) -> tuple[int, ...]:
    """Return the kinds that often show several at once. There is only ever one player."""
    is_crowd = (counts > 1).sum(axis=0) > _CROWDED * (counts > 0).sum(axis=0)
    return tuple(kind for kind in np.flatnonzero(is_crowd).tolist() if kind)


def _in_order(condition: Condition) -> tuple[int, float]:
    return condition.column, condition.limit


def _joined(conjunction: str, first: str, second: str) -> str:
    """Say a subject or a unit only once, if two questions share it."""
    one, other = _COMPARISON.fullmatch(first), _COMPARISON.fullmatch(second)
    if not (one and other and one["subject"] == other["subject"]):
        return f"{first}, {conjunction} {second[0].lower()}{second[1:]}"
    unit = one["unit"] * (one["unit"] != other["unit"])
    return f"{one['subject']}{one['limit']}{unit} {conjunction} {other['limit']}{other['unit']}"

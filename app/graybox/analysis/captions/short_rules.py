"""The search for one or two conditions that agree with a question's answers."""

from typing import NamedTuple

import numpy as np

from graybox.spaces.arrays import Array, Floats

_MOST_STEPS, _LIMITS, _PAIRED = 4_000, 32, 150
_SECOND_GAIN, _SECOND_SHARE = 0.03, 0.25
"""A second condition must mend this share of the steps, and this share of the mistakes."""


class Condition(NamedTuple):
    """A condition never holds of a value that is missing, such as the place of an absent ball."""

    column: int
    is_above: bool
    limit: float

    def holds(self, values: Floats) -> Array:
        own = values[:, self.column]
        return own > self.limit if self.is_above else own < self.limit


class ShortRule(NamedTuple):
    conditions: tuple[Condition, ...]
    needs_all: bool = True

    def answers(self, values: Floats) -> Array:
        each = np.array([condition.holds(values) for condition in self.conditions])
        return np.asarray(each.all(axis=0) if self.needs_all else each.any(axis=0))


def best_short_rule(values: Floats, answers: Array) -> ShortRule | None:
    """Return the rule that gives most of these answers. Of equals, an earlier column wins."""
    stride = -(-len(values) // _MOST_STEPS)
    values, answers = values[::stride], answers[::stride]
    if not (conditions := _conditions(values)):
        return None
    holds = np.array([condition.holds(values) for condition in conditions], np.float32)
    # A rule gains a step where it rightly says yes, and loses one where it wrongly does.
    signs = np.where(answers, np.float32(1), np.float32(-1))
    gains = holds @ signs
    single = int(gains.argmax())
    firsts = _promising(conditions, gains - holds.sum(axis=1) * signs.mean())
    both = (holds[firsts] * signs) @ holds.T
    pairs = np.stack([both, gains[firsts, None] + gains - both])
    either, first, second = map(int, np.unravel_index(pairs.argmax(), pairs.shape))
    mended, mistakes = pairs.max() - gains[single], answers.sum() - gains[single]
    if mended < max(_SECOND_GAIN * len(answers), _SECOND_SHARE * mistakes):
        return ShortRule((conditions[single],))
    return ShortRule((conditions[firsts[first]], conditions[second]), needs_all=not either)


def _conditions(values: Floats) -> list[Condition]:
    """Limits are whole numbers, which a caption can give exactly."""
    conditions = []
    for column, own in enumerate(values.T):
        if len(known := own[~np.isnan(own)]) and len(np.unique(own)) > 1:
            marks = np.quantile(known, np.linspace(0, 1, _LIMITS + 1), method="nearest")
            for is_above in (True, False):
                # A limit just short of a value lets the condition hold of that value itself.
                limits = np.ceil(marks) - 1 if is_above else np.floor(marks) + 1
                # Of limits that do equally well, the one nearest zero reads best.
                near_first = sorted({0.0, *(limits + 0.0).tolist()}, key=abs)
                conditions += [Condition(column, is_above, limit) for limit in near_first]
    return conditions


def _promising(conditions: list[Condition], covariances: Floats) -> list[int]:
    """Choose the conditions that go best with yes, and at most three of one column and side."""
    taken: dict[tuple[int, bool], list[int]] = {}
    for number in np.argsort(-covariances, kind="stable").tolist():
        taken.setdefault(conditions[number][:2], []).append(number)
    spaced = [number for own in taken.values() for number in own[:5:2]]
    return sorted(spaced[:_PAIRED])

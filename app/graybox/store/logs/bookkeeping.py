"""Telling the columns that a logger adds from those that the agent saw.

A title alone seldom settles it: `T` may be a clock or a temperature, and `next_x` may be the next
step's `x` or the place of the next obstacle. So a title raises a doubt, and the values answer it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graybox.spaces.arrays import Array
from graybox.store.logs.episodes import Episodes
from graybox.store.logs.table import Column
from graybox.store.logs.titles import OBSERVATION, STEP, is_control

_ALWAYS_DOUBTED = re.compile(r"t|steps?|timestep|time_step|index|seed|return|next_.+")
_UNTITLED = re.compile(r"unnamed_\d+|index_level_\d+")
_PLAIN_COUNTER = re.compile(r"steps?|timesteps?|time_step|index|idx|(.+_)?seed")
_ID = re.compile(
    r"g?u?u?id|(run|session|user|row|sample|record|job|experiment|trial|game|log|step|transition|unroll)"
    r"_(id|uuid|idx|index|no|nr|num|number)"
)
_MAY_BE_ID = re.compile(r".+_(id|idx|index|no|nr|num)")
_COUNTER = re.compile(
    r"[tink#]|no|nr|num|row|line|count|counter|frame|tick|iter|iteration|epoch|sample|run|trial"
    r"|time|clock|elapsed|date|datetime|timestamp|ts|seconds|secs?|ms|millis"
    r"|.+_(steps?|timesteps?|time|timestamp|frame|tick)"
    r"|(time|timestamp|elapsed|t|step|frame)_(s|sec|secs|seconds|ms|us|ns|utc|stamp|count|number)"
)
_OUTPUT = re.compile(
    r"(old_)?log_?(p|probs?)|logits?(_\d+)?|q_?values?(_\d+)?|advantages|returns?_to_go"
    r"|vf_preds|value_targets"
    r"|(total|cum|cumulative|episode|ep|discounted)_(reward|return|length)s?"
)
_NEXT = re.compile(r"(?:next|new)_(.+)|(.+)_(?:next|new)((?:_\d+)?)")
_NEXT_OBSERVATION = re.compile(
    rf"(next|new|final|terminal)_({'|'.join(OBSERVATION)})|({'|'.join(OBSERVATION)})_next"
)
_STEPS = "it counts the steps"
_CLOCK = "it counts up, as a clock or an index does"
_ROW_NUMBER = "it numbers the rows"
_PRIMED = re.compile(r"(.+?)(['_2p]|_prime|_tp1|_t1)( \d+)?")
_EPOCH_SECONDS = (0.9e9, 2.2e9)
_ENOUGH_ROWS = 30
_MOSTLY = 0.75


def is_likely_an_extra(column: Column) -> bool:
    """Tell whether a column is the first to leave out if an environment has fewer features."""
    is_text = column.is_text and not column.is_true_or_false
    is_doubted = _ALWAYS_DOUBTED.fullmatch(column.key) or _UNTITLED.fullmatch(column.key)
    return is_text or bool(is_doubted or is_control(column.key))


@dataclass(frozen=True)
class Bookkeeping:
    columns: Sequence[Column]
    """All columns of the table."""
    candidates: Sequence[Column]
    """Those that have no other role, and so may be features."""
    episodes: Episodes
    has_reward: bool

    def why(self, column: Column) -> str:
        """Return the reason why a column is no feature, or "" if it is one."""
        key = column.key
        if column.is_observation:
            return ""
        if _UNTITLED.fullmatch(key):
            return "it has no title"
        if column.source_key in ("action", "actions") or is_control(key):
            return "it tells of the action"
        if column.source and column.source_key in ("info", "infos"):
            return "it is the environment's info"
        if _OUTPUT.fullmatch(key) or _OUTPUT.fullmatch(column.source_key):
            return "it is known only after the action"
        if _ID.fullmatch(key) and (column.is_text or column.is_whole):
            return "it is an id"
        if repeated := self._repeated_by(column):
            return f"it repeats {repeated} of the next step"
        return "" if column.is_text else self._why_no_number(column)

    def may_be_a_state(self, column: Column, why: str) -> bool:
        """Tell whether a column that counts could also be something that the agent saw.

        One that never starts again would only tell the early rows from the late ones.
        """
        first = column.values[:200_000].astype(np.float64)
        return why == _ROW_NUMBER or (why in (_STEPS, _CLOCK) and bool((np.diff(first) < 0).any()))

    def _why_no_number(self, column: Column) -> str:
        key, values = column.key, column.values
        if key in ("return", "returns") and (self.has_reward or self._holds_or_rises(column)):
            return "it is known only after the action"
        if _PLAIN_COUNTER.fullmatch(key) and (column.is_whole or self._counts(column)):
            return "it is a seed" if key.endswith("seed") else _STEPS
        if (key in STEP or _COUNTER.fullmatch(key)) and self._counts(column):
            return _CLOCK
        if key in ("run", "trial", "epoch", "iteration") and (values[1:] >= values[:-1]).all():
            return _CLOCK
        if _is_unix_time(values) and self._counts(column) and _ticks_evenly(column):
            return "it is a time stamp"
        if len(values) < _ENOUGH_ROWS or len(self.candidates) == 1:
            return ""
        if _MAY_BE_ID.fullmatch(key) and column.is_whole:
            # A few values that come back, as those of `lane_id` do, say something of the state.
            different = len(np.unique(values))
            if different == len(values) or (different >= _ENOUGH_ROWS and self._counts(column)):
                return "it is an id"
        is_first = column is self.columns[0] and values[0] in (0, 1) and values[1] == values[0] + 1
        return _ROW_NUMBER if is_first and (np.diff(values) == 1).all() else ""

    def _counts(self, column: Column) -> bool:
        """Tell whether it rises and never falls, except to start again from where it began."""
        values = column.values[:200_000].astype(np.float64)
        if (np.diff(values) >= 0).all() and len(np.unique(values)) > min(
            _ENOUGH_ROWS, len(values) - 1
        ):
            return True
        before, after = (own.astype(np.float64) for own in self.episodes.pairs(column.values))
        is_known = np.isfinite(before + after)
        before, after = before[is_known], after[is_known]
        rises, falls = (after - before)[after > before], after[after < before]
        if len(rises) <= 0.6 * len(after):
            return False
        return bool((falls <= before.min() + np.median(rises) / 2).all())

    def _holds_or_rises(self, column: Column) -> bool:
        before, after = self.episodes.pairs(column.values)
        return bool(max((after >= before).sum(), (after <= before).sum()) > 0.9 * len(after))

    def _repeated_by(self, column: Column) -> str | None:
        """Return the title of the column whose next value this one holds, if there is one."""
        if _NEXT_OBSERVATION.fullmatch(column.source_key):
            observed = (own for own in self.columns if own.is_observation)
            if first := next(observed, None):
                return first.source or first.title
        if not (base := self._twins.get(column) or self._unprimed(column)):
            return None
        foretold, _ = self.episodes.pairs(_comparable(column, base))
        before, after = self.episodes.pairs(base.values)
        # A value that stays the same proves nothing.
        changes = (before != after) | (before == after).all()
        if changes.any() and np.isclose(foretold, after)[changes].mean() >= _MOSTLY:
            return base.title
        return base.title if column in self._twins and self._holds_transitions else None

    def _unprimed(self, column: Column) -> Column | None:
        """Return `s` for a title such as `s'` or `s2`."""
        match = _PRIMED.fullmatch(column.title.casefold())
        return self._by_title.get(match[1] + (match[3] or "")) if match else None

    @cached_property
    def _by_title(self) -> dict[str, Column]:
        return {own.title.casefold(): own for own in self.columns if own.is_read}

    @cached_property
    def _twins(self) -> dict[Column, Column]:
        """Map each column that is called `next_x` to `x`."""
        by_key = {own.key: own for own in self.columns if own.is_read}
        matches = ((own, _NEXT.fullmatch(own.key)) for own in self.candidates if own.is_read)
        keys = {own: "".join(filter(None, match.groups())) for own, match in matches if match}
        return {own: by_key[key] for own, key in keys.items() if key in by_key}

    @cached_property
    def _holds_transitions(self) -> bool:
        """Rows drawn from a replay buffer have no order, but each has a whole next state."""
        bases = set(self._twins.values())
        rest = [own for own in self.candidates if own not in bases and own not in self._twins]
        if any(own.is_read and not is_likely_an_extra(own) and not self.why(own) for own in rest):
            return False
        return any(
            _are_close(_comparable(own, base), base.values) for own, base in self._twins.items()
        )


def _comparable(column: Column, base: Column) -> Array:
    if column.words is None or base.words is None:
        return column.values
    return column.recoded({word: at for at, word in enumerate(base.words)}, base.words).values


def _are_close(first: Array, second: Array) -> bool:
    pair = np.array([first[:10_000], second[:10_000]], np.float64)
    pair = pair[:, np.isfinite(pair).all(axis=0)]
    return bool(pair.size and np.ptp(pair, axis=1).all() and np.corrcoef(pair).min() > _MOSTLY)


def _is_unix_time(values: Array) -> bool:
    low, high = _EPOCH_SECONDS
    ends = (float(values[0]), float(values[-1]))
    return any(all(low < end / unit < high for end in ends) for unit in (1, 1e3, 1e6, 1e9))


def _ticks_evenly(column: Column) -> bool:
    """A sum of money may rise through the same numbers as Unix time, but not at one pace."""
    steps = np.diff(column.values[:10_000].astype(np.float64))
    rises = steps[steps > 0]
    is_even = len(rises) and np.mean(abs(rises / np.median(rises) - 1) < 0.25) > _MOSTLY
    return bool(is_even or re.search(r"time|stamp|date|epoch|clock|unix|_at$", column.key))

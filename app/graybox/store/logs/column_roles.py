"""Giving each column of a log its role: by the user's choice, or else by its title and values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from graybox.errors import GrayboxError
from graybox.prose import some
from graybox.spaces.names import EMPTY, category_key
from graybox.spaces.quantities import MAX_CATEGORIES
from graybox.store.logs.bookkeeping import Bookkeeping, is_likely_an_extra
from graybox.store.logs.chosen_roles import chosen_roles
from graybox.store.logs.column_choices import ColumnChoices, Role
from graybox.store.logs.episodes import (
    MEANINGS,
    Episodes,
    Marker,
    episodes_of,
    marker_by_title,
    marker_by_values,
)
from graybox.store.logs.relevance import action_needs, goes_with_action
from graybox.store.logs.table import Column, LogTable
from graybox.store.logs.titles import ACTION, END, REWARD, is_control

FEW_MISSING = 0.1
"""Up to this share of the rows may be dropped for a missing cell."""
_OTHER_NAMES_OF_ACTIONS = ("move", "decision", "choice", "command", "label", "a")


@dataclass(frozen=True)
class Assignment:
    column: Column
    role: Role
    note: str = ""
    """What its values are taken to mean, or why it is left out."""
    is_chosen: bool = False
    """Whether the user gave it this role."""
    is_bookkeeping: bool = False
    """Whether it is left out though it holds numbers, which an environment may ask for."""

    @property
    def is_seen(self) -> bool:
        return self.role in ("feature", "category")


@dataclass(frozen=True)
class Roles:
    table: LogTable
    assignments: tuple[Assignment, ...]
    """One for each column. The features stand in the order in which they are to be stored."""
    episodes: Episodes
    remarks: tuple[str, ...] = ()

    def columns(self, *roles: Role) -> list[Column]:
        return [own.column for own in self.assignments if own.role in roles]


def roles_of(table: LogTable, choices: ColumnChoices) -> Roles:
    chosen = chosen_roles(table, choices)
    free = [own for own in table.columns if own not in chosen and own.is_read]
    free = [own for own in free if not own.is_observation]
    picked = {role: [own for own in chosen if chosen[own] == role] for role in set(chosen.values())}
    actions = picked.get("action") or _actions_among(free)
    free = [own for own in free if own not in actions]
    rewards = picked.get("reward") or [own for own in free if _is_reward(own)][:1]
    markers = _markers(picked.get("episode", []), free)
    taken = {*actions, *rewards, *markers}
    rest = [own for own in table.columns if own not in taken]
    episodes = episodes_of(table.rows, list(markers.items()), [c for c in rest if c not in chosen])
    bookkeeping = Bookkeeping(table.columns, rest, episodes, bool(rewards))

    def assignment_of(column: Column) -> Assignment:
        if column in actions:
            return Assignment(column, "action")
        if column in rewards:
            return Assignment(column.as_numbers(), "reward")
        if marker := markers.get(column):
            is_flag = marker in ("start", "end")
            return Assignment(
                column.as_numbers() if is_flag else column, "episode", MEANINGS[marker]
            )
        if (role := chosen.get(column)) == "left out":
            return Assignment(column, role, "as asked")
        if role:
            return _as_seen(table, column.as_text() if role == "category" else column, role)
        why = (
            column.aside
            or _why_no_second(column)
            or "it is not among the features that were named" * choices.only_these_features
        )
        if why := why or _why_no_category(column, actions):
            return Assignment(column, "left out", why)
        if why := bookkeeping.why(column):
            return Assignment(column, "left out", why, is_bookkeeping=not column.is_text)
        return _as_seen(table, column, "feature")

    columns = list(table.columns)
    if choices.only_these_features:
        named = iter(own for own, role in chosen.items() if role in ("feature", "category"))
        columns = [next(named) if chosen.get(c) in ("feature", "category") else c for c in columns]
    assignments = [replace(assignment_of(own), is_chosen=own in chosen) for own in columns]
    _check_one_environment_a_row(table, rest, actions)
    return _with_deciding_clocks(Roles(table, tuple(assignments), episodes), bookkeeping, choices)


def _with_deciding_clocks(roles: Roles, bookkeeping: Bookkeeping, choices: ColumnChoices) -> Roles:
    """An agent may act by the hour. Such a clock is a feature, and a counter gets a warning."""
    seen, actions = roles.columns("feature", "category"), roles.columns("action")
    assignments, remarks = list(roles.assignments), []
    for place, own in enumerate(assignments):
        column = own.column
        is_clock = own.is_bookkeeping and bookkeeping.may_be_a_state(column, own.note)
        if not (is_clock and action_needs(column, seen, actions)):
            continue
        if is_likely_an_extra(column):
            remarks.append(
                f"Warning: {column.title} is left out, yet the action seems to depend on it. "
                f"If the agent saw it, make it a feature with {choices.option('features')}."
            )
        else:
            assignments[place] = Assignment(column, "feature", "it counts, but the action needs it")
    return replace(roles, assignments=tuple(assignments), remarks=tuple(remarks))


def _check_one_environment_a_row(
    table: LogTable, rest: Sequence[Column], actions: Sequence[Column]
) -> None:
    rewards = [own for own in rest if own.source and own.source_key in REWARD]
    if len(rewards) == len(actions) > 1:
        raise GrayboxError(
            f"Each row of {table.name} has {len(actions)} rewards and as many actions, so it holds "
            "several environments. Write a row for each of them, with its number under env."
        )


def mirrors_the_action(column: Column, actions: Sequence[Column]) -> bool:
    """Tell whether a column of text has one word for each action, and no other."""
    if len(actions) != 1 or not column.is_text or len(column.values) < 20:
        return False
    pairs = np.column_stack([column.values[:10_000], np.nan_to_num(actions[0].values[:10_000])])
    pairs = np.unique(pairs, axis=0)
    return 1 < len(pairs) == len(np.unique(pairs[:, 0])) == len(np.unique(pairs[:, 1]))


def _actions_among(columns: Sequence[Column]) -> list[Column]:
    for key in ACTION:
        if named := [own for own in columns if own.source_key == key]:
            return named
    controls = [own for own in columns if is_control(own.key)]
    extras = ("mask", "masks", "prob", "probs", "logp", "log", "logits", "name", "label")
    return [own for own in controls if own.key.split("_")[1] not in extras] or controls


def _is_reward(column: Column) -> bool:
    return column.key in REWARD and not (column.is_text and column.as_numbers().strays)


def _markers(chosen: Sequence[Column], free: Sequence[Column]) -> dict[Column, Marker]:
    """A column that the user names replaces those that would name or end the episodes."""
    found = {own: marker for own in free if (marker := marker_by_title(own))}
    found = {c: m for c, m in found.items() if m != "environment" or np.ptp(c.values) != 0}
    if not chosen:
        return found
    lanes: dict[Column, Marker] = {c: m for c, m in found.items() if m == "environment"}
    return lanes | {own: marker_by_title(own) or marker_by_values(own) for own in chosen}


def _why_no_second(column: Column) -> str:
    """Say why a column with the title of a reward or an episode is left out all the same."""
    if column.source and column.source_key in (*REWARD, *END):
        return "it has several numbers a step"
    if column.key in REWARD and not column.is_observation:
        return "it holds no numbers" if column.is_text else "another column is the reward"
    if marker := marker_by_title(column):
        return "it never changes" if marker == "environment" else "it tells of the episodes"
    return ""


def _why_no_category(column: Column, actions: Sequence[Column]) -> str:
    if not column.is_text or column.is_true_or_false:
        return ""
    rows, words = len(column.values), len(column.words or ())
    # A remark is mostly empty, but so is the name of a fault that the agent answers.
    if 2 * len(column.missing) > rows and not goes_with_action(column.values >= 0, actions):
        return "it is text, and mostly empty"
    if words == 1 and len(column.missing) <= FEW_MISSING * rows:
        return "it never changes"
    if words > MAX_CATEGORIES or 2 * words > rows + 4:
        return f"it is text with {words:,} different values"
    if column.key in _OTHER_NAMES_OF_ACTIONS and mirrors_the_action(column, actions):
        return "it tells of the action"
    return ""


def _as_seen(table: LogTable, column: Column, role: Role) -> Assignment:
    """Return a column as a feature or, if it holds words, as a category."""
    if role == "feature" and (not column.is_text or column.is_true_or_false):
        return Assignment(column.as_numbers(), "feature")
    words = column.used_words()
    if len(words) > MAX_CATEGORIES:
        raise GrayboxError(
            f"{column.title} has {len(words):,} different values, and a category may have "
            f"{MAX_CATEGORIES}. Leave it out, or group its values."
        )
    # Where many cells are empty, that is what they have to say, as for "no obstacle".
    has_empty = len(column.missing) > FEW_MISSING * table.rows
    spellings = {word: word for word in words} | ({"": EMPTY} if has_empty else {})
    by_key = {category_key(label): label for label in sorted(spellings.values(), reverse=True)}
    keys = sorted(by_key, key=lambda key: (len(key) if key.isdecimal() else np.inf, key))
    places = {word: keys.index(category_key(label)) for word, label in spellings.items()}
    column = column.recoded(places, labels := tuple(by_key[key] for key in keys))
    pairs = zip(labels, map(str, column.codes), strict=True)
    note = some([label if label == code else f"{label} = {code}" for label, code in pairs], 6)
    return Assignment(column, "category", note)

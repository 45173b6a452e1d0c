"""The actions of a log: which space they are from, and what each row's action is in it."""

import re
from collections.abc import Sequence
from math import prod

import numpy as np

from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.prose import some
from graybox.spaces.actions import MAX_ACTIONS, ActionSpace
from graybox.spaces.arrays import Array
from graybox.spaces.continuous_actions import ContinuousActions
from graybox.spaces.discrete_actions import DiscreteActions
from graybox.spaces.multi_actions import Choice, MultiActions
from graybox.spaces.name_matching import match_names, order_by_number
from graybox.store.logs.column_choices import ColumnChoices
from graybox.store.logs.table import Column
from graybox.store.logs.titles import normalised_name

_FEW = 20
"""So many different whole numbers are choices. More are a control, unless they count from 0."""
_ROWS_AT_ONCE = 200_000


def inferred_space(
    columns: Sequence[Column], rows: Array | slice, choices: ColumnChoices, *, continuous: bool
) -> ActionSpace:
    """Return the space of the actions in the `rows` of these columns."""
    texts = [own.title for own in columns if own.is_text]
    if continuous and texts:
        raise GrayboxError(
            f"{texts[0]} holds words, which are no continuous action. "
            f"Do without {choices.option('continuous')}."
        )
    values = [own.values[rows] for own in columns]
    are_whole = not continuous and all(own.is_text or own.is_whole for own in columns)
    space = _choices_in(columns, values) if are_whole else None
    if space is None and texts:
        raise GrayboxError(
            f"The actions are partly words, as {texts[0]} is, and partly other numbers than a few "
            f"whole ones. Name the columns of one kind with {choices.option('action_column')}."
        )
    if space is None:
        bounds = tuple((float(own.min()), float(own.max())) for own in values)
        space = ContinuousActions(tuple(own.title for own in columns), bounds)
    if space.size > MAX_ACTIONS:
        raise GrayboxError(
            f"The log has {space.size:,} different actions, over the limit of {MAX_ACTIONS}. "
            f"Check that {columns[0].title} is the right column, or name another with "
            f"{choices.option('action_column')}."
        )
    return space


def _choices_in(columns: Sequence[Column], values: Sequence[Array]) -> ActionSpace | None:
    if len(columns) == 1:
        if columns[0].is_text:
            return DiscreteActions(_words_of(columns[0], values[0]))
        if 0 <= values[0].min() <= values[0].max() < MAX_ACTIONS:
            return DiscreteActions.numbered(int(values[0].max()) + 1)
        numbers = np.unique(values[0])
        return DiscreteActions.of_values(list(map(int, numbers))) if len(numbers) <= _FEW else None
    choices = []
    for column, own in zip(columns, values, strict=True):
        low, high = int(own.min()), int(own.max())
        if column.is_text:
            choices.append(Choice(column.title, _words_of(column, own)))
        elif high - low < _FEW:
            choices.append(Choice(column.title, tuple(map(str, range(low, high + 1))), low))
        elif len(numbers := np.unique(own)) <= _FEW:
            spread = tuple(map(int, numbers))
            choices.append(Choice(column.title, tuple(map(str, spread)), values=spread))
        else:
            return None
    space = MultiActions.of(choices)
    return space if space.size <= MAX_ACTIONS or any(own.is_text for own in columns) else None


def _words_of(column: Column, places: Array) -> tuple[str, ...]:
    words = sorted(((column.words or ())[place] for place in np.unique(places)), reverse=True)
    spellings = {normalised_name(word): word for word in words}
    return tuple(spellings[key] for key in sorted(spellings))


def in_order_of(env: EnvSpec, columns: Sequence[Column]) -> tuple[list[Column], list[str]]:
    """Return the column of each choice or control, by the name or the number in its title."""
    space = env.action_space
    if len(columns) != prod(space.shape):
        raise GrayboxError(
            f"{env.id} has {space.describe()}, but the log has {len(columns)} action "
            f"columns, and not {prod(space.shape)}. Log the action as the environment takes it."
        )
    if len(columns) == 1:
        return list(columns), []
    titles = [re.sub(r"(?i)^actions?", "", own.title) for own in columns]
    names = list(dict.fromkeys(name.partition(" = ")[0] for name in space.names))
    match = match_names(titles, names)
    if order := match.order or order_by_number(titles):
        return [columns[place] for place in order], []
    for name, title in match.misplaced(surely=True):
        raise GrayboxError(
            f"The log's column {columns[title].title} stands in another place than {names[name]} "
            f"in {env.id}, and the other names do not settle the order. Call them {some(names)}."
        )
    return list(columns), [f"Warning: The action's columns are taken in this order: {some(names)}."]


def parsed_actions(env: EnvSpec, columns: Sequence[Column], rows: Array | slice) -> Array:
    """Return the actions of these rows, as a dataset stores them."""
    space = env.action_space
    values = [_numbers_of(column, place, space)[rows] for place, column in enumerate(columns)]
    actions: Array = np.empty((len(values[0]), *space.shape), space.dtype)
    for first in range(0, len(actions), _ROWS_AT_ONCE):
        block = slice(first, first + _ROWS_AT_ONCE)
        given = np.stack([own[block] for own in values], axis=1, dtype=np.float64)
        numbers = np.reshape(space.from_env(given), (len(given), *space.shape))
        if (parsed := space.parse(numbers)) is None:
            row = next(row for row in range(len(given)) if space.parse(numbers[[row]]) is None)
            shown = [_cell(own, own.values[rows][first + row]) for own in columns]
            words = some(space.names) if space.groups and not space.shape else ""
            raise GrayboxError(
                f"The log has the action {shown if len(shown) > 1 else shown[0]}, but {env.id} "
                f"takes {space.describe_answer()}{f': {words}' * bool(words)}. "
                "Name the right environment, or none."
            )
        actions[block] = parsed
    return actions


def _numbers_of(column: Column, place: int, space: ActionSpace) -> Array:
    """Return a column as the numbers that the environment takes. An unknown word is NaN."""
    if column.words is None:
        return column.values
    options = space.named_options()[place] if space.groups else {}
    known = {normalised_name(name): number for name, number in options.items()}
    # `left` may stand for `Push left`, if it fits no other action.
    for name, at in zip(options, match_names(column.words, list(options)).places, strict=True):
        if at is not None:
            known.setdefault(normalised_name(column.words[at]), options[name])
    spelt = Column("", np.arange(len(column.words)), column.words).as_numbers().values
    numbers = [
        known.get(normalised_name(w), own) for w, own in zip(column.words, spelt, strict=True)
    ]
    found: Array = np.array(numbers, np.float64)[column.values]
    return found


def _cell(column: Column, value: float) -> str | float:
    return column.words[int(value)] if column.words else float(value)

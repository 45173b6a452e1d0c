"""Dropping the rows of a log that are no steps: padding, and a few with a missing cell."""

from collections.abc import Sequence

import numpy as np

from graybox.errors import GrayboxError
from graybox.prose import counted, some
from graybox.spaces.arrays import Array
from graybox.store.logs.column_choices import ColumnChoices
from graybox.store.logs.column_roles import FEW_MISSING, Assignment, Roles
from graybox.store.logs.episodes import MEANINGS
from graybox.store.logs.table import Column


def complete_rows(roles: Roles, choices: ColumnChoices) -> tuple[Array | None, list[str]]:
    """Tell for each row whether to keep it, or return None for all. Say what was dropped, too."""
    sparse = [own.column for own in roles.assignments if _is_sparse(own)]
    remarks = [
        f"An empty cell under {own.column.title} is read as {_filling(own)}."
        for own in roles.assignments
        if own.column in sparse
    ]
    used = [own.column for own in roles.assignments if own.role != "left out"]
    is_kept, dropped = _without_gaps(roles, [own for own in used if own not in sparse], choices)
    if (is_padding := _padding(roles)) is None:
        return is_kept, remarks + dropped
    remarks.append(
        f"Warning: Dropped {is_padding.sum():,} rows that hold only zeros and end "
        "their episodes, as padding or the unused part of a buffer does."
    )
    return ~is_padding if is_kept is None else is_kept & ~is_padding, remarks + dropped


def _is_sparse(own: Assignment) -> bool:
    """Tell whether a reward, a flag or an episode's name is written only where it has news."""
    column = own.column
    is_often_empty = len(column.missing) > FEW_MISSING * len(column.values) and not column.strays
    return own.role in ("reward", "episode") and is_often_empty


def _filling(own: Assignment) -> str:
    is_name = own.note in (MEANINGS["number"], MEANINGS["environment"])
    return "the one above it" if is_name else "0"


def _padding(roles: Roles) -> Array | None:
    """Tell for each row of arrays whether it is padding, or return None if there is none."""
    seen, episodes = roles.columns("feature"), roles.episodes
    # A state of whole numbers may well be all zeros.
    if roles.table.first_line is not None or all(own.is_whole for own in seen):
        return None
    is_zero = np.ones(roles.table.rows, bool)
    for column in (*seen, *roles.columns("action", "reward")):
        is_zero &= column.values == 0
        if not is_zero.any():
            return None
    ordered = episodes.in_order(is_zero)
    resumes = np.flatnonzero(ordered[:-1] & ~ordered[1:]) + 1
    is_padding = np.isin(resumes, episodes.starts).all() and (ordered[:-1] & ordered[1:]).any()
    return is_zero if is_padding else None


def _without_gaps(
    roles: Roles, used: Sequence[Column], choices: ColumnChoices
) -> tuple[Array | None, list[str]]:
    table = roles.table
    if not (faulty := [column for column in used if len(column.missing)]):
        return None, []
    is_kept = np.ones(table.rows, bool)
    for column in faulty:
        is_kept[column.missing] = False
    leave_out = f"or leave the column out with {choices.option('ignore')}"
    # A row of totals or of units has words among its numbers, but it lacks an action too.
    no_action = np.concatenate([own.missing for own in roles.columns("action")])
    for column in faulty:
        for row, text in column.strays.items():
            if row not in no_action or column in roles.columns("action"):
                cause = "an array that was printed short" if "..." in text else "no number"
                is_array = bool(column.source) and "..." not in text
                raise GrayboxError(
                    f"{table.cell(column, row, repr(text))}, which is "
                    f"{'no array of numbers like the others' if is_array else cause}. "
                    f"Correct it, {leave_out}."
                )
    dropped, endings = int((~is_kept).sum()), _endings_among(roles, no_action)
    if dropped - endings > FEW_MISSING * table.rows or dropped == table.rows:
        worst = max(faulty, key=lambda column: len(column.missing))
        otherwise = "or remove those rows" if worst in roles.columns("action") else leave_out
        raise GrayboxError(
            f"{table.cell(worst, int(worst.missing[0]), worst.first_gap)}, and {dropped:,} of its "
            f"{table.rows:,} rows lack a finite value somewhere, which is over {FEW_MISSING:.0%}. "
            f"Fill them in, {otherwise}."
        )
    titles = list(dict.fromkeys(column.source or column.title for column in faulty))
    return is_kept, [
        f"Warning: Dropped {counted(dropped, 'row', 'rows')} of {table.rows:,} for a missing or "
        f"infinite value under {some(titles)}."
    ]


def _endings_among(roles: Roles, rows: Array) -> int:
    """Count the rows that end an episode. A logger may write the last observation alone."""
    episodes = roles.episodes
    ends = np.append(episodes.starts[1:], roles.table.rows) - 1
    ends = ends if episodes.order is None else episodes.order[ends]
    return int(np.isin(ends, rows).sum()) if episodes.are_known else 0

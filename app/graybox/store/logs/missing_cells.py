"""Dropping the few rows of a log in which a cell is missing."""

import numpy as np

from graybox.errors import GrayboxError
from graybox.prose import counted, some
from graybox.spaces.arrays import Array
from graybox.store.logs.column_choices import ColumnChoices
from graybox.store.logs.column_roles import FEW_MISSING, Roles


def complete_rows(roles: Roles, choices: ColumnChoices) -> tuple[Array | None, list[str]]:
    """Tell for each row whether to keep it, or return None for all. Say what was dropped, too."""
    table = roles.table
    used = [own.column for own in roles.assignments if own.role != "left out"]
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
        raise GrayboxError(
            f"{table.cell(worst, int(worst.missing[0]), worst.first_gap)}, and {dropped:,} of its "
            f"{table.rows:,} rows lack a finite value somewhere, which is over {FEW_MISSING:.0%}. "
            f"Fill them in, {leave_out}."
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

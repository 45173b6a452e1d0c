"""The table that shows what each column of a log is taken for."""

from collections.abc import Sequence
from itertools import groupby

from msgspec import Struct

from graybox.prose import aligned, for_terminal
from graybox.store.logs.column_choices import Role
from graybox.store.logs.column_roles import Roles
from graybox.store.logs.table import Column

_LONGEST_ARRAY = 12
"""The numbers of a longer array share one row."""
_EXAMPLES = 3


class ColumnRole(Struct, frozen=True):
    name: str
    role: Role
    note: str
    """What its values are taken to mean, or why it is left out."""
    examples: str
    """Its first values, as they were read."""


def role_table(roles: Roles) -> list[ColumnRole]:
    """Return a row for each column, in the log's own order."""
    logged = {own.title: (place, own) for place, own in enumerate(roles.table.columns)}
    assignments = sorted(roles.assignments, key=lambda own: logged[own.column.title][0])
    rows = []
    for (source, role), run in groupby(assignments, lambda own: (own.column.source, own.role)):
        each = list(run)
        size = sum(own.source == source for own in roles.table.columns) if source else 0
        if len(each) == size > _LONGEST_ARRAY:
            note = each[0].note if role == "left out" else f"{size:,} numbers"
            rows.append(ColumnRole(source, role, note, _examples(each[0].column)))
            continue
        for own in each:
            title = own.column.title
            rows.append(ColumnRole(title, role, own.note, _examples(logged[title][1])))
    return rows


def as_text(rows: Sequence[ColumnRole]) -> str:
    cells = [("Column", "Begins with", "Role", "")]
    cells += [(row.name, row.examples, row.role, row.note) for row in rows]
    return "\n".join(map(for_terminal, aligned(cells, widest=36)))


def _examples(column: Column) -> str:
    values = column.values[:_EXAMPLES].tolist()
    if column.words is None:
        return ", ".join(f"{value:.{10 if value % 1 == 0 else 5}g}" for value in values)
    words = ((*column.words, "nothing")[place] for place in values)
    return ", ".join(word if len(word) <= 12 else f"{word[:9]}..." for word in words)

"""Finding the columns that the user has named, and the role that each was given."""

from collections.abc import Iterator

from graybox.errors import GrayboxError, did_you_mean
from graybox.prose import some
from graybox.spaces.names import key_of
from graybox.store.logs.column_choices import ColumnChoices, Role
from graybox.store.logs.table import Column, LogTable
from graybox.store.logs.titles import normalised_name


def chosen_roles(table: LogTable, choices: ColumnChoices) -> dict[Column, Role]:
    """A role for one number of an array overrides that for the whole array."""
    wholes: dict[Column, Role] = {}
    singles: dict[Column, Role] = {}
    for text, role in choices.roles:
        for columns in _columns_called(table, text):
            given = singles if len(columns) == 1 else wholes
            for column in columns:
                before = given.get(column, role)
                if before != role and {before, role} != {"feature", "category"}:
                    raise GrayboxError(
                        f"{column.title} is given two roles, {before} and {role}. Choose one."
                    )
                if not column.is_read and role != "left out":
                    raise GrayboxError(
                        f"{column.title} can have no role, because {column.aside}. Leave it out."
                    )
                given[column] = "category" if before == "category" else role
    chosen = wholes | singles
    if len(rewards := [own.title for own, role in chosen.items() if role == "reward"]) > 1:
        raise GrayboxError(f"Only one column can be the reward. Choose one of {some(rewards)}.")
    return chosen


def _columns_called(table: LogTable, text: str) -> Iterator[list[Column]]:
    """Yield the columns for a title or, if there is none, for each title between commas."""
    for spell in (normalised_name, key_of):
        wanted = spell(text)
        if found := [
            c for c in table.columns if wanted in map(spell, filter(None, (c.title, c.source)))
        ]:
            yield found
            return
    if "," not in text:
        titles = list(dict.fromkeys(own.title for own in table.columns))
        raise GrayboxError(
            f"{table.name} has no column {text.strip()!r}.{did_you_mean(text, titles)} "
            f"Its columns are {some(titles)}."
        )
    for title in filter(str.strip, text.split(",")):
        yield from _columns_called(table, title)

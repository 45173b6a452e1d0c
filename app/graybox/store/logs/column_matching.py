"""Matching the columns of a log to the observation of an environment."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod

import numpy as np
from msgspec import structs

from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.prose import some
from graybox.spaces.arrays import Array
from graybox.spaces.name_matching import match_names, order_by_number
from graybox.spaces.names import category_key
from graybox.spaces.parts import Part
from graybox.spaces.quantities import quantities_of
from graybox.store.logs.bookkeeping import is_likely_an_extra
from graybox.store.logs.column_choices import ColumnChoices
from graybox.store.logs.column_roles import Assignment, Roles
from graybox.store.logs.table import Column


class ObservationColumns:
    """A log holds a column for each number of the observation, or a frame with one-hot codes."""

    def __init__(self, env: EnvSpec, columns: Sequence[Column]) -> None:
        """The columns stand in the observation's order."""
        self._parts, self._columns = _parts_of(env), columns
        self._is_flat, self._env_id = env.observation_space.shape == (len(columns),), env.id

    def frames(self, rows: Array | slice) -> Array:
        """Return the frames for some of the log's rows."""
        numbers = np.stack(
            [own.numbers_at(rows) for own in self._columns], axis=1, dtype=np.float64
        )
        numbers += 0.0  # Formats differ in whether they keep the sign of a zero.
        if not any(part.counts for part in self._parts):
            return numbers
        sizes = [part.size if self._is_flat else prod(part.shape) for part in self._parts]
        runs = np.split(numbers, np.cumsum(sizes[:-1], dtype=int), axis=1)
        return np.concatenate(list(map(self._coded, self._parts, runs)), axis=1)

    def _coded(self, part: Part, run: Array) -> Array:
        if not part.counts:
            return run
        if self._is_flat:
            sums = np.add.reduceat(run, np.cumsum([0, *part.counts[:-1]]), axis=1)
            if not (np.isin(run, (0, 1)).all() and (sums == 1).all()):
                raise GrayboxError(
                    f"The log has as many features as {self._env_id} when one-hot, but they are "
                    "not one-hot. Log the observation as the environment gives it."
                )
            return run
        ends = np.add(part.starts, part.counts)
        for row, entry in np.argwhere((run % 1 != 0) | (run < part.starts) | (run >= ends))[:1]:
            raise GrayboxError(
                f"The log has {run[row, entry]:g} where {self._env_id} has a whole "
                f"number from {part.starts[entry]} to {ends[entry] - 1}. "
                "Check the order of the columns, and name the right environment, or none."
            )
        return structs.replace(part, path=()).flatten(run.reshape(len(run), *part.shape))


def fitted_to(env: EnvSpec, roles: Roles, choices: ColumnChoices) -> tuple[Roles, list[str]]:
    """Return the roles with the features that the environment has, in its order, and any doubts."""
    if not (spellings := _entry_names(env)):
        raise GrayboxError(
            f"{env.id} is observed as pictures, and a log holds named features. Import the "
            "agent itself, or give graybox.generate a function that plays."
        )
    seen, doubts = _by_name(roles, spellings), list[str]()
    how = "by place" if order_by_number([own.column.title for own in seen or ()]) else "by name"
    if seen is None:
        fitting = _of_fitting_count(env, spellings[0], roles, choices)
        seen, how, doubts = _by_place(env, spellings, fitting, choices)
    names = spellings[0] if len(seen) == len(spellings[0]) else [""] * len(seen)
    kept = {own.column for own in seen}
    fitted = (
        _as_entry(env, own, name, f"{name or 'a one-hot code'} of {env.id}, {how}")
        for own, name in zip(seen, names, strict=True)
    )
    extra = f"{env.id} has no such feature"
    assignments = tuple(
        next(fitted)
        if own.column in kept
        else Assignment(own.column, "left out", extra)
        if own.is_seen
        else own
        for own in roles.assignments
    )
    return replace(roles, assignments=assignments), doubts


def _by_name(roles: Roles, spellings: Sequence[Sequence[str]]) -> list[Assignment] | None:
    """A column that looked like bookkeeping is a feature after all if the environment says so."""
    seen = [own for own in roles.assignments if own.is_seen]
    for pool in (seen, [own for own in roles.assignments if own.is_seen or own.is_bookkeeping]):
        for names in spellings:
            match = match_names([own.column.title for own in pool], names)
            if match.order is None or (pool is not seen and not all(match.sure)):
                continue
            found = [pool[place] for place in match.order]
            unused = [own for own in seen if own not in found]
            # x0 and x1 out of x0, x1 and x2 are more likely the log of another environment.
            if not (unused and order_by_number(names)) and not any(o.is_chosen for o in unused):
                return found
    return None


def _of_fitting_count(
    env: EnvSpec, names: Sequence[str], roles: Roles, choices: ColumnChoices
) -> list[Assignment]:
    """Return the features or, if only that fits, the same with the doubtful columns in or out."""
    [flat] = env.observation_space.shape
    seen = [own for own in roles.assignments if own.is_seen]
    widest = [own for own in roles.assignments if own.is_seen or own.is_bookkeeping]
    plain, narrowest = (
        [own for own in pool if own.is_chosen or not is_likely_an_extra(own.column)]
        for pool in (widest, seen)
    )
    has_text = any(own.column.is_text for own in seen)
    for pool in (plain if has_text else seen, plain, narrowest, seen, widest):
        if len(pool) in (len(names), flat):
            return pool
    one_hot = f", or {flat} when one-hot" * (flat != len(names))
    raise GrayboxError(
        f"{env.id} has {len(names)} numbers a step ({some(names)}){one_hot}, but the log has "
        f"{len(seen)} features ({some([own.column.title for own in seen])}). Choose them with "
        f"{choices.option('features')}, or name the right environment with {choices.option('env')}."
    )


def _by_place(
    env: EnvSpec, spellings: Sequence[Sequence[str]], seen: list[Assignment], choices: ColumnChoices
) -> tuple[list[Assignment], str, list[str]]:
    titles, names = [own.column.title for own in seen], spellings[0]
    if (order := order_by_number(titles)) is not None:
        seen = [seen[place] for place in order]
    is_ordered = order is not None or len(seen) == 1 or len(seen) != len(names)
    if choices.only_these_features or (is_ordered and len(_parts_of(env)) == 1):
        return seen, "by place", []
    remedy = f"call them {some(names)}"
    if choices.front != "lab":
        remedy += f", or list them in that order with {choices.option('features')}"
    hint = ""
    for own in spellings if len(seen) == len(names) else ():
        match = match_names(titles, own)
        for name, title in match.misplaced(surely=True):
            raise GrayboxError(
                f"The log's column {titles[title]} stands in another place than {own[name]} in "
                f"{env.id}, and the other names do not settle the order. C{remedy[1:]}."
            )
        for name, title in match.misplaced(surely=False):
            hint = f" Yet {titles[title]} sounds like {own[name]}."
    doubt = (
        f"Warning: The log's titles do not settle which column is which in {env.id}, so they are "
        f"taken in this order: {some(names)}.{hint} If that is wrong, {remedy}."
    )
    return seen, "by place", [doubt]


def _as_entry(env: EnvSpec, own: Assignment, name: str, note: str) -> Assignment:
    """Give a category the numbers by which the environment knows its words."""
    column = own.column
    if not column.is_text:
        return replace(own, role="feature", note=note)
    quantities = getattr(env.observation_space, "quantities", ())
    known = next((each for each in quantities if each.name == name), None)
    labels = zip(known.codes, known.labels, strict=True) if known else ()
    numbers = {category_key(label): str(number) for number, label in labels}
    words = tuple(numbers.get(category_key(word), word) for word in column.words or ())
    coded = replace(column, words=words).as_numbers()
    for word in list(coded.strays.values())[:1]:
        takes = f"one of {some(known.labels)}" if known and known.labels else "a number"
        raise GrayboxError(
            f"The log has {word!r} under {column.title}, where {name} of {env.id} is {takes}. "
            "Log it as the environment gives it, or name no environment."
        )
    return replace(own, column=coded, note=note)


def _parts_of(env: EnvSpec) -> tuple[Part, ...]:
    space = env.observation_space
    return getattr(space, "parts", ()) or (Part((), space.shape),)


def _entry_names(env: EnvSpec) -> list[Sequence[str]]:
    """Name each number of an observation: as people know it, if they do, and by its key."""
    space, parts = env.observation_space, _parts_of(env)
    if not space.names:
        return []
    plain, entries = quantities_of(parts), sum(prod(part.shape) for part in parts)
    if len(plain) != entries:
        # A tree reads a large matrix in patches, so its single numbers have no names.
        return [[f"x{entry}" for entry in range(entries)]]
    places = [own.at for own in getattr(space, "quantities", ())] or range(len(space.names))
    is_named_alike = list(places) == [own.at for own in plain]
    return [*[space.names] * is_named_alike, [own.name for own in plain]]

"""This module matches the columns of a log to an environment's observations and actions."""

import re
from collections.abc import Sequence
from math import prod

import numpy as np
from msgspec import structs

from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.spaces.arrays import Array
from graybox.spaces.features import Feature
from graybox.spaces.parts import Part
from graybox.spaces.quantities import quantities_of

_NUMBERED = re.compile(r"x?\d+")
_SHOWN = 12


class ObservationColumns:
    """A log holds a column for each number of the observation, or a frame with one-hot codes."""

    def __init__(self, env: EnvSpec, count: int, titles: Sequence[str] | None) -> None:
        space = env.observation_space
        self._parts: tuple[Part, ...] = getattr(space, "parts", ()) or (Part((), space.shape),)
        self._is_flat, self._env_id = space.shape == (count,), env.id
        spellings = _entry_names(env, self._parts)
        entries = sum(prod(part.shape) for part in self._parts)
        if not spellings:
            raise GrayboxError(
                f"{env.id} is observed as pictures, and a log holds named features. Import the "
                "agent itself, or give graybox.generate a function that plays."
            )
        if count != entries and not self._is_flat:
            one_hot = f", or {space.shape[0]} when one-hot" * (space.shape != (entries,))
            raise GrayboxError(
                f"{env.id} has {entries} numbers a step ({_some(spellings[0])}){one_hot}, but the "
                f"log has {count} features{f' ({_some(titles)})' if titles else ''}. "
                "Log each as a number, and pass the right --env, or none."
            )
        named = [Feature.parse(title).name for title in titles or ()]
        self._order = order_by_name(named, spellings) if named and count == entries else None
        self.assumption = ""
        if self._order is None and len(self._parts) > 1:
            self.assumption = (
                "The log does not use the environment's names, so its columns are taken in this "
                f"order: {_some(spellings[0])}."
            )

    def frames(self, rows: Array) -> Array:
        """Return the frames for some of the log's rows."""
        rows = rows if self._order is None else rows[:, self._order]
        sizes = [part.size if self._is_flat else prod(part.shape) for part in self._parts]
        runs = np.split(rows, np.cumsum(sizes[:-1], dtype=int), axis=1)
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
                "Check the order of the columns, and pass the right --env, or none."
            )
        return structs.replace(part, path=()).flatten(run.reshape(len(run), *part.shape))


def order_by_name(titles: Sequence[str], spellings: Sequence[Sequence[str]]) -> list[int] | None:
    """Return the column of each name, or None if the columns must be taken by their places.

    Each of the `spellings` is a whole list of names. Titles that only partly agree are refused.
    """
    logged = list(map(_key, titles))
    lists = [list(map(_key, names)) for names in spellings]
    for wanted in lists:
        if sorted(logged) == sorted(wanted) and len(set(wanted)) == len(wanted):
            return [logged.index(name) for name in wanted]
    for names, wanted in zip(spellings, lists, strict=True):
        for title, key, own in zip(titles, logged, wanted, strict=True):
            if key != own and key in wanted and not _NUMBERED.fullmatch(key):
                raise GrayboxError(
                    f"The log's column {title} stands in another place than in the environment, "
                    f"and other columns have other names. Call them {_some(names)}."
                )
    return None


def _entry_names(env: EnvSpec, parts: Sequence[Part]) -> list[Sequence[str]]:
    """Name each number of an observation: as people know it, if they do, and by its key."""
    space = env.observation_space
    if not space.names:
        return []
    plain, entries = quantities_of(parts), sum(prod(part.shape) for part in parts)
    if len(plain) != entries:
        # A tree reads a large matrix in patches, so its single numbers have no names.
        return [[f"x{entry}" for entry in range(entries)]]
    places = [own.at for own in getattr(space, "quantities", ())] or range(len(space.names))
    is_named_alike = list(places) == [own.at for own in plain]
    return [*[space.names] * is_named_alike, [own.name for own in plain]]


def _key(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+|[^\w\s\[\].-]", name.casefold()))


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_SHOWN]) + ", ..." * (len(names) > _SHOWN)

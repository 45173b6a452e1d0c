"""The signs that a log is not in the units of the environment that it is said to come from."""

from collections.abc import Iterator, Sequence

import numpy as np

from graybox.envs.spec import EnvSpec
from graybox.spaces.observations import Feature
from graybox.store.logs.table import Column

_SLACK = 0.05
_FEW_OUTSIDE = 0.1
_ROWS = 20_000
_REMEDY = "A tree that learns on other units than the environment's does not play well in it."


def doubts_about(
    env: EnvSpec, features: Sequence[Column], actions: Sequence[Column]
) -> Iterator[str]:
    """The columns stand in the environment's order."""
    known = getattr(env.observation_space, "features", ())
    for column, own in zip(features, known, strict=False) if len(known) == len(features) else ():
        unit = Feature.parse(column.title).unit
        # `rad` and `radians` are one unit.
        if unit and own.unit and unit[:3].casefold() != own.unit[:3].casefold():
            yield f"Warning: {env.id} has {column.title} in {own.unit} instead. {_REMEDY}"
            return
    for columns, bounds in ((features, env.declared_bounds()), (actions, env.action_space.bounds)):
        for column, (low, high) in (
            zip(columns, bounds, strict=False) if len(bounds) == len(columns) else ()
        ):
            values, slack = column.values[:: 1 + len(column.values) // _ROWS], _SLACK * (high - low)
            outside = np.mean((values < low - slack) | (values > high + slack))
            if outside > _FEW_OUTSIDE:
                yield (
                    f"Warning: In {outside:.0%} of the rows, {column.title} lies outside the range "
                    f"of {low:.3g} to {high:.3g} that it has in {env.id}. Is it normalised, or is "
                    f"it another column? {_REMEDY}"
                )
                break

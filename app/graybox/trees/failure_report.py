"""Where a model's games went wrong: what `info` held, the worst games, and their leaves."""

from typing import Literal

from msgspec import Struct

InfoRole = Literal["cost", "success"]


class InfoFigures(Struct, frozen=True):
    """These figures sum up one key of `info` over one player's games, whatever the key means.

    A flag counts as 1 or 0. The `info` of a reset is left out, as no move caused it.
    """

    games: int
    steps: int
    given_steps: int
    """The steps at which the key held a finite number. Means and extremes are over these."""
    not_finite_steps: int
    nonzero_steps: int
    nonzero_games: int
    given_games: int
    given_ends: int
    """The games at whose last step the key held a finite number."""
    nonzero_last: int
    """The games in which the last value that it held was not zero."""
    mean: float | None
    low: float | None
    high: float | None
    mean_sum: float
    """The sum over the steps of a game, averaged over all games."""
    mean_last: float | None


class InfoRow(Struct, frozen=True):
    """A row is one way to sum a key up, in words, with its result for each player."""

    how: str
    model: str
    oracle: str | None


class GameMoment(Struct, frozen=True):
    seed: int
    step: int
    """The number of moves before the telling one, which the viewer shows being decided."""
    score: float
    why: str
    link: str | None = None
    """Its address under `gray web`, if the model is stored and played its own environment."""


class InfoKey(Struct, frozen=True):
    role: InfoRole | None
    """What the key is taken for, if it has one of the conventional names."""
    model: InfoFigures
    oracle: InfoFigures | None
    rows: tuple[InfoRow, ...]
    example: GameMoment | None = None
    """The game in which a key without a role occurs most, if it occurs on few steps."""


class SuspectLeaf(Struct, frozen=True):
    """The worst games make a larger share of their moves at this leaf than chance explains."""

    node: int
    name: str
    worst_share: float
    """The mean percentage of a game's moves among the worst games."""
    other_share: float
    p_value: float
    """It allows for the number of leaves that were tried."""
    sentence: str


class CostlyLeaf(Struct, frozen=True):
    node: int
    name: str
    moves: int
    """The number of this leaf's moves that were answered with a cost."""


class FailureReport(Struct, frozen=True, kw_only=True):
    """An evaluation and an audit both have these fields."""

    info: dict[str, InfoKey] | None = None
    """The keys, with the most telling first. It is None where `info` was never read."""
    info_left_out: tuple[str, ...] = ()
    worst_games: tuple[GameMoment, ...] = ()
    worst_leaves: tuple[SuspectLeaf, ...] = ()
    costly_leaves: tuple[CostlyLeaf, ...] = ()

"""Choosing how to sum up a key of `info`, by its values alone, and putting that in words."""

from collections.abc import Callable, Iterator, Sequence

from graybox.analysis.failures.key_history import KeyHistory
from graybox.trees.failure_report import InfoFigures, InfoRow

_Measure = tuple[str, Callable[[InfoFigures], str]]


def info_rows(model: KeyHistory, oracle: KeyHistory | None) -> tuple[InfoRow, ...]:
    return tuple(
        InfoRow(how, spell(model.figures), spell(oracle.figures) if oracle else None)
        for how, spell in _measures([model, oracle] if oracle else [model])
    )


def share(count: int, whole: int, unit: str) -> str:
    return f"{count:,} of {whole:,} {unit}"


def is_constant(players: Sequence[KeyHistory]) -> bool:
    """Tell whether the key held one and the same number at every step of every player."""
    figures = [player.figures for player in players]
    values = {value for own in figures for value in (own.low, own.high)}
    return len(values) == 1 and all(own.given_steps == own.steps for own in figures)


def _measures(players: Sequence[KeyHistory]) -> Iterator[_Measure]:
    role, figures = players[0].role, [player.figures for player in players]
    is_flag, is_binary = all(p.is_flag for p in players), all(p.is_binary for p in players)
    only_at_ends, verb = all(p.only_at_ends for p in players), "true" if is_flag else "non-zero"
    if not role and is_constant(players):
        yield "at every step", lambda own: str(bool(own.mean)).lower() if is_flag else _n(own.mean)
        return
    if role == "success" or (only_at_ends and is_binary):
        yield f"last value {verb} in", lambda own: share(own.nonzero_last, own.games, "games")
    has_zeros = any(own.nonzero_steps < own.given_steps for own in figures)
    if not only_at_ends and (role or is_binary or has_zeros):
        yield f"{verb} on", lambda own: share(own.nonzero_steps, own.steps, "steps")
    if (role == "cost" and not is_binary) or (not only_at_ends and is_binary):
        yield f"{verb} in", lambda own: share(own.nonzero_games, own.games, "games")
    if not is_binary:
        yield from _amounts(players, only_at_ends=only_at_ends)
    if any(own.not_finite_steps for own in figures):
        yield "NaN or infinite on", lambda own: share(own.not_finite_steps, own.steps, "steps")


def _amounts(players: Sequence[KeyHistory], *, only_at_ends: bool) -> Iterator[_Measure]:
    figures = [player.figures for player in players]
    if not only_at_ends:
        yield "mean over steps", lambda own: _n(own.mean)
        if players[0].role and not all(player.never_falls for player in players):
            yield "mean sum of a game", lambda own: _n(own.mean_sum)
    if any(own.given_games for own in figures):
        yield "mean last value", lambda own: _n(own.mean_last)
    if only_at_ends and any(own.given_ends < own.games for own in figures):
        yield "given in", lambda own: share(own.given_ends, own.games, "games")
    elif not only_at_ends and any(own.given_steps < own.steps for own in figures):
        yield "given on", lambda own: share(own.given_steps, own.steps, "steps")


def _n(number: float | None) -> str:
    if number is None:
        return "none"
    return f"{number:z,.0f}" if 100 <= abs(number) < 1e9 else f"{number:z.3g}"

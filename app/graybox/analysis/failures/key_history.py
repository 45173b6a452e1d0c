"""What one key of `info` did over all the games of one player."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from math import fsum
from statistics import fmean

import numpy as np

from graybox.analysis.failures.game_records import GameRecord
from graybox.analysis.failures.info_log import Occurrences, Tally, role_of
from graybox.spaces.arrays import Array
from graybox.trees.failure_report import InfoFigures


class KeyHistory:
    def __init__(self, key: str, games: Sequence[GameRecord]) -> None:
        self.key, self.role, self.games = key, role_of(key), games
        absent = Tally.of(key)
        self.tallies = [game.info.tallies.get(key, absent) for game in games]
        self.is_flag = all(tally.is_flag for tally in self.tallies)
        self.is_binary = all(tally.is_binary for tally in self.tallies)
        self.never_falls = not any(tally.falls for tally in self.tallies)

    @property
    def failed(self) -> Array:
        """Whether the key's last value in each game was false, or it had none."""
        return np.array([not own.last for own in self.tallies])

    @cached_property
    def figures(self) -> InfoFigures:
        tallies, last = self.tallies, [own.last for own in self.tallies if own.given]
        ends = zip(tallies, self.games, strict=True)
        given, total = sum(own.given for own in tallies), fsum(own.total for own in tallies)
        return InfoFigures(
            games=len(tallies),
            steps=sum(game.steps for game in self.games),
            given_steps=given,
            not_finite_steps=sum(own.not_finite for own in tallies),
            nonzero_steps=sum(own.nonzero.count for own in tallies),
            nonzero_games=sum(own.nonzero.count > 0 for own in tallies),
            given_games=len(last),
            given_ends=sum(own.last_step == game.steps - 1 for own, game in ends),
            nonzero_last=sum(map(bool, last)),
            mean=total / given if given else None,
            low=float(min(own.low for own in tallies)) if given else None,
            high=float(max(own.high for own in tallies)) if given else None,
            mean_sum=total / len(tallies),
            mean_last=fmean(last) if last else None,
        )

    @property
    def only_at_ends(self) -> bool:
        return self.figures.given_steps == self.figures.given_ends

    @cached_property
    def is_running(self) -> bool:
        """Whether it is given at every step, starts at 0 in some game, and then never falls.

        It may then be a running total or a flag that stays up, and only its rises are news.
        """
        figures = self.figures
        is_everywhere = figures.given_steps == figures.steps
        return self.never_falls and is_everywhere and figures.nonzero_steps < figures.steps

    @cached_property
    def events(self) -> list[Occurrences]:
        """The steps of each game at which the key had news."""
        return [own.rises if self.is_running else own.nonzero for own in self.tallies]

    @property
    def counts(self) -> Array:
        return np.array([events.count for events in self.events])

    @property
    def amounts(self) -> Array:
        """How much of the key each game had: its last value if it runs on, or else its sum."""
        return np.abs([own.last if self.is_running else own.total for own in self.tallies])

    @property
    def is_rare(self) -> bool:
        """Whether it has news on some steps but not most, and is not a figure for a whole game."""
        is_result = self.only_at_ends and not self.is_binary
        return not is_result and 0 < 2 * self.counts.sum() < self.figures.steps

    def describe(self, game: int) -> str:
        """Say what the key did in one game in which it had news."""
        events, steps = self.events[game], self.games[game].steps
        verb = "true" if self.is_flag else "non-zero"
        if self.is_running and self.tallies[game].nonzero.count > events.count:
            verb = f"turns {verb}" if self.is_binary else "rises"
        first = f"at step {events.first:,}"
        if events.count == 1:
            return f"{self.key} {verb} {first}"
        return f"{self.key} {verb} on {events.count:,} of {steps:,} steps, first {first}"


def keys_of(games: Iterable[GameRecord]) -> list[str]:
    """List the keys in the order in which they first appear."""
    return list(dict.fromkeys(key for game in games for key in game.info.tallies))

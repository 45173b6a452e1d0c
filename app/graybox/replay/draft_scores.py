"""Setting a draft's games beside those of its original, seed by seed."""

from collections.abc import Iterator, Sequence

import numpy as np

from graybox.analysis.audit.confidence_intervals import estimate
from graybox.analysis.failures.game_records import GameRecord, records_of
from graybox.analysis.failures.key_history import KeyHistory, keys_of
from graybox.progress import no_progress
from graybox.replay.draft_messages import TrialRow
from graybox.spaces.arrays import Array
from graybox.trees.tree import Tree

_MOST_KEYS = 4


def games_of(tree: Tree, seeds: Sequence[int]) -> Iterator[GameRecord]:
    yield from records_of(tree, seeds, no_progress, "")


def paired_rows(original: list[GameRecord], draft: list[GameRecord]) -> list[TrialRow]:
    """Compare the score, and then the costs, successes and rare events of `info`."""
    games = original + draft
    histories = [KeyHistory(key, games) for key in keys_of(games)]
    telling = sorted(
        (own for own in histories if own.role or own.is_rare), key=lambda h: not h.role
    )
    scores = _row("Score", np.array([game.score for game in games]), more_is_better=True)
    return [scores, *map(_info_row, telling[:_MOST_KEYS])]


def _info_row(history: KeyHistory) -> TrialRow:
    if history.role == "success":
        return _row(f"{history.key}, %", 100.0 * ~history.failed, more_is_better=True)
    name = f"{history.key} a game"
    return _row(name, history.amounts, more_is_better=False if history.role else None)


def _row(name: str, values: Array, *, more_is_better: bool | None) -> TrialRow:
    before, after = values.astype(np.float64).reshape(2, -1)
    means = float(before.mean()), float(after.mean())
    return TrialRow(name, *means, estimate(after - before), more_is_better)

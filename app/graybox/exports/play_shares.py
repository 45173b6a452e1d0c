"""How much of a tree's play passes through each node, for its figures."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, islice

import numpy as np
from numpy.typing import ArrayLike

from graybox.errors import GrayboxError
from graybox.prose import counted
from graybox.replay.live_game import LiveGame
from graybox.replay.live_sources import live_source_for
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.time_limit import for_at_most
from graybox.spaces.arrays import Floats
from graybox.trees.interventions import EditedPolicy
from graybox.trees.tree import Tree

_MOVES, _SECONDS = 1_500, 20
"""The viewer counts as many moves of the same games, so both show the same shares."""


@dataclass(frozen=True, eq=False)
class PlayShares:
    by_node: Floats
    """The share of the decisions that pass through each node, from 0 to 1, as (nodes,)."""
    basis: str
    """The sentence that says which decisions were counted."""

    def label(self, node: int) -> str:
        percent = 100 * self.by_node[node]
        if 0 < percent < 1 or 99 < percent < 100:
            return "<1 %" if percent < 1 else ">99 %"
        return f"{percent:.0f} %"


def shares_of(tree: Tree) -> PlayShares | None:
    """Count the tree's own play, or its stored examples if its game cannot be played here."""
    with suppress(GrayboxError):
        game = LiveGame(tree, draws=False)
        if not game.stand_in_reason:
            moves = list(for_at_most(_SECONDS, islice(_ends_in_play(game, tree), _MOVES)))
            seeds, ends = zip(*moves, strict=True)
            games = f"seeds 0 to {seeds[-1]}" if seeds[-1] else "seed 0"
            own_play = f"{counted(len(ends), 'move', 'moves')} of its own play"
            return _shares(tree, ends, f"{own_play} ({games}, mode {tree.mode})")
    if not tree.examples:
        return None
    leaves = tree.hard_leaves(tree.examples.observations)
    recorded = counted(len(leaves), "recorded step", "recorded steps")
    return _shares(
        tree, leaves + tree.shape.inner, f"{recorded} that it was fitted to, not of its own play"
    )


@lru_cache(maxsize=16)
def stored_shares(loaded: LoadedModel, mode: str) -> PlayShares | None:
    """A stored tree that reads images can also be counted on those that the viewer shows."""
    assert isinstance(loaded.policy, Tree)
    tree, source = loaded.policy.in_mode(mode), live_source_for(loaded)
    if not (images := source.image_set_info):
        return shares_of(tree)
    steps = source.excerpt(0, EditedPolicy(tree), 0, _MOVES)
    ends = [decision.path[-1] for _, decision in steps]
    what = "test images" if images.is_test else "drawn digits"
    return _shares(tree, ends, f"{len(ends):,} {what} (mode {mode})")


def _ends_in_play(game: LiveGame, tree: Tree) -> Iterator[tuple[int, int]]:
    """Yield the seed of each move, and the node at which its path ends."""
    unedited = EditedPolicy(tree)
    for seed in count():
        for decision in game.play(seed, unedited):
            if not game.now.over:
                yield seed, decision.path[-1]


def _shares(tree: Tree, ends: ArrayLike, what: str) -> PlayShares:
    shape = tree.shape
    visits = shape.branch_totals(np.bincount(ends, minlength=shape.nodes)[shape.inner :])
    return PlayShares(visits / visits[0], f"Each leaf shows its share of {what}.")

"""Hiding a part of a tree's input, to learn what it relies on."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from graybox.analysis.audit.played_games import PlayedGame
from graybox.prose import listed
from graybox.spaces.arrays import Array
from graybox.trees.audit_result import Audit, Check
from graybox.trees.tree import Tree
from graybox.views.hidden_kind_view import HiddenKindView
from graybox.views.object_view import ObjectView

_ALLOWED_LOSS = 5
"""Hiding the score bar may cost a tree this percentage of its gain over random play."""
_MOST_NAMED = 3

Part = tuple[str, Tree | None]
"""A part is a name, and the tree that plays without that input, or None if the tree is the same."""


class Masking(ABC):
    """A masking says which parts of a tree's input the audit hides, and what their loss means."""

    usual: Array
    """A hidden input stays at this value."""
    positions: Array
    """A number for each input. Those that share one are hidden together, as a cell's planes are."""
    noise_floor: float
    """An input is active when it lies further than this from its usual value."""
    other_inputs: str
    """The phrase that names the inputs which the deletion test hides for comparison."""

    def __init__(self, tree: Tree, games: Sequence[PlayedGame]) -> None:
        self._tree = tree

    @abstractmethod
    def parts(self) -> list[Part]:
        """Return each part to hide."""

    @abstractmethod
    def episodes(self, episodes: int, part_episodes: int) -> int:
        """Return the number of games to play with a part hidden: `episodes` or `part_episodes`."""

    @abstractmethod
    def findings(self, audit: Audit) -> Iterator[Check | str]:
        """Yield the checks and the sentences that say what hiding the parts has shown."""

    def _without(self, mask: Array) -> Tree | None:
        return without_inputs(self._tree, mask, self.usual) if _sees(self._tree, mask) else None


class _FeatureMasking(Masking):
    noise_floor, other_inputs = 0, "another feature"

    def __init__(self, tree: Tree, games: Sequence[PlayedGame]) -> None:
        super().__init__(tree, games)
        # A tree on named features stores no mean, so the mean of its own play is used.
        self.usual = np.concatenate([game.samples[0] for game in games]).mean(axis=0)
        # The flags of a category, and its number if it has one, tell of one quantity.
        self._places: dict[str, int] = {}
        names = (feature.quantity_name for feature in tree.features)
        self.positions = np.array([self._places.setdefault(n, len(self._places)) for n in names])

    def parts(self) -> list[Part]:
        masks = ((name, self.positions == place) for name, place in self._places.items())
        return [(name, tree) for name, mask in masks if (tree := self._without(mask))]

    def episodes(self, episodes: int, part_episodes: int) -> int:
        return part_episodes

    def findings(self, audit: Audit) -> Iterator[Check | str]:
        if costs := _greatest_costs(audit):
            yield f"It relies most on {costs}, in points lost when each is hidden."
        else:
            yield "Hiding any one feature costs it nothing that these games can measure."


class _KindMasking(_FeatureMasking):
    """The features of one object depend on each other, so a whole kind is hidden at once."""

    other_inputs = "as many other features"

    def __init__(self, tree: Tree, games: Sequence[PlayedGame]) -> None:
        super().__init__(tree, games)
        self._view = view = cast(ObjectView, tree.view)
        kinds = np.array(view.feature_kinds)
        # Other kinds are measured from the player, so only the last move does not depend on it.
        of_player = np.array([not quantity.startswith("last") for _, quantity in view.meanings])
        self._is_asked = [
            _sees(tree, kinds == kind if kind else of_player)
            for kind in range(len(view.finder.kinds))
        ]

    def parts(self) -> list[Part]:
        finder, moves = self._view.finder, self._view.moves
        return [
            (name, replace(self._tree, view=HiddenKindView(finder, moves, kind)))
            for kind, name in enumerate(finder.names)
            if self._is_asked[kind]
        ]

    def findings(self, audit: Audit) -> Iterator[Check | str]:
        if costs := _greatest_costs(audit):
            yield f"Of the objects, it relies most on {costs}, in points lost when each is hidden."
        elif audit.masked:
            yield "Hiding any one kind of object costs it nothing that these games can measure."
        finder = self._view.finder
        if skipped := [
            n for n, asked in zip(finder.names, self._is_asked, strict=True) if not asked
        ]:
            which = "that kind was" if len(skipped) == 1 else "those kinds were"
            yield f"It never asks about {listed(skipped, 'or')}, so {which} not hidden."
        (first, end), playfield = finder.playfield, self._tree.env.playfield()
        if playfield and playfield[0] <= first and end <= playfield[1]:
            rows = f"it looks for objects only in rows {first} to {end - 1}"
            yield Check("masked", True, f"It cannot see the score bar: {rows}.")
        else:
            yield "No score bar was left out of its sight, so it may take one for an object."


class _ScoreBarMasking(Masking):
    noise_floor, other_inputs = 8, "as many other active pixels"

    def __init__(self, tree: Tree, games: Sequence[PlayedGame]) -> None:
        super().__init__(tree, games)
        self.usual, self.positions = tree.centre, np.arange(len(tree.centre)) % tree.view.cells

    def parts(self) -> list[Part]:
        env, view = self._tree.env, self._tree.view
        layout, playfield = view.layout(*env.observation_space.shape[:2]), env.playfield()
        if not (layout and playfield):
            return []
        (top, bottom), covered, height = playfield, layout.screen, view.shape[1]
        middles = covered.top + (np.arange(height) + 0.5) * (covered.bottom - covered.top) / height
        outside = (middles < top) | (middles >= bottom)
        mask = np.broadcast_to(outside[:, None], view.shape).ravel()
        return [(f"the score bar (all outside rows {top} to {bottom - 1})", self._without(mask))]

    def episodes(self, episodes: int, part_episodes: int) -> int:
        return episodes

    def findings(self, audit: Audit) -> Iterator[Check | str]:
        if not audit.masked:
            yield "No score bar was found in this game, so it may be reading one."
            return
        bar, gain = audit.masked[0], audit.score.tree.mean - audit.score.random.mean
        without = f"with it hidden, the tree scores {audit.spell(bar.score.mean)}"
        if not bar.is_seen:
            yield Check("masked", True, f"It cannot see {bar.hidden}.")
        elif 100 * bar.loss.mean <= _ALLOWED_LOSS * abs(gain):
            yield Check("masked", True, f"It does not need {bar.hidden}: {without}.")
        else:
            yield Check("masked", False, f"It relies on {bar.hidden}: {without}.")


_MASKINGS: dict[str, type[Masking]] = {
    "features": _FeatureMasking,
    "objects": _KindMasking,
    "planes": _ScoreBarMasking,
}


def masking_for(tree: Tree, games: Sequence[PlayedGame]) -> Masking:
    return _MASKINGS[tree.view.form](tree, games)


def _greatest_costs(audit: Audit) -> str:
    """List the parts whose hiding clearly costs the most, each with the points lost."""
    needed = [part for part in audit.masked if part.loss.low > 0]
    worst = sorted(needed, key=lambda part: part.loss.mean)[::-1][:_MOST_NAMED]
    return listed([f"{part.hidden} ({audit.spell(part.loss.mean)})" for part in worst])


def _sees(tree: Tree, mask: Array) -> bool:
    """Tell whether any question or linear leaf of the tree weighs an input in `mask`."""
    in_leaves = tree.slopes is not None and tree.slopes[..., mask].any()
    return bool(tree.weights[:, mask].any() or in_leaves)


def without_inputs(tree: Tree, mask: Array, usual: Array) -> Tree:
    """Return a tree that acts as if the inputs in `mask` always had their `usual` values.

    Setting them to black instead would show the tree a picture that it has never met.
    """
    held = (usual - tree.centre) * mask
    slopes = tree.slopes
    return replace(
        tree,
        weights=tree.weights * ~mask,
        bias=tree.bias + tree.weights @ held,
        values=tree.values if slopes is None else tree.values + slopes @ held,
        slopes=None if slopes is None else slopes * ~mask,
    )

"""This module splits the sums of a pixel tree's nodes at the moments that are shown."""

from collections import deque
from collections.abc import Callable

import numpy as np

from graybox.play.moment import Moment
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.pictures import decode_png
from graybox.spaces.arrays import Array
from graybox.trees.evidence_split import Split, slid, splits_of
from graybox.trees.interventions import StepDecision, erased_cells
from graybox.trees.map_reading import EvidenceBasis
from graybox.trees.tree import Tree
from graybox.views.peeled_screens import PeeledObserver, Peeler, as_pixel_view, memory_of

_MOST_NODES = 63
"""Of a larger tree only the path is split, which keeps a step as quick as a small tree's."""


Splitter = Callable[[Moment, StepDecision], dict[int, Split]]


def splitter_of(loaded: LoadedModel) -> Splitter:
    """A model without a reading of its maps has no splits."""
    tree, basis = loaded.readable_tree, loaded.reading.basis if loaded.reading else None
    return _MapSplitter(tree, basis).splits if tree and basis else lambda moment, decision: {}


class _MapSplitter:
    """A splitter takes moments in any order, and is quickest if each follows the one before."""

    def __init__(self, tree: Tree, basis: EvidenceBasis) -> None:
        view = as_pixel_view(tree.view)
        assert view
        self._tree, self._view, self._basis = tree, view, basis
        self._peeler = Peeler(basis.finder, basis.colours)
        self._observer = PeeledObserver(view, self._peeler)
        self._pngs: deque[bytes] = deque(maxlen=memory_of(view) + 1)
        self._stages: Array = np.zeros(0)

    def splits(self, moment: Moment, decision: StepDecision) -> dict[int, Split]:
        """Return the split of each node that has one. A forced question has none."""
        if (stages := self._stages_at(moment)) is None:
            return {}
        if erased := decision.interventions.erased:
            stages = np.where(erased_cells(erased, moment.observation), decision.seen, stages)
        count, forced = self._tree.shape.nodes, dict(decision.interventions.forced)
        nodes = range(count) if count <= _MOST_NODES else decision.path
        free = (node for node in nodes if node not in forced)
        return splits_of(self._tree, self._basis, stages, self._observer.kinds_in_sight, free)

    def _stages_at(self, moment: Moment) -> Array | None:
        """There are none if the pictures do not give what the tree saw, as in an old clip."""
        if moment.png is None:
            return None
        wanted, known = [*moment.earlier, moment.png], list(self._pngs)
        if wanted != known:
            follows_on = len(wanted) == self._pngs.maxlen and known[1:] == wanted[:-1]
            if not follows_on:
                self._observer = PeeledObserver(self._view, self._peeler)
                self._pngs.clear()
            for png in wanted[-1:] if follows_on else wanted:
                if (screen := decode_png(png)).shape != self._tree.env.observation_space.shape:
                    return None
                self._stages = self._observer(screen)
                self._pngs.append(png)
        stages = slid(self._stages, moment.observation.slide)
        return stages if np.array_equal(stages[0], moment.observation.array) else None

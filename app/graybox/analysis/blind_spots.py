"""Finding out whether an oracle acts on something that a tree's view lacks."""

from collections.abc import Iterator
from itertools import islice
from typing import Self, cast

import numpy as np

from graybox.analysis.relative_score import Baselines
from graybox.analysis.scoring import returns_of
from graybox.envs.episode_starts import Purpose, training_starts
from graybox.play.policy import Decisions, Policy
from graybox.play.rollout import play
from graybox.progress import Progress
from graybox.prose import listed
from graybox.spaces.arrays import Array, Generators, Legal
from graybox.trees.lineage import BlindSpot
from graybox.views.narrowed_view import NarrowedView, Repainter, repainter_for
from graybox.views.plane_views import PixelView
from graybox.views.view import Cue, View

_SCENERY_STEPS, _SCENERY_SCREENS = 1_500, 300
_MOST_KEPT = 90
"""An oracle needs a cue if, without it, it clearly keeps less than this percentage of its gain."""
_CLEAR_LOSS = 2
"""A loss is clear if it holds with this many standard errors to spare."""


def lacking_cues(view: View, oracle_view: View) -> tuple[Cue, ...]:
    """Return what the oracle can see of the picture, and a tree with this view cannot."""
    return tuple(cue for cue in oracle_view.cues if cue not in view.cues)


def blind_spots(
    view: View, oracle: Policy, baselines: Baselines, progress: Progress
) -> tuple[BlindSpot, ...]:
    """Let the oracle play the baselines' games without what the view lacks, and return the losses.

    An oracle that sees more than the tree need not use it, so only its play can tell.
    """
    if not (baselines.has_gain and oracle.view.planes):
        return ()
    spots = []
    for lacks, repainter in _narrowings(view, oracle):
        task = f"Scoring the oracle without {listed(lacks, 'or')}"
        returns = returns_of(_NarrowedOracle(oracle, repainter), baselines.seeds, progress, task)
        relative = baselines.relative_score(returns)
        if relative.kept + _CLEAR_LOSS * relative.kept_error < _MOST_KEPT:
            spots.append(BlindSpot(lacks, relative.score))
    return tuple(spots)


def _narrowings(view: View, oracle: Policy) -> Iterator[tuple[tuple[Cue, ...], Repainter | None]]:
    """Yield one test for motion, and one for all that is lost of a single screen."""
    lacks = lacking_cues(view, oracle.view)
    if "motion" in lacks:
        yield ("motion",), None
    if of_one_screen := tuple(cue for cue in lacks if cue != "motion"):
        yield of_one_screen, repainter_for(view, _screens_of_play(oracle))


def _screens_of_play(oracle: Policy) -> Array:
    moves = play(oracle, training_starts(0, Purpose.COUNTING, scrambled=False), emulators=1)
    stride = _SCENERY_STEPS // _SCENERY_SCREENS
    return np.stack([np.atleast_3d(m.frame) for m in islice(moves, 0, _SCENERY_STEPS, stride)])


class _NarrowedOracle(Policy):
    def __init__(self, oracle: Policy, repainter: Repainter | None) -> None:
        self._oracle = oracle
        self.env, self.mode, self.portable = oracle.env, oracle.mode, oracle.portable
        self.view = NarrowedView(cast(PixelView, oracle.view), repainter)

    def decide(self, observations: Array, rngs: Generators, legal: Legal = None) -> Decisions:
        return self._oracle.decide(observations, rngs, legal)

    def in_mode(self, mode: str) -> Self:
        return self

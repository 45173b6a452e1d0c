"""A pixel tree's own play, watched for its answers, for the objects, and for its usual evidence."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from graybox.envs.episode_starts import Start
from graybox.objects.locating import locator_of
from graybox.play.episode import Episode
from graybox.spaces.arrays import Array, Floats, Image
from graybox.trees.evidence_split import part_inputs, part_sums, slid
from graybox.trees.map_reading import EvidenceBasis
from graybox.trees.tree import Tree
from graybox.views.object_view import ObjectView
from graybox.views.peeled_screens import PeeledObserver, Peeler, memory_of
from graybox.views.plane_views import PixelView
from graybox.views.screen_layout import Slide

_SAMPLE_STRIDE = 7
"""This is odd and prime, so that it does not keep time with a flicker."""
_FEWEST_SAMPLES = 10
_REPORT_STRIDE = 100
_PLACES = 3


@dataclass(frozen=True)
class WatchedSteps:
    observations: Floats
    """The features of the object view, as (steps, features)."""
    counts: Floats
    """The number of boxes of each kind, as (steps, kinds)."""
    says_yes: Array
    """The answer of each question, as (steps, inner)."""
    ends: Array
    """The leaf at the end of each step's path."""


class UsualEvidence:
    """This averages what each part adds to a node's sums, over the steps that reach the node."""

    def __init__(self, tree: Tree, view: PixelView, basis: EvidenceBasis) -> None:
        self._tree, self._view, self._basis = tree, view, basis
        self._peeler = Peeler(basis.finder, basis.colours)
        self._sums: dict[int, Floats] = {}
        self._visits = np.zeros(tree.shape.nodes, np.int64)
        self._inputs: Floats = np.zeros(())

    def add(self, screens: deque[Image], slide: Slide, end: int) -> None:
        *_, stages = map(PeeledObserver(self._view, self._peeler), screens)
        inputs = part_inputs(self._tree, self._basis, slid(stages, slide))
        self._inputs = self._inputs + inputs
        for node in self._tree.shape.path_to(end):
            self._sums[node] = self._sums.get(node, 0) + part_sums(self._tree, node, inputs)
            self._visits[node] += 1

    def means(self) -> tuple[tuple[tuple[float, ...], ...], ...]:
        """A node that is seldom reached has the means of all steps."""
        overall = self._inputs / self._visits[0]
        means = (
            self._sums[node] / visits
            if visits >= _FEWEST_SAMPLES
            else part_sums(self._tree, node, overall)
            for node, visits in enumerate(self._visits.tolist())
        )
        return tuple(tuple(map(tuple, (own.round(_PLACES) + 0.0).tolist())) for own in means)


def watch_play(
    tree: Tree,
    objects: ObjectView,
    starts: list[Start],
    most_steps: int,
    report: Callable[[int], None],
    usual: UsualEvidence | None = None,
) -> WatchedSteps:
    """Play a game from each start. `report` is often told which game is under way."""
    engine, locator, rows = tree.env.make_engine(), locator_of(objects.finder), []
    for game, start in enumerate(starts):
        episode, slide_for = Episode(engine, start, [tree.view, objects]), tree.view.slider()
        screens: deque[Image] = deque(maxlen=memory_of(tree.view) + 1)
        while not episode.step.over and episode.length < most_steps:
            (seen, features), screen = episode.observations, episode.step.frame
            trace, slide = tree.decide(seen[None], [episode.rng]), slide_for(screen)
            screens.append(screen)
            counts = list(map(len, locator.locate(screen)))
            rows.append((features, counts, trace.margins[0] > 0, trace.ends[0]))
            if usual and episode.length % _SAMPLE_STRIDE == 0:
                usual.add(screens, slide, int(trace.ends[0]))
            if episode.length % _REPORT_STRIDE == 0:
                report(game)
            episode.advance(tree.env.action_space.unbatch(trace.actions)[0])
    return WatchedSteps(*map(np.array, zip(*rows, strict=True)))

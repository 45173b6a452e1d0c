"""Watching a tree play, to keep what the other tests need."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import prod

import numpy as np

from graybox.analysis.scoring import over_workers
from graybox.envs.episode_starts import Start
from graybox.play.episode import Episode
from graybox.play.rollout import Move, play
from graybox.progress import Progress
from graybox.spaces.arrays import Action, Array
from graybox.trees.tree import Tree
from graybox.views.view import View

_SAMPLES, _FEWEST_SAMPLES = 5_000, 8
_MOST_INPUTS = 200_000_000


@dataclass(frozen=True)
class PlayedGame:
    score: float
    actions: Array
    visits: Array
    """(nodes,): the moves that passed through each."""
    samples: list[Array]
    """Evenly spaced states, through the tree's view and then each other one."""


@dataclass
class _Log:
    stride: int = 1
    actions: list[Action] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    samples: list[list[Array]] = field(default_factory=list)

    def add(self, move: Move, tree: Tree, most_samples: int) -> None:
        if len(self.actions) % self.stride == 0:
            self.samples.append(move.observations)
        if len(self.samples) > most_samples:
            self.samples, self.stride = self.samples[::2], 2 * self.stride
        self.actions.append(move.action)
        self.ends.append(int(tree.hard_leaves(move.observations[0][None])[0]))

    def game(self, score: float, tree: Tree) -> PlayedGame:
        shape = tree.shape
        ends = np.bincount(self.ends, minlength=shape.leaves)
        visits = np.concatenate([shape.turns.sum(axis=0)[:, shape.inner :] @ ends, ends])
        samples = [np.stack(seen) for seen in zip(*self.samples, strict=True)]
        return PlayedGame(score, np.array(self.actions), visits, samples)


def play_and_keep(
    tree: Tree, views: Sequence[View], seeds: Sequence[int], progress: Progress
) -> list[PlayedGame]:
    samples = min(_SAMPLES, _MOST_INPUTS // sum(prod(view.shape) for view in (tree.view, *views)))
    job = partial(_games, tree, views, max(_FEWEST_SAMPLES, samples // len(seeds)))
    games = {}
    for seed, game in over_workers(job, seeds, apart=tree.env.budget.uses_workers):
        games[seed] = game
        progress("Watching the tree", len(games), len(seeds))
    return [games[seed] for seed in seeds]


def _games(
    tree: Tree, views: Sequence[View], most_samples: int, seeds: Sequence[int]
) -> Iterator[tuple[int, PlayedGame]]:
    logs: dict[Episode, _Log] = defaultdict(_Log)
    for move in play(tree, map(Start, seeds), views):
        episode = move.episode
        logs[episode].add(move, tree, most_samples)
        if episode.step.over:
            yield episode.start.seed, logs.pop(episode).game(episode.score, tree)

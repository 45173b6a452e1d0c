"""Playing a tree's games once, and keeping what the audit's tests need from them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import prod

import numpy as np

from graybox.analysis.failures.game_records import GameRecord, GameRecorder
from graybox.analysis.scoring import over_workers
from graybox.envs.episode_starts import Start
from graybox.play.episode import Episode
from graybox.play.rollout import Move, play
from graybox.progress import Progress
from graybox.spaces.arrays import Action, Array, Legal, stack_legal
from graybox.trees.tree import Tree
from graybox.views.view import View

_SAMPLES, _FEWEST_SAMPLES = 5_000, 8
_MOST_INPUTS = 200_000_000


@dataclass(frozen=True)
class PlayedGame:
    record: GameRecord
    actions: Array
    visits: Array
    """The number of moves that passed through each node, as (nodes,)."""
    samples: list[Array]
    """Evenly spaced states, as one array for the tree's view and one for each other view."""
    legal: Legal = None
    """The mask of each of those states."""

    @property
    def score(self) -> float:
        return self.record.score


@dataclass
class _GameLog:
    stride: int = 1
    actions: list[Action] = field(default_factory=list)
    recorder: GameRecorder = field(default_factory=GameRecorder)
    samples: list[tuple[list[Array], Legal]] = field(default_factory=list)

    def add(self, move: Move, most_samples: int) -> None:
        if len(self.actions) % self.stride == 0:
            self.samples.append((move.observations, move.legal))
        if len(self.samples) > most_samples:
            self.samples, self.stride = self.samples[::2], 2 * self.stride
        self.actions.append(move.action)
        self.recorder.add(move)

    def game(self, episode: Episode, tree: Tree) -> PlayedGame:
        shape, record = tree.shape, self.recorder.record(episode)
        visits = shape.branch_totals(np.bincount(record.ends - shape.inner, minlength=shape.leaves))
        states, masks = zip(*self.samples, strict=True)
        samples = [np.stack(observations) for observations in zip(*states, strict=True)]
        return PlayedGame(record, np.array(self.actions), visits, samples, stack_legal(masks))


def play_and_keep(
    tree: Tree, views: Sequence[View], seeds: Sequence[int], progress: Progress
) -> list[PlayedGame]:
    samples = min(_SAMPLES, _MOST_INPUTS // sum(prod(view.shape) for view in (tree.view, *views)))
    job = partial(_play_games, tree, views, max(_FEWEST_SAMPLES, samples // len(seeds)))
    games = {}
    for seed, game in over_workers(job, seeds, apart=tree.env.budget.uses_workers):
        games[seed] = game
        progress("Watching the tree", len(games), len(seeds))
    return [games[seed] for seed in seeds]


def _play_games(
    tree: Tree, views: Sequence[View], most_samples: int, seeds: Sequence[int]
) -> Iterator[tuple[int, PlayedGame]]:
    logs: dict[Episode, _GameLog] = defaultdict(_GameLog)
    for move in play(tree, map(Start, seeds), views):
        episode = move.episode
        logs[episode].add(move, most_samples)
        if episode.step.over:
            yield episode.start.seed, logs.pop(episode).game(episode, tree)

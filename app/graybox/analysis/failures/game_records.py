"""Playing games while keeping each move's reward, its leaf, and what `info` said of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from graybox.analysis.failures.info_log import InfoLog
from graybox.analysis.scoring import each_game
from graybox.envs.engine import EnvBatch
from graybox.envs.episode_starts import Start
from graybox.play.episode import Episode
from graybox.play.lockstep import play_in_lockstep
from graybox.play.policy import Policy
from graybox.play.rollout import Move, play_unwatched
from graybox.progress import Progress
from graybox.spaces.arrays import Array, Legal

_NO_INFO = InfoLog()


@dataclass(slots=True)
class GameRecord:
    seed: int
    score: float
    rewards: Array
    """The reward of each move, as (steps,)."""
    ends: Array
    """The node at which each move's path ended, as (steps,). It is 0 for an oracle."""
    info: InfoLog

    @property
    def steps(self) -> int:
        return len(self.rewards)


def records_of(
    policy: Policy, seeds: Sequence[int], progress: Progress, task: str
) -> list[GameRecord]:
    """Play the games that `returns_of` does, and return their records in the order of the seeds."""
    together, apart = partial(_records_in_lockstep, policy), partial(_records, policy)
    return each_game(policy, seeds, progress, task, together, apart)


@dataclass
class GameRecorder:
    """A recorder is told each move of one game."""

    rewards: list[float] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    info: InfoLog = field(default_factory=InfoLog)

    def add(self, move: Move) -> None:
        step = move.episode.step
        if isinstance(step.info, dict):
            self.info.add(len(self.rewards), step.info)
        self.rewards.append(step.reward)
        self.ends.append(move.decisions.path_ends()[move.row])

    def record(self, episode: Episode) -> GameRecord:
        rewards, ends = np.array(self.rewards), np.array(self.ends)
        return GameRecord(episode.start.seed, episode.score, rewards, ends, self.info)


def _records(policy: Policy, seeds: Sequence[int]) -> Iterator[tuple[int, float, GameRecord]]:
    recorders: dict[Episode, GameRecorder] = defaultdict(GameRecorder)
    for move in play_unwatched(policy, [Start(seed) for seed in seeds]):
        recorders[episode := move.episode].add(move)
        if episode.step.over:
            yield episode.start.seed, episode.score, recorders.pop(episode).record(episode)


def _records_in_lockstep(
    policy: Policy, env_batch: EnvBatch, seeds: Sequence[int]
) -> Iterator[tuple[int, float, GameRecord]]:
    rngs = [policy.env.policy_rng(seed) for seed in seeds]
    rewards: list[Array] = []
    ends: list[Array] = []
    lengths = np.zeros(len(seeds), int)
    logs: dict[int, InfoLog] = defaultdict(InfoLog)

    def act(observations: Array, legal: Legal) -> Array:
        decisions = policy.decide(observations, rngs, legal)
        ends.append(decisions.path_ends())
        return decisions.actions

    def after_step(earned: Array, playing: Array) -> None:
        for game, info in env_batch.infos():
            logs[game].add(len(rewards), info)
        rewards.append(earned)
        lengths[:] += playing

    scores = play_in_lockstep(env_batch, policy.view, act, seeds, after_step=after_step).returns
    games = zip(
        seeds, scores.tolist(), lengths.tolist(), np.array(rewards).T, np.array(ends).T, strict=True
    )
    for game, (seed, score, steps, earned, nodes) in enumerate(games):
        log = logs.get(game, _NO_INFO)
        yield seed, score, GameRecord(seed, score, earned[:steps], nodes[:steps], log)

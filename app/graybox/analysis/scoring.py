"""A model's score over whole games."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from math import sqrt
from statistics import fmean, pstdev
from typing import TypeVar

import numpy as np

from graybox.envs.engine import EnvBatch
from graybox.envs.episode_starts import Start
from graybox.play.lockstep import actor_of, play_in_lockstep
from graybox.play.parallel import cores, interleave
from graybox.play.policy import Policy
from graybox.play.rollout import play_unwatched
from graybox.progress import Progress
from graybox.spaces.arrays import Array
from graybox.trees.failure_report import FailureReport

_GAMES_TOGETHER = 50
_GAMES_FOR_A_WORKER = 4
_REPORTED_GAMES = 1_000

_Game = TypeVar("_Game")
_Result = TypeVar("_Result")
_Scored = tuple[int, float, _Result]
"""This is a game's seed and its score, with what is kept of it."""


class Evaluation(FailureReport, frozen=True):
    env: str | None
    mode: str
    seed: int
    episodes: int
    mean: float
    std: float
    returns: list[float]
    """The raw score of each game. Game `i` was reset with `seed + i`."""
    oracle_mean: float | None = None
    """The mean of a tree's oracle on the same seeds, if it played for the sake of `info`."""

    @staticmethod
    def of(policy: Policy, seed: int, returns: list[float]) -> "Evaluation":
        mean, std = fmean(returns), pstdev(returns)
        return Evaluation(policy.env.id, policy.mode, seed, len(returns), mean, std, returns)


def standard_error(result: Evaluation) -> float:
    """Return the standard error of the mean score. The result must hold two games or more."""
    return result.std / sqrt(result.episodes - 1)


def score_games(policy: Policy, episodes: int, seed: int, progress: Progress) -> Evaluation:
    returns = returns_of(policy, range(seed, seed + episodes), progress, "Playing").tolist()
    return Evaluation.of(policy, seed, returns)


def returns_of(
    policy: Policy, seeds: Sequence[int], progress: Progress, task: str, scramble: int = 0
) -> Array:
    """Play one game for each seed, and return the raw scores in the order of the seeds."""
    together, apart = partial(_scores_in_lockstep, policy), partial(_scores, policy, scramble)
    return np.array(each_game(policy, seeds, progress, task, together, apart))


def each_game(
    policy: Policy,
    seeds: Sequence[int],
    progress: Progress,
    task: str,
    together: Callable[[EnvBatch, Sequence[int]], Iterable[_Scored[_Result]]],
    apart: Callable[[Sequence[int]], Iterator[_Scored[_Result]]],
) -> list[_Result]:
    """Play the seeds `together` in batches if the environment can, and else `apart` in workers."""
    scores: dict[int, float] = {}
    results: dict[int, _Result] = {}

    def report() -> None:
        progress(task, len(scores), len(seeds), f"score {fmean(scores.values()):.1f}")

    if policy.env.plays_in_batches:
        env_batch = policy.env.make_batch(exact=True)
        for first in range(0, len(seeds), _GAMES_TOGETHER):
            for seed, score, result in together(env_batch, seeds[first : first + _GAMES_TOGETHER]):
                scores[seed], results[seed] = score, result
            # Each report averages all games so far, which would outlast many short games.
            if len(scores) < _REPORTED_GAMES or not first % _REPORTED_GAMES:
                report()
        report()
    else:
        progress(task, 0, len(seeds))
        for seed, score, result in over_workers(apart, seeds, apart=policy.portable):
            scores[seed], results[seed] = score, result
            report()
    return [results[seed] for seed in seeds]


def over_workers(
    job: Callable[[Sequence[_Game]], Iterator[_Result]], games: Sequence[_Game], *, apart: bool
) -> Iterator[_Result]:
    """Run `job` on the games, and yield its results in no fixed order.

    If `apart` is set, the games are shared among workers, as far as there are enough games to pay
    for starting them.
    """
    workers = max(1, min(cores(), len(games) // _GAMES_FOR_A_WORKER)) if apart else 1
    return interleave([partial(job, games[first::workers]) for first in range(workers)])


def _scores_in_lockstep(
    policy: Policy, env_batch: EnvBatch, seeds: Sequence[int]
) -> Iterable[_Scored[float]]:
    games = play_in_lockstep(env_batch, policy.view, actor_of(policy, seeds), seeds)
    scores = games.returns.tolist()
    return zip(seeds, scores, scores, strict=True)


def _scores(policy: Policy, scramble: int, seeds: Sequence[int]) -> Iterator[_Scored[float]]:
    for move in play_unwatched(policy, [Start(seed, scramble) for seed in seeds]):
        if (episode := move.episode).step.over:
            yield episode.start.seed, episode.score, episode.score

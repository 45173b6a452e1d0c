"""A model's score over whole games."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import sqrt
from statistics import fmean, pstdev
from typing import TypeVar

import numpy as np
from msgspec import Struct

from graybox.envs.episode_starts import Start
from graybox.play.lockstep import actor_of, play_in_lockstep
from graybox.play.parallel import cores, interleave
from graybox.play.policy import Policy
from graybox.play.rollout import play
from graybox.progress import Progress
from graybox.spaces.arrays import Array

_GAMES_TOGETHER = 50
_GAMES_FOR_A_WORKER = 4
_REPORTED_GAMES = 1_000

_Game = TypeVar("_Game")
_Result = TypeVar("_Result")


class Evaluation(Struct, frozen=True):
    env: str | None
    mode: str
    seed: int
    episodes: int
    mean: float
    std: float
    returns: list[float]
    """The raw score of each game. Game `i` was reset with `seed + i`."""


def standard_error(result: Evaluation) -> float:
    """Return the standard error of the mean score. The result must hold two games or more."""
    return result.std / sqrt(result.episodes - 1)


def score_games(policy: Policy, episodes: int, seed: int, progress: Progress) -> Evaluation:
    returns = returns_of(policy, range(seed, seed + episodes), progress, "Playing").tolist()
    return Evaluation(
        policy.env.id, policy.mode, seed, episodes, fmean(returns), pstdev(returns), returns
    )


def returns_of(
    policy: Policy, seeds: Sequence[int], progress: Progress, task: str, scramble: int = 0
) -> Array:
    """Play one game for each seed, and return the raw scores in the order of the seeds."""
    scores: dict[int, float] = {}

    def report() -> None:
        progress(task, len(scores), len(seeds), f"score {fmean(scores.values()):.1f}")

    if policy.env.plays_in_batches:
        env_batch = policy.env.make_batch(exact=True)
        for first in range(0, len(seeds), _GAMES_TOGETHER):
            batch_seeds = seeds[first : first + _GAMES_TOGETHER]
            games = play_in_lockstep(
                env_batch, policy.view, actor_of(policy, batch_seeds), batch_seeds
            )
            scores.update(zip(batch_seeds, games.returns.tolist(), strict=True))
            # Each report averages all games so far, which would outlast many short games.
            if len(scores) < _REPORTED_GAMES or not first % _REPORTED_GAMES:
                report()
        report()
    else:
        progress(task, 0, len(seeds))
        job = partial(_scores, policy, scramble)
        for seed, score in over_workers(job, seeds, apart=policy.portable):
            scores[seed] = score
            report()
    return np.array([scores[seed] for seed in seeds])


def over_workers(
    job: Callable[[Sequence[_Game]], Iterator[_Result]], games: Sequence[_Game], *, apart: bool
) -> Iterator[_Result]:
    """Run `job` on the games, and yield its results in no fixed order.

    If `apart` is set, the games are shared among workers, as far as there are enough games to pay
    for starting them.
    """
    workers = max(1, min(cores(), len(games) // _GAMES_FOR_A_WORKER)) if apart else 1
    return interleave([partial(job, games[first::workers]) for first in range(workers)])


def _scores(policy: Policy, scramble: int, seeds: Sequence[int]) -> Iterator[tuple[int, float]]:
    for move in play(policy, (Start(seed, scramble) for seed in seeds)):
        if move.episode.step.over:
            yield move.episode.start.seed, move.episode.score

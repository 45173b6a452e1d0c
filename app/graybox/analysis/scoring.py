"""A model's score over whole games."""

from statistics import fmean, pstdev

from msgspec import Struct

from graybox.envs.starts import Start
from graybox.play.policy import Policy
from graybox.play.rollout import play
from graybox.progress import Progress


class Evaluation(Struct, frozen=True):
    env: str
    mode: str
    seed: int
    episodes: int
    mean: float
    std: float
    returns: list[float]
    """Raw scores. Game `i` was reset with `seed + i`."""


def score_games(policy: Policy, episodes: int, seed: int, progress: Progress) -> Evaluation:
    seeds = range(seed, seed + episodes)
    scores: dict[int, float] = {}
    progress("Playing", 0, episodes)
    for move in play(policy, map(Start, seeds)):
        if move.episode.step.over:
            scores[move.episode.start.seed] = move.episode.score
            progress("Playing", len(scores), episodes, f"score {fmean(scores.values()):.1f}")
    returns = [scores[game] for game in seeds]
    return Evaluation(
        policy.env.id, policy.mode, seed, episodes, fmean(returns), pstdev(returns), returns
    )

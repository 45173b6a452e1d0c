"""How many games it takes to tell one score from another, where games are short and noisy."""

from itertools import islice
from math import ceil, sqrt

from graybox.envs.episode_starts import Purpose, training_starts
from graybox.play.lockstep import play_policy
from graybox.play.policy import Policy
from graybox.play.random_policy import RandomPolicy

_LONGEST_SHORT_GAME = 60
_PRECISION = 0.015
"""A mean's standard error should be at most this share of the gain over random play."""
_MOST_STEPS = 80_000
_STEPS_OF_A_RESET = 3
_FIRST_GAMES, _MOST_TRIAL_GAMES = 5, 1_000


def enough_games(policy: Policy, usual: int, effort: float = 1) -> int:
    """Return `usual`, or more if the policy's games are short and its score is noisy.

    This plays a few games of its own to find out.
    """
    env = policy.env
    if not env.plays_in_batches:
        return usual
    env_batch = env.make_batch(exact=False)
    seeds = (start.seed for start in training_starts(0, Purpose.COUNTING, scrambled=False))
    length = play_policy(env_batch, policy, list(islice(seeds, _FIRST_GAMES))).steps / _FIRST_GAMES
    affordable = int(effort * env.pace * _MOST_STEPS / (length + _STEPS_OF_A_RESET))
    if length > _LONGEST_SHORT_GAME or affordable <= usual:
        return usual
    trial = list(islice(seeds, min(max(affordable // 20, 20), _MOST_TRIAL_GAMES)))
    own, chance = (play_policy(env_batch, p, trial).returns for p in (policy, RandomPolicy(env)))
    gain, noise = abs(own.mean() - chance.mean()), max(own.std(), chance.std())
    needed = (noise / max(_PRECISION * gain, noise / sqrt(affordable), 1e-12)) ** 2
    return max(usual, min(ceil(needed / usual) * usual, affordable // usual * usual))

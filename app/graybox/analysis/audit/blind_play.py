"""Baselines that ignore the observations: holding one action, or replaying another game."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle

import numpy as np

from graybox.analysis.audit.confidence_intervals import estimate, lead_in_standard_errors
from graybox.analysis.audit.played_games import PlayedGame
from graybox.analysis.scoring import over_workers
from graybox.envs.spec import EnvSpec
from graybox.progress import Progress
from graybox.spaces.arrays import Array
from graybox.trees.audit_result import BlindPlay

_FEWEST_TRIALS, _GAMES_FOR_A_TRIAL = 2, 50
_Script = tuple[int, Array]
"""A script is a seed and the actions to repeat in that game until it ends."""


def blind_play(
    env: EnvSpec, games: Sequence[PlayedGame], seeds: Sequence[int], progress: Progress
) -> BlindPlay:
    """Score both kinds of blind play on `seeds`, and compare the better one with the tree."""

    def returns(scripts: list[_Script], task: str) -> Array:
        scores = {}
        job = partial(_play_scripts, env)
        for number, score in over_workers(
            job, list(enumerate(scripts)), apart=env.budget.uses_workers
        ):
            scores[number] = score
            progress(task, len(scores), len(scripts))
        return np.array([scores[number] for number in range(len(scripts))])

    # The action is chosen on other games than those on which it is scored.
    constants = env.action_space.constant_actions(np.concatenate([game.actions for game in games]))
    trials = max(_FEWEST_TRIALS, len(seeds) // _GAMES_FOR_A_TRIAL)
    trial_seeds = range(seeds[-1] + 1, seeds[-1] + 1 + trials)
    tried = returns(
        [(seed, held) for _, held in constants for seed in trial_seeds], "Trying each action"
    )
    action, held = constants[int(tried.reshape(len(constants), -1).mean(axis=1).argmax())]
    constant = returns([(seed, held) for seed in seeds], "Holding one action")
    others = [game.actions for game in (*games[1:], games[0])]
    replay = returns(list(zip(seeds, others, strict=True)), "Replaying blind")
    best = max(constant, replay, key=lambda scores: float(scores.mean()))
    tree_returns = np.array([game.score for game in games])
    return BlindPlay(
        estimate(best),
        estimate(constant),
        action,
        estimate(replay),
        lead_in_standard_errors(tree_returns, best),
    )


def _play_scripts(
    env: EnvSpec, scripts: Sequence[tuple[int, _Script]]
) -> Iterator[tuple[int, float]]:
    engine, space = env.make_engine(), env.action_space
    for number, (seed, moves) in scripts:
        step, actions = engine.reset(seed), cycle(moves[:, None])
        score, rngs = step.reward, [env.policy_rng(seed)]
        while not step.over:
            action = next(actions)
            if step.legal is not None:
                # All of the chance lies on the script's move, unless the mask forbids it.
                action = space.draw(space.scores_of(action), rngs, step.legal[None])
            step = engine.step(space.unbatch(action)[0])
            score += step.reward
        yield number, score

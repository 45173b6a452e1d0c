"""Play that looks at nothing: one action held, or the moves of another game."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle

import numpy as np

from graybox.analysis.audit.confidence_intervals import estimate, lead
from graybox.analysis.audit.played_games import PlayedGame
from graybox.analysis.scoring import over_workers
from graybox.envs.spec import EnvSpec
from graybox.progress import Progress
from graybox.spaces.arrays import Array
from graybox.trees.audit_result import BlindPlay

_TRIAL_GAMES = 2
_Script = tuple[int, Array]
"""A seed, and the moves to make in that game, over and over."""


def blind_play(
    env: EnvSpec, games: Sequence[PlayedGame], seeds: Sequence[int], progress: Progress
) -> BlindPlay:
    def returns(scripts: list[_Script], task: str) -> Array:
        scores = {}
        job = partial(_played, env)
        for number, score in over_workers(
            job, list(enumerate(scripts)), apart=env.budget.uses_workers
        ):
            scores[number] = score
            progress(task, len(scores), len(scripts))
        return np.array([scores[number] for number in range(len(scripts))])

    # The action is chosen on other games than it is scored on.
    holds = env.action_space.constant_actions(np.concatenate([game.actions for game in games]))
    trials = range(seeds[-1] + 1, seeds[-1] + 1 + _TRIAL_GAMES)
    tried = returns([(seed, hold) for _, hold in holds for seed in trials], "Trying each action")
    action, hold = holds[int(tried.reshape(len(holds), -1).mean(axis=1).argmax())]
    constant = returns([(seed, hold) for seed in seeds], "Holding one action")
    others = [game.actions for game in (*games[1:], games[0])]
    replay = returns(list(zip(seeds, others, strict=True)), "Replaying blind")
    best = max(constant, replay, key=lambda scores: float(scores.mean()))
    own = np.array([game.score for game in games])
    return BlindPlay(estimate(best), estimate(constant), action, estimate(replay), lead(own, best))


def _played(env: EnvSpec, scripts: Sequence[tuple[int, _Script]]) -> Iterator[tuple[int, float]]:
    engine = env.make_engine()
    for number, (seed, moves) in scripts:
        step, actions = engine.reset(seed), cycle(env.action_space.unbatch(moves))
        score = step.reward
        while not step.over:
            step = engine.step(next(actions))
            score += step.reward
        yield number, score

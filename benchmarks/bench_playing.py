"""Evaluating, recording and deciding, beside the emulator and the oracle alone."""

import sys
import time
import timeit
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count

import ale_py
import gymnasium as gym
import numpy as np

import graybox
from graybox.envs.episode_starts import Start
from graybox.play.parallel import LANES, cores, interleave
from graybox.play.policy import Policy
from graybox.play.rollout import PARALLEL_GAMES, play

GAME, TREE, ORACLE = "ALE/MsPacman-v5", "gallery/mspacman-tree", "gallery/mspacman-oracle"
GAMES, STEPS = 100, 100_000
TARGET = 0.8

Game = tuple[int, list[int]]
"""A seed and its actions."""


def games_of(tree: Policy, seeds: Sequence[int]) -> Iterator[Game]:
    actions: dict[int, list[int]] = {seed: [] for seed in seeds}
    for move in play(tree, map(Start, seeds)):
        actions[move.episode.start.seed].append(int(move.action))
    yield from actions.items()


def bare_replay(games: list[Game], env_id: str = GAME) -> Iterator[int]:
    """The very same games, with no view and no policy."""
    gym.register_envs(ale_py)
    emulator = gym.make(env_id).unwrapped
    for seed, actions in games:
        emulator.reset(seed=seed)
        for action in actions:
            emulator.step(action)
        yield len(actions)


def bare_oracle(oracle: Policy, steps: int, lane: int) -> Iterator[int]:
    """Emulators, the oracle's view and its network in batches, with nothing kept."""
    gym.register_envs(ale_py)
    emulators = [gym.make(GAME).unwrapped for _ in range(PARALLEL_GAMES)]
    seeds, rngs = count(lane, LANES), [np.random.default_rng(lane)] * PARALLEL_GAMES
    views = [oracle.view.start() for _ in emulators]
    frames = [emulator.reset(seed=next(seeds))[0] for emulator in emulators]
    for _ in range(steps // PARALLEL_GAMES):
        seen = np.stack([view(frame) for view, frame in zip(views, frames, strict=True)])
        for number, action in enumerate(oracle.decide(seen, rngs).actions.tolist()):
            frames[number], _, over, *_ = emulators[number].step(action)
            if over:
                frames[number], _ = emulators[number].reset(seed=next(seeds))
    yield steps


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def compare(
    title: str,
    steps: int,
    ours: Callable[[], object],
    bare: Callable[[], object],
    target: float = TARGET,
) -> bool:
    """Each runs twice, in turn, as a shared machine's pace drifts."""
    own, alone = np.min([[seconds_of(ours), seconds_of(bare)] for _ in range(2)], axis=0)
    print(f"{title}: {steps / own:,.0f} steps/s, {alone / own:.2f} of {steps / alone:,.0f}")
    return bool(alone / own >= target)


def decision_microseconds(ref: str) -> float:
    model = graybox.load(ref)
    observation, _ = graybox.make_env(model).reset(seed=0)
    decide = partial(model.decide, observation[None], [np.random.default_rng(0)])
    return 1e6 * min(timeit.repeat(decide, number=200, repeat=10)) / 200


def main() -> None:
    tree, oracle, workers = graybox.load(TREE), graybox.load(ORACLE), cores()
    shares = [range(first, GAMES, workers) for first in range(workers)]
    games = list(interleave([partial(games_of, tree, share) for share in shares]))
    replays = [partial(bare_replay, games[first::workers]) for first in range(workers)]
    sampled = oracle.in_mode("sampled")
    lanes = [partial(bare_oracle, sampled, STEPS // LANES, lane) for lane in range(LANES)]
    met = [
        compare(
            f"Evaluating a tree, beside the bare emulator on {workers} cores",
            sum(len(actions) for _, actions in games),
            partial(graybox.evaluate, tree, episodes=GAMES),
            lambda: sum(interleave(replays)),
        ),
        compare(
            "Recording, beside the emulator and the oracle",
            STEPS,
            partial(graybox.generate, oracle, steps=STEPS),
            lambda: sum(interleave(lanes)),
        ),
    ]
    slow = decision_microseconds(ORACLE)
    for ref in (TREE, "gallery/mspacman-ant"):
        fast = decision_microseconds(ref)
        print(f"One decision of {ref}: {fast:.0f} µs, {fast / slow:.2f} of the oracle's {slow:.0f}")
    sys.exit(not all(met))


if __name__ == "__main__":
    main()

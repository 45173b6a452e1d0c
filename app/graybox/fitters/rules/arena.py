"""Playing many rules on the same short games, on all cores."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from graybox.envs.episode_starts import Start
from graybox.envs.spec import EnvSpec
from graybox.fitters.rules.rule import Rule, act, asks
from graybox.play.parallel import cores
from graybox.play.worker_process import Worker
from graybox.spaces.arrays import Array
from graybox.views.object_view import ObjectView

_Outcome = tuple[float, float, int]


class Game(NamedTuple):
    start: Start
    horizon: float
    """The game is cut off after this many steps."""


class Results(NamedTuple):
    scores: Array
    losses: Array
    """The sum of each game's negative rewards, which its score includes."""
    lengths: Array
    """All three fields are (rules, games)."""


class Arena:
    def __init__(self, env: EnvSpec, view: ObjectView, workers: Sequence[Worker]) -> None:
        self._play, self._size = partial(_play, env, view), len(workers)
        self._idle = SimpleQueue[Worker]()
        for worker in workers:
            self._idle.put(worker)
        self.steps = 0
        """The number of steps that it has played."""

    def play(self, rules: Sequence[Rule], games: Sequence[Game]) -> Results:
        """Play each game with each rule. The results do not depend on the number of cores."""
        jobs = [(rule, game) for rule in dict.fromkeys(rules) for game in games]
        threads = ThreadPoolExecutor(self._size)
        try:
            played = dict(zip(jobs, threads.map(self._in_worker, jobs), strict=True))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
        self.steps += sum(length for *_, length in played.values())
        table = np.array([[played[rule, game] for game in games] for rule in rules])
        table = table.reshape(len(rules), len(games), 3)
        return Results(*np.moveaxis(table, -1, 0))

    def _in_worker(self, job: tuple[Rule, Game]) -> _Outcome:
        worker = self._idle.get()
        try:
            (result,) = worker.stream(partial(self._play, *job))
        finally:
            self._idle.put(worker)
        return result


@contextmanager
def open_arena(env: EnvSpec, view: ObjectView) -> Iterator[Arena]:
    with ExitStack() as stack:
        yield Arena(env, view, [stack.enter_context(closing(Worker())) for _ in range(cores())])


def _play(env: EnvSpec, view: ObjectView, rule: Rule, game: Game) -> Iterator[_Outcome]:
    """Yield the game's outcome. Only the kinds that the rule asks about are looked for."""
    meanings = view.meanings
    observe = view.start_with({meanings[f][0] for ask in asks(rule) for f, _ in ask.terms})
    engine = env.make_engine()
    step = engine.reset(game.start.seed, game.start.scramble)
    score, losses, length, action = step.reward, 0.0, 0, None
    while not step.over and length < game.horizon:
        action = act(rule, observe(step.frame, action).tolist())
        step = engine.step(action)
        score, losses, length = score + step.reward, losses + min(step.reward, 0), length + 1
    yield score, losses, length

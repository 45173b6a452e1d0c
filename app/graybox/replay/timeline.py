"""The course of a whole game, for its timeline."""

import time
from array import array
from collections.abc import Iterable
from concurrent.futures import wait
from functools import lru_cache
from threading import Lock

import numpy as np

from graybox.analysis.highlights import StepSeries, highlights_of
from graybox.analysis.oracle_opinion import OracleOpinion
from graybox.play.edits import Edits, EditSchedule
from graybox.play.moment import Moment
from graybox.replay.live_game import LiveGame
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import Outline, OutlineRequest
from graybox.trees.interventions import EditedPolicy, StepDecision
from graybox.trees.tree import Trace

_SECONDS_A_CALL = 0.025
"""A tab's steps wait behind its call, so each is short."""
_BATCH, _MOST_STEPS_A_CALL = 16, 10_000

Steps = Iterable[tuple[Moment, StepDecision]]


class Timeline:
    """A few numbers for each step."""

    def __init__(self, first: int = 0) -> None:
        self._first, self.over = first, False
        self._scores, self._lives, self._motion, self._confidence, self._dissent = (
            array("d") for _ in range(5)
        )
        self._leaves = array("i")
        self._before: np.ndarray | None = None

    @property
    def next_step(self) -> int:
        return self._first + len(self._scores)

    def add(self, steps: Steps, opinion: OracleOpinion | None = None) -> None:
        sights, choices = [], []
        for moment, turn in steps:
            seen = moment.observation.array[0] if turn.policy.env.is_atari else None
            self._motion.append(0 if seen is None else int((seen != self._before).sum()))
            self._before, self.over = seen, moment.over
            self._scores.append(moment.score)
            self._lives.append(moment.lives)
            self._confidence.append(_confidence(turn))
            self._leaves.append((turn.path or [-1])[-1])
            sights.append(moment.oracle_observation)
            choices.append(turn.choice)
        if opinion and (known := [observation.array for observation in sights if observation]):
            self._dissent.extend(
                opinion.dissent(opinion.decide(np.stack(known)), np.array(choices))
            )
        else:
            self._dissent.extend([0] * len(sights))

    def outline(self, step: int, most: int = _MOST_STEPS_A_CALL) -> Outline:
        start = max(0, step - self._first)
        part = slice(start, start + most)
        columns = (self._scores, self._lives, self._motion, self._confidence, self._dissent)
        course, scores = StepSeries(*map(np.array, columns)), self._scores[part].tolist()
        return Outline(
            first=self._first + start,
            scores=scores,
            confidence=self._confidence[part].tolist(),
            leaves=self._leaves[part].tolist(),
            differs=(course.dissent[part] > 0).tolist(),
            highlights=highlights_of(course, self._first) if scores else [],
            over=self.over and part.stop >= len(self._scores),
        )


class Lookahead:
    """It plays ahead of the tab in a game of its own, a little at each call."""

    def __init__(self, loaded: LoadedModel) -> None:
        self._loaded = loaded
        self._live_game = LiveGame(loaded.policy, loaded.oracle_view, draws=False)
        self._seed: int | None = None
        self._schedule, self._chart = EditSchedule(), Timeline()
        self._turn = Lock()

    def survey(self, request: OutlineRequest, edits: Edits) -> Outline:
        with self._turn:
            return self._survey(request, edits)

    def _survey(self, request: OutlineRequest, edits: Edits) -> Outline:
        edited_policy, live_game = EditedPolicy(self._loaded.policy, edits), self._live_game
        fork = edited_policy.schedule.fork(self._schedule)
        if request.seed != self._seed or (fork is not None and fork < self._chart.next_step):
            live_game.begin(request.seed)
            self._chart = Timeline()
        self._seed, self._schedule = request.seed, edited_policy.schedule

        deadline, opinion = time.monotonic() + _SECONDS_A_CALL, self._loaded.oracle_opinion()
        wait([opinion], _SECONDS_A_CALL)
        chart = self._chart
        while opinion.done() and not chart.over and chart.next_step <= request.until:
            steps = min(_BATCH, request.until + 1 - chart.next_step)
            chart.add(self._played(edited_policy, steps), opinion.result())
            if time.monotonic() > deadline:
                break
        return chart.outline(request.step)

    def _played(self, edited_policy: EditedPolicy, steps: int) -> Steps:
        for _ in range(steps):
            moment = self._live_game.now
            turn = edited_policy.decide(moment)
            yield moment, turn
            if moment.over:
                return
            self._live_game.advance(turn)


@lru_cache(maxsize=24)
def shared_lookahead(loaded: LoadedModel, _seed: int) -> Lookahead:
    """A game without edits is the same in every tab, so it is played only once."""
    return Lookahead(loaded)


def _confidence(turn: StepDecision) -> float:
    """How sure the closest call on the path was, or an oracle of its best action."""
    decision = turn.decision
    if isinstance(decision, Trace):
        closest = np.abs(decision.margins[0, turn.path[:-1]]).min(initial=np.inf)
        return float(1 / (1 + np.exp(-closest)))
    return float(decision.scores.max()) if turn.policy.score_kind == "probabilities" else 1.0

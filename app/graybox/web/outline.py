"""The course of a whole game, for its timeline."""

import time
from array import array
from collections.abc import Iterable
from concurrent.futures import wait
from functools import lru_cache
from threading import Lock

import numpy as np

from graybox.analysis.highlights import Course, highlights_of
from graybox.analysis.second_opinion import SecondOpinion
from graybox.play.edits import Edits, Script
from graybox.play.moment import Moment
from graybox.trees.meddling import Meddler, Turn
from graybox.trees.tree import Trace
from graybox.web.messages import Outline, Survey
from graybox.web.stage import Stage
from graybox.web.subject import Subject

_SECONDS_A_CALL = 0.025
"""A tab's steps wait behind its call, so each is short."""
_BATCH, _MOST_STEPS_A_CALL = 16, 10_000

Steps = Iterable[tuple[Moment, Turn]]


class Chart:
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

    def add(self, steps: Steps, opinion: SecondOpinion | None = None) -> None:
        sights, choices = [], []
        for moment, turn in steps:
            seen = moment.sight.observation[0] if turn.policy.env.is_atari else None
            self._motion.append(0 if seen is None else int((seen != self._before).sum()))
            self._before, self.over = seen, moment.over
            self._scores.append(moment.score)
            self._lives.append(moment.lives)
            self._confidence.append(_confidence(turn))
            self._leaves.append((turn.path or [-1])[-1])
            sights.append(moment.oracle_sight)
            choices.append(turn.choice)
        if opinion and (known := [sight.observation for sight in sights if sight]):
            self._dissent.extend(
                opinion.dissent(opinion.decide(np.stack(known)), np.array(choices))
            )
        else:
            self._dissent.extend([0] * len(sights))

    def outline(self, step: int, most: int = _MOST_STEPS_A_CALL) -> Outline:
        start = max(0, step - self._first)
        part = slice(start, start + most)
        columns = (self._scores, self._lives, self._motion, self._confidence, self._dissent)
        course, scores = Course(*map(np.array, columns)), self._scores[part].tolist()
        return Outline(
            first=self._first + start,
            scores=scores,
            confidence=self._confidence[part].tolist(),
            leaves=self._leaves[part].tolist(),
            differs=(course.dissent[part] > 0).tolist(),
            highlights=highlights_of(course, self._first) if scores else [],
            over=self.over and part.stop >= len(self._scores),
        )


class Scout:
    """It plays ahead of the tab in a game of its own, a little at each call."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._stage = Stage(subject.policy, subject.oracle_view, draws=False)
        self._seed: int | None = None
        self._script, self._chart = Script(), Chart()
        self._turn = Lock()

    def survey(self, request: Survey, edits: Edits) -> Outline:
        with self._turn:
            return self._survey(request, edits)

    def _survey(self, request: Survey, edits: Edits) -> Outline:
        meddler, stage = Meddler(self._subject.policy, edits), self._stage
        fork = meddler.script.fork(self._script)
        if request.seed != self._seed or (fork is not None and fork < self._chart.next_step):
            stage.begin(request.seed)
            self._chart = Chart()
        self._seed, self._script = request.seed, meddler.script

        deadline, opinion = time.monotonic() + _SECONDS_A_CALL, self._subject.second_opinion()
        wait([opinion], _SECONDS_A_CALL)
        chart = self._chart
        while opinion.done() and not chart.over and chart.next_step <= request.until:
            steps = min(_BATCH, request.until + 1 - chart.next_step)
            chart.add(self._played(meddler, steps), opinion.result())
            if time.monotonic() > deadline:
                break
        return chart.outline(request.step)

    def _played(self, meddler: Meddler, steps: int) -> Steps:
        for _ in range(steps):
            moment = self._stage.now
            turn = meddler.decide(moment)
            yield moment, turn
            if moment.over:
                return
            self._stage.advance(turn)


@lru_cache(maxsize=24)
def shared_scout(subject: Subject, _seed: int) -> Scout:
    """A game without edits is the same in every tab, so it is played only once."""
    return Scout(subject)


def _confidence(turn: Turn) -> float:
    """How sure the closest call on the path was, or an oracle of its best action."""
    decision = turn.decision
    if isinstance(decision, Trace):
        closest = np.abs(decision.margins[0, turn.path[:-1]]).min(initial=np.inf)
        return float(1 / (1 + np.exp(-closest)))
    return float(decision.scores.max()) if turn.policy.score_kind == "probabilities" else 1.0

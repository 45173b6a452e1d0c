"""The course of a whole game, for its timeline."""

from array import array
from collections.abc import Iterable

import numpy as np

from graybox.analysis.highlights import StepSeries, highlights_of
from graybox.analysis.oracle_opinion import OracleOpinion
from graybox.play.moment import Moment
from graybox.replay.messages import Outline
from graybox.trees.interventions import StepDecision
from graybox.trees.tree import Trace

_MOST_STEPS_A_CALL = 10_000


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

    def add(
        self, steps: Iterable[tuple[Moment, StepDecision]], opinion: OracleOpinion | None = None
    ) -> None:
        sights, choices = [], []
        for moment, turn in steps:
            seen = moment.observation.array
            self._motion.append(turn.policy.view.changed_cells(self._before, seen))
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


def _confidence(turn: StepDecision) -> float:
    """How sure the closest call on the path was, or an oracle of its best action."""
    decision = turn.decision
    if isinstance(decision, Trace):
        closest = np.abs(decision.margins[0, turn.path[:-1]]).min(initial=np.inf)
        return float(1 / (1 + np.exp(-closest)))
    return float(decision.scores.max()) if turn.policy.score_kind == "probabilities" else 1.0

"""This module records the course of a whole game for the viewer's timeline."""

from array import array
from collections.abc import Iterable

import numpy as np

from graybox.analysis.highlights import StepSeries, highlights_of
from graybox.analysis.oracle_opinion import OracleOpinion
from graybox.errors import GrayboxError
from graybox.play.moment import Moment
from graybox.replay.messages import Outline
from graybox.spaces.arrays import stack_legal
from graybox.trees.interventions import StepDecision
from graybox.trees.tree import Trace

_MAX_STEPS_PER_CALL = 10_000


class Timeline:
    """A timeline keeps a few numbers for each step, such as the score and the confidence."""

    def __init__(self, first: int = 0) -> None:
        self._first, self.over = first, False
        self._scores, self._lives, self._dying, self._confidence, self._dissent = (
            array("d") for _ in range(5)
        )
        self._leaves, self._checksums = array("i"), array("L")
        self._states, self._moves = array("f"), array("f")
        self._fault = ""

    @property
    def next_step(self) -> int:
        return self._first + len(self._scores)

    def add(
        self, steps: Iterable[tuple[Moment, StepDecision]], opinion: OracleOpinion | None = None
    ) -> None:
        oracle_observations, choices, masks = [], [], []
        for moment, decision in steps:
            seen, view = moment.observation.array, decision.policy.view
            self._dying.append(moment.dying)
            self._checksums.append(view.checksum(seen, moment.state))
            self.over = moment.over
            self._scores.append(moment.score)
            self._lives.append(moment.lives)
            self._confidence.append(_confidence(decision))
            self._leaves.append((decision.path or [-1])[-1])
            self._states.extend(moment.state)
            self._moves.extend(np.ravel(decision.action).tolist())
            oracle_observations.append(moment.oracle_observation)
            choices.append(decision.choice)
            masks.append(moment.legal)
        if opinion and (known := [each.array for each in oracle_observations if each]):
            decisions = opinion.decide(np.stack(known), stack_legal(masks))
            self._dissent.extend(opinion.dissent(decisions, np.array(choices)))
        else:
            self._dissent.extend([0] * len(oracle_observations))

    def end_with(self, fault: str) -> None:
        self.over, self._fault = True, fault

    def outline(self, step: int, plotted: tuple[int, ...] | None = None) -> Outline:
        start = max(0, step - self._first)
        part = slice(start, start + _MAX_STEPS_PER_CALL)
        columns = (self._scores, self._lives, self._dying, self._confidence, self._dissent)
        series, scores = StepSeries(*map(np.array, columns)), self._scores[part].tolist()
        return Outline(
            first=self._first + start,
            scores=scores,
            confidence=self._confidence[part].tolist(),
            leaves=self._leaves[part].tolist(),
            differs=(series.dissent[part] > 0).tolist(),
            highlights=highlights_of(series, self._first) if scores else [],
            over=self.over and part.stop >= len(self._scores),
            checksums=tuple(self._checksums[part]),
            fault=self._fault if part.stop >= len(self._scores) else "",
            plotted=self._rows(part, plotted) if scores and plotted is not None else (),
        )

    def _rows(self, part: slice, features: tuple[int, ...]) -> tuple[tuple[float, ...], ...]:
        states, moves = (
            np.array(column).reshape(len(self._scores), -1)[part]
            for column in (self._states, self._moves)
        )
        if max(features, default=-1) >= (count := states.shape[1]):
            raise GrayboxError(f"This model has {count} features to plot, counted from 0.")
        rows = np.nan_to_num(np.hstack([states[:, list(features)], moves]))
        return tuple(map(tuple, rows.tolist()))


def _confidence(decision: StepDecision) -> float:
    """Return the probability of the likelier answer at the least certain question on the path.

    An oracle's confidence is the probability of its best action, or 1 if it gives no probabilities.
    Of several choices, the least certain one counts.
    """
    batch = decision.output
    if isinstance(batch, Trace):
        closest = np.abs(batch.margins[0, decision.path[:-1]]).min(initial=np.inf)
        return float(1 / (1 + np.exp(-closest)))
    if decision.policy.score_kind != "probabilities":
        return 1.0
    firsts = np.cumsum([0, *decision.policy.env.action_space.groups[:-1]])
    return float(np.maximum.reduceat(batch.scores[0], firsts).min())

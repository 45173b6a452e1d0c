"""This module plays ahead of a tab, so that the tab's timeline can show the whole game."""

import time
from collections import OrderedDict
from collections.abc import Hashable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from threading import Lock

from graybox.envs.gym.faults import EnvFaultError
from graybox.play.edits import Edits, EditSchedule
from graybox.replay.live_game import LiveGame
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import Outline, OutlineRequest
from graybox.replay.source import Steps
from graybox.replay.timeline import Timeline
from graybox.trees.interventions import EditedPolicy

_BATCH = 16
_SECONDS_PER_CALL = 0.2
"""The time for which one call plays. It is short, as the calls of all tabs take turns."""
_ALWAYS_KEPT = 24
_KEPT_SECONDS = 30
"""Beyond that number, a lookahead is dropped once no tab has asked for it for this long."""

_kept: OrderedDict[Hashable, tuple["Lookahead", float]] = OrderedDict()
_keeping = Lock()


class Lookahead:
    """A lookahead plays ahead of a tab in a game of its own, a little at each call."""

    def __init__(self, loaded: LoadedModel) -> None:
        self._loaded = loaded
        self._live_game = LiveGame(loaded.policy, loaded.oracle_view, draws=False)
        self._seed: int | None = None
        self._schedule, self._timeline = EditSchedule(), Timeline()
        self._lock = Lock()

    def outline(self, request: OutlineRequest, edits: Edits) -> Outline:
        with self._lock:
            try:
                return self._outline(request, edits)
            except BaseException:
                self._seed = None  # The game may be further on than its timeline.
                raise

    def _outline(self, request: OutlineRequest, edits: Edits) -> Outline:
        edited_policy, live_game = EditedPolicy(self._loaded.policy, edits), self._live_game
        fork = edited_policy.schedule.fork(self._schedule)
        if request.seed != self._seed or (fork is not None and fork < self._timeline.next_step):
            self._timeline = Timeline()
            with self._noting_faults():
                live_game.begin(request.seed)
        self._seed, self._schedule = request.seed, edited_policy.schedule

        deadline, opinion = time.monotonic() + _SECONDS_PER_CALL, self._loaded.oracle_opinion()
        wait([opinion], _SECONDS_PER_CALL)
        timeline = self._timeline
        while opinion.done() and not timeline.over and timeline.next_step <= request.until:
            steps = min(_BATCH, request.until + 1 - timeline.next_step)
            timeline.add(self._play(edited_policy, steps, deadline), opinion.result())
            if time.monotonic() > deadline:
                break
        return timeline.outline(request.step, request.plotted)

    def _play(self, edited_policy: EditedPolicy, steps: int, deadline: float) -> Steps:
        for _ in range(steps):
            moment = self._live_game.now
            decision = edited_policy.decide(moment)
            yield moment, decision
            if moment.over:
                return
            with self._noting_faults():
                self._live_game.advance(decision)
            if self._timeline.over or time.monotonic() > deadline:
                return

    @contextmanager
    def _noting_faults(self) -> Iterator[None]:
        """End the timeline where the environment fails, so that the steps before can be seen."""
        try:
            yield
        except EnvFaultError as fault:
            self._timeline.end_with(str(fault))


def lookahead_of(loaded: LoadedModel, owner: Hashable) -> Lookahead:
    """Return the lookahead that this process keeps of the model for that owner."""
    with _keeping:
        key, now = (loaded, owner), time.monotonic()
        lookahead = _kept.pop(key)[0] if key in _kept else Lookahead(loaded)
        _kept[key] = lookahead, now
        while len(_kept) > _ALWAYS_KEPT and next(iter(_kept.values()))[1] < now - _KEPT_SECONDS:
            _kept.popitem(last=False)
        return lookahead

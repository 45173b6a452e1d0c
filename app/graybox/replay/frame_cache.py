"""The frame cache reaches any step of a game by replay, and keeps a bounded set of recent frames.

The emulator's own saved states are not exact under sticky actions. Playing from the seed is.
"""

from collections import OrderedDict

from graybox.play.edits import EditSchedule
from graybox.play.moment import Moment
from graybox.replay.live_game import DRAWINGS_BEFORE, LiveGame
from graybox.trees.interventions import EditedPolicy

CACHE_BYTES = 32_000_000
_SCREENS_BEFORE = 400
"""The number of steps before a requested one that are cached too, if frames need no rendering."""


class FrameCache:
    def __init__(self, live_game: LiveGame) -> None:
        self._live_game = live_game
        self._seed: int | None = None
        self._schedule = EditSchedule()
        self._is_game_valid = False
        """This is true if the live game stands at a step of the current seed and edits."""
        self._last_step: int | None = None
        self._recent: OrderedDict[int, Moment] = OrderedDict()
        self._bytes = 0

    def moment(self, seed: int, step: int, edited_policy: EditedPolicy) -> Moment:
        self._invalidate(seed, edited_policy.schedule)
        step = step if self._last_step is None else min(step, self._last_step)
        if step in self._recent:
            self._recent.move_to_end(step)
            return self._recent[step]
        # A game whose environment fails halfway through a step must not be played on.
        live_game, was_valid, self._is_game_valid = self._live_game, self._is_game_valid, False
        if not was_valid or live_game.now.step > step:
            live_game.begin(seed)
        before = _SCREENS_BEFORE if edited_policy.policy.env.frame_is_picture else DRAWINGS_BEFORE
        while live_game.now.step < step and not live_game.now.over:
            if live_game.now.step >= step - before and live_game.now.step not in self._recent:
                self._keep(live_game.moment_with_picture())
            live_game.advance(edited_policy.decide(live_game.now))
        self._is_game_valid = True
        if live_game.now.over:
            self._last_step = live_game.now.step
        return self._recent.get(live_game.now.step) or self._keep(live_game.moment_with_picture())

    def _invalidate(self, seed: int, schedule: EditSchedule) -> None:
        """Forget the frames that another seed, or other edits, have made invalid."""
        if seed == self._seed and schedule is self._schedule:
            return
        fork = schedule.fork(self._schedule) if seed == self._seed else -1
        self._seed, self._schedule = seed, schedule
        if fork is None:
            return
        self._is_game_valid = self._is_game_valid and self._live_game.now.step <= fork
        if self._last_step is not None and self._last_step > fork:
            self._last_step = None
        for step in [step for step in self._recent if step > fork]:
            self._bytes -= self._recent.pop(step).size

    def _keep(self, moment: Moment) -> Moment:
        self._recent[moment.step] = moment
        self._bytes += moment.size
        while self._bytes > CACHE_BYTES:
            self._bytes -= self._recent.popitem(last=False)[1].size
        return moment

"""Any step of a game, reached by replay, behind a bounded cache of recent frames.

The emulator's own saved states are not exact under sticky actions. Playing from the seed is.
"""

from collections import OrderedDict

from graybox.play.edits import Script
from graybox.play.moment import Moment
from graybox.trees.meddling import Meddler
from graybox.web.stage import DRAWINGS_BEFORE, Stage

CACHE_BYTES = 32_000_000
_SCREENS_BEFORE = 400
"""So many steps before a wanted one are kept too, where a picture takes no drawing."""


class Game:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._seed: int | None = None
        self._script = Script()
        self._is_on_course = False
        """Whether the stage stands somewhere in this game."""
        self._end: int | None = None
        self._recent: OrderedDict[int, Moment] = OrderedDict()
        self._bytes = 0

    def moment(self, seed: int, step: int, meddler: Meddler) -> Moment:
        self._follow(seed, meddler.script)
        step = step if self._end is None else min(step, self._end)
        if step in self._recent:
            self._recent.move_to_end(step)
            return self._recent[step]
        stage = self._stage
        if not self._is_on_course or stage.now.step > step:
            stage.begin(seed)
            self._is_on_course = True
        before = _SCREENS_BEFORE if meddler.policy.env.is_atari else DRAWINGS_BEFORE
        while stage.now.step < step and not stage.now.over:
            if stage.now.step >= step - before and stage.now.step not in self._recent:
                self._keep(stage.pictured())
            stage.advance(meddler.decide(stage.now))
        if stage.now.over:
            self._end = stage.now.step
        return self._recent.get(stage.now.step) or self._keep(stage.pictured())

    def _follow(self, seed: int, script: Script) -> None:
        """Forget what another seed, or other edits, have made untrue."""
        if seed == self._seed and script is self._script:
            return
        fork = script.fork(self._script) if seed == self._seed else -1
        self._seed, self._script = seed, script
        if fork is None:
            return
        self._is_on_course = self._is_on_course and self._stage.now.step <= fork
        if self._end is not None and self._end > fork:
            self._end = None
        for step in [step for step in self._recent if step > fork]:
            self._bytes -= self._recent.pop(step).size

    def _keep(self, moment: Moment) -> Moment:
        self._recent[moment.step] = moment
        self._bytes += moment.size
        while self._bytes > CACHE_BYTES:
            self._bytes -= self._recent.popitem(last=False)[1].size
        return moment

"""An Atari engine that leaves its screens as colour codes, which is far faster than RGB."""

from typing import Any

from graybox.envs.atari.colour_codes import paint
from graybox.envs.atari.engine import AtariEngine
from graybox.envs.engine import Step
from graybox.envs.record import PlayRules
from graybox.spaces.arrays import Array, Image


class CodedEngine(AtariEngine):
    """Every step's frame is the one array `frame`, which the next step writes over.

    It holds two screens of codes, as (2, height, width). `paint` turns them into the usual frame.
    """

    def __init__(
        self,
        env_id: str,
        kwargs: dict[str, Any],
        rules: PlayRules,
        actions: tuple[str, ...],
        frame: Array,
    ) -> None:
        super().__init__(env_id, kwargs, rules, actions)
        self._frame = frame

    def picture(self, step: Step) -> Image:
        return paint(step.frame)

    def _begin_frame(self) -> Array:
        self._ale.getScreen(self._frame[0])
        return self._frame

    def _finish_frame(self, frame: Array) -> None:
        self._ale.getScreen(frame[1])

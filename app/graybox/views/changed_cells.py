"""Shrinking Atari screens for a view by working out only the cells that have changed."""

from collections.abc import Iterable

import numpy as np

from graybox.envs.atari.colour_codes import can_paint, paint
from graybox.envs.atari.screen_size import SCREEN
from graybox.envs.atari.spec import AtariSpec
from graybox.envs.engine import Engine, Step
from graybox.envs.spec import EnvSpec
from graybox.spaces.arrays import Array, Image
from graybox.views.follow_player import Follow
from graybox.views.frame_source import FrameSource
from graybox.views.pixel_steps import Crop, Gray, Resize
from graybox.views.plane_views import PixelView
from graybox.views.view import View

_CELL = 4
"""A cell is this many pixels high and wide, so each of its rows is one 32-bit word of codes."""


class ChangedCells(FrameSource):
    """This source takes over the first `taken` steps of a view, which crop and shrink the screen.

    Its engines write colour codes into one array. In a step, few cells of a screen change, and
    those of all games are painted and shrunk together. The result is exactly that of the view.
    """

    def __init__(self, env: AtariSpec, view: PixelView, taken: int, games: int) -> None:
        planes, height, width = PixelView(view.steps[:taken]).shape
        super().__init__(env, [PixelView(view.steps[taken:], source=(height, width, planes))])
        self._atari, self._steps_after_crop = env, view.steps[1:taken]
        self._codes = np.zeros((games, 2, SCREEN.height, SCREEN.width), np.uint8)
        self._game_of_frame: dict[int, int] = {}
        playfields = self._codes[:, :, slice(*view.screen_rows(SCREEN.height))]
        self._words = playfields.view(np.uint32).reshape(games, 2, height, _CELL, width)
        # Code 0 is black, so the cells agree with the words from the start.
        self._shrunk_words = self._words.copy()
        self._cells = np.zeros((games, height, width, planes), np.uint8)

    def make_engine(self) -> Engine:
        game = len(self._game_of_frame)
        frame = self._codes[game]
        self._game_of_frame[id(frame)] = game
        return self._atari.make_coded_engine(frame)

    def frames(self, steps: Iterable[Step]) -> Iterable[tuple[Step, Array]]:
        games = [(step, self._game_of_frame[id(step.frame)]) for step in steps]
        self._update_cells()
        cells = self._cells.copy()
        return [(step, cells[game]) for step, game in games]

    def _update_cells(self) -> None:
        differs = self._words != self._shrunk_words
        # This is `differs.any(axis=(1, 3))`, which takes several times as long.
        first, second, third, fourth = (differs[:, 0] | differs[:, 1]).transpose(2, 0, 1, 3)
        if not len(changed := np.flatnonzero(first | second | third | fourth)):
            return
        games, rows, columns = np.unravel_index(changed, first.shape)
        words = self._words[games, :, rows, :, columns]
        self._shrunk_words[games, :, rows, :, columns] = words
        strip = paint(np.ascontiguousarray(words.transpose(1, 2, 0)).view(np.uint8))
        self._cells[games, rows, columns] = self._shrink(strip)[0]

    def _shrink(self, strip: Image) -> Image:
        """Take the view's own steps on a picture that is one row of cells."""
        resize = Resize(1, strip.shape[1] // _CELL)
        for step in self._steps_after_crop:
            strip = (step if isinstance(step, Gray) else resize).start()(strip)
        return strip


def fastest_source(env: EnvSpec, view: View, games: int) -> FrameSource:
    """Return the fastest source for so many games at once, of which only this view sees frames."""
    if isinstance(env, AtariSpec) and isinstance(view, PixelView):
        taken = _steps_to_cells(view)
        if taken and can_paint(env.id, env.kwargs):
            return ChangedCells(env, view, taken, games)
    return FrameSource(env, [view])


def _steps_to_cells(view: PixelView) -> int:
    """Count the first steps that crop the screen and shrink it by whole cells. It may be none."""
    crop, *later = view.steps or [None]
    if not isinstance(crop, Crop) or any(isinstance(step, Crop | Follow) for step in later):
        return 0
    height, spare_rows = divmod(crop.bottom - crop.top, _CELL)
    if spare_rows or crop.bottom > SCREEN.height:
        return 0
    resize = Resize(height, SCREEN.width // _CELL)
    for steps in ([Gray(), resize], [resize, Gray()], [resize]):
        if later[: len(steps)] == steps:
            return 1 + len(steps)
    return 0

"""An oracle's view, narrowed to what a tree's view shows. It is played with, and never stored."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from math import ceil, floor
from typing import Any, cast

import numpy as np

from graybox.envs.spec import EnvSpec
from graybox.spaces.arrays import Action, Array, Image
from graybox.views.follow_player import shift_planes
from graybox.views.object_view import ObjectView
from graybox.views.pixel_steps import Pool
from graybox.views.plane_views import PixelView, PlaneView
from graybox.views.view import Observer, View

_SHARED = 1e-4
_MARGIN = 2
"""An object is shown with this many pixels around it, because its box may be a step old."""


class Repainter(ABC):
    """A repainter paints a screen anew from what a view shows of it, on the usual scenery.

    A screen that was merely grayed or blacked out would be strange to an oracle in ways that have
    nothing to do with what the view has lost.
    """

    def __init__(self, view: View, screens: Array) -> None:
        """Learn the scenery from screens of play, which are (screens, height, width, channels)."""
        self._scenery: Image = np.median(screens, axis=0).astype(np.uint8)

    @abstractmethod
    def start(self) -> Callable[[Image], Image]:
        """Return a function that takes the screens of one episode in order."""


class _CellRepainter(Repainter):
    """Each cell that differs from the scenery is tinted, as such cells of its row are on average.

    Rows are fitted apart, because many games give each row its own colours.
    """

    def __init__(self, view: View, screens: Array) -> None:
        super().__init__(view, screens)
        self._view = cast(PixelView, view).fixed(remembers=False)
        self._rows = slice(*self._view.screen_rows(len(self._scenery)))
        observe, (planes, height, width) = self._view.start(), self._view.shape
        self._usual_cells = observe(self._scenery).astype(np.float32)
        shrink = Pool(height, width).start()
        seen = np.stack([self._changes(observe(screen)) for screen in screens], axis=1)
        wanted = np.stack([shrink(screen[self._rows]) for screen in screens], axis=1, dtype=float)
        wanted -= shrink(self._scenery[self._rows])[:, None]
        seen, wanted = (own.reshape(height, -1, own.shape[-1]) for own in (seen, wanted))
        squares, products = (seen.transpose(0, 2, 1) @ own for own in (seen, wanted))
        # A row in which nothing was seen to change takes the tints of the whole screen.
        squares = squares + _SHARED * squares.mean(axis=0) + np.eye(planes)
        self._tints = np.linalg.solve(squares, products + _SHARED * products.mean(axis=0))

    def start(self) -> Callable[[Image], Image]:
        observe, (height, width, _) = self._view.start(), self._scenery[self._rows].shape

        def repaint(screen: Image) -> Image:
            tints = (self._changes(observe(screen)) @ self._tints).round().astype(np.int16)
            for axis, pixels in enumerate((height, width)):
                tints = tints.take(np.arange(pixels) * tints.shape[axis] // pixels, axis)
            painted = self._scenery.copy()
            painted[self._rows] = (painted[self._rows] + tints).clip(0, 255)
            return painted

        return repaint

    def _changes(self, cells: Array) -> Array:
        changes: Array = (cells - self._usual_cells).transpose(1, 2, 0)
        return changes


class _ObjectRepainter(Repainter):
    """Only the objects that the view has measured are copied from the screen."""

    def __init__(self, view: View, screens: Array) -> None:
        super().__init__(view, screens)
        self._view = cast(ObjectView, view)

    def start(self) -> Callable[[Image], Image]:
        observe = self._view.start()

        def repaint(screen: Image) -> Image:
            situation, painted = self._view.situation_of(observe(screen)), self._scenery.copy()
            for body in filter(None, (situation.player, *situation.nearest)):
                box = _span(body.y, body.height), _span(body.x, body.width)
                painted[box] = screen[box]
            return painted

        return repaint


_REPAINTERS: dict[str, type[Repainter]] = {"planes": _CellRepainter, "objects": _ObjectRepainter}


def repainter_for(view: View, screens: Array) -> Repainter:
    return _REPAINTERS[view.form](view, screens)


class NarrowedView(PlaneView, frozen=True, tag="narrowed"):
    """This view is `whole` on repainted screens or, with no repainter, on screens that stand still.

    A view that follows the player still finds it on the true screen.
    """

    whole: PixelView
    repainter: Repainter | None

    def start(self) -> Observer:
        observe, slide_for = self.whole.fixed().start(), self.whole.slider()
        repaint = self.repainter.start() if self.repainter else None
        repeats = 0 if repaint else self.whole.memory

        def narrowed(frame: Array, action: Action | None = None) -> Array:
            screen = repaint(np.atleast_3d(frame)) if repaint else frame
            for _ in range(repeats):
                observe(screen)
            return shift_planes(observe(screen), slide_for(frame))

        return narrowed

    @property
    def shape(self) -> tuple[int, ...]:
        return self.whole.shape

    def fits(self, env: EnvSpec) -> bool:
        return self.whole.fits(env)

    def exported_constants(self) -> dict[str, Any]:
        return self.whole.exported_constants()


def _span(middle: float, size: float) -> slice:
    reach = size / 2 + _MARGIN
    return slice(max(0, floor(middle - reach)), max(0, ceil(middle + reach)))

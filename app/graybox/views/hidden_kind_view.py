"""A view of objects that never sees one kind. The audit plays with it, and it is never stored."""

from graybox.objects.locating import locator_of
from graybox.objects.tracking import Tracker
from graybox.spaces.arrays import Action, Array
from graybox.views.object_view import ObjectView
from graybox.views.view import Observer


class HiddenKindView(ObjectView, frozen=True, tag="hidden-kind"):
    """This view measures each screen as if no object of one kind were on it.

    A hidden player counts as standing in the middle of its region, and all is measured from there.
    """

    hidden: int

    def start(self) -> Observer:
        locator, tracker, measurer = locator_of(self.finder), Tracker(self.finder), self.measurer

        def observe(frame: Array, action: Action | None = None) -> Array:
            # The kind is looked for all the same, or a look-alike would claim its patches.
            boxes = locator.locate(frame)
            boxes[self.hidden] = []
            move = (0, 0, 0) if action is None else self.moves[int(action)]
            return self.observation_of(measurer.situation(tracker.update(boxes), move))

        return observe

"""A view of objects that never sees one kind. The audit plays with it, and it is never stored."""

from graybox.objects.locating import Box, locator_of
from graybox.spaces.arrays import Array
from graybox.views.object_view import ObjectView
from graybox.views.view import Observer


class HiddenKindView(ObjectView, frozen=True, tag="hidden-kind"):
    """This view measures each screen as if no object of one kind were on it.

    A hidden player counts as standing in the middle of its region, and all is measured from there.
    """

    hidden: int

    def start(self) -> Observer:
        locator = locator_of(self.finder)

        def locate(frame: Array) -> list[list[Box]]:
            # The kind is looked for all the same, or a look-alike would claim its patches.
            boxes = locator.locate(frame)
            boxes[self.hidden] = []
            return boxes

        return self._observer(locate)

"""A page that waits for sampled play gets fewer steps of a slow environment."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from graybox.replay.giving_way import give_way

Item = TypeVar("Item")


def for_at_most(seconds: float, items: Iterable[Item]) -> Iterator[Item]:
    """Yield at least one item, and stop once that much time has passed since the first."""
    deadline = None
    for item in items:
        deadline = deadline or time.monotonic() + seconds
        yield item
        give_way()
        if time.monotonic() > deadline:
            return

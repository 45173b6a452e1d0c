"""The facts about an ONNX policy that its graph does not reveal. They are stored beside it."""

from collections.abc import Sequence
from math import prod
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from graybox.errors import GrayboxError
from graybox.oracles.onnx.graph import Graph
from graybox.spaces.arrays import Array

MAX_NUMBERS = 1 << 25
"""The most numbers that one input of a graph is given at once."""

_Length = Annotated[int, Meta(ge=1, le=MAX_NUMBERS)]
Meaning = Literal[
    "logits",
    "probabilities",
    "q-values",
    "switch-logits",
    "switch-probabilities",
    "index",
    "action",
    "controls",
    "unit-controls",
]
"""An `index` counts from 0, and an `action` as the environment does.

A switch has one number, which speaks for turning it on. Unit controls go from -1 to 1.
"""


class Span(Struct, frozen=True, forbid_unknown_fields=True):
    """A span is a run of an observation's numbers."""

    start: Annotated[int, Meta(ge=0)]
    size: _Length
    first: int | None = None
    """If the run is one-hot and the graph wants its number, this is the number of its first."""

    def of(self, rows: Array) -> Array:
        run = rows[:, self.start : self.start + self.size]
        return run if self.first is None else run.argmax(axis=1)[:, None] + self.first


class Feed(Struct, frozen=True, forbid_unknown_fields=True):
    """A feed says what one input of the graph is given."""

    name: str
    source: Literal["observation", "mask", "nothing"]
    """An input on which the action does not depend is given `nothing`, which is zeros."""
    shape: tuple[_Length, ...]
    """The shape of one row, before its axes are reordered."""
    spans: tuple[Span, ...] = ()
    axes: tuple[int, ...] = ()
    """The order in which the graph wants the axes, if it is another."""
    is_batch: bool = True

    @property
    def size(self) -> int:
        return max(prod(self.shape), sum(span.size for span in self.spans))

    def values(self, rows: Array, legal: Array | None) -> Array:
        if self.source == "observation":
            values = np.concatenate([span.of(rows) for span in self.spans], axis=1)
        elif self.source == "mask" and legal is not None:
            values = legal
        else:
            values = np.full((len(rows), *self.shape), self.source == "mask")
        values = values.reshape(len(rows), *self.shape)
        if self.axes:
            values = values.transpose(0, *(axis + 1 for axis in self.axes))
        return values if self.is_batch else values[0]


class Inputs(Struct, frozen=True, forbid_unknown_fields=True):
    feeds: tuple[Feed, ...]
    batch: _Length | None
    """The number of rows that the graph takes at once, or None if it takes any number."""

    def __post_init__(self) -> None:
        if not 0 < self._row_size * (self.batch or 1) <= MAX_NUMBERS:
            raise ValueError("the inputs are too large")

    @property
    def _row_size(self) -> int:
        return sum(feed.size for feed in self.feeds)

    def run(
        self, graph: Graph, outputs: Sequence[str], observations: Array, legal: Array | None
    ) -> list[Array]:
        """Return each of the outputs as (batch, numbers)."""
        rows = observations.reshape(len(observations), -1)
        size, results = self.batch or min(len(rows), MAX_NUMBERS // self._row_size), []
        for first in range(0, len(rows), size):
            # The last row is repeated to fill a batch of a fixed size.
            taken = np.minimum(np.arange(first, first + size), len(rows) - 1)
            chunk = rows[taken], None if legal is None else legal[taken]
            given = {
                feed.name: np.array(feed.values(*chunk), graph.inputs[feed.name].dtype, order="C")
                for feed in self.feeds
            }
            answers = graph.run(outputs, given)
            if size > 1 and any(each.shape[:1] != (size,) for each in answers):
                raise GrayboxError(
                    f"The ONNX policy gives the shape {answers[0].shape} for {size} observations. "
                    "Export it with the batch as the first axis of each input and output."
                )
            results.append([each.reshape(size, -1) for each in answers])
        return [np.concatenate(chunks)[: len(rows)] for chunks in zip(*results, strict=True)]


class Wiring(Struct, frozen=True, forbid_unknown_fields=True):
    inputs: Inputs
    output: str
    """The name of the output that decides."""
    meaning: Meaning

"""The types of arrays that all layers share, and functions on rows of scores and masks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
"""An array holds pixels as bytes, features as doubles, or actions of any kind."""
Image = NDArray[np.uint8]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Generators = Sequence[np.random.Generator]
Action = int | Array
"""An action is an index, an index for each choice, or a number for each continuous control."""
Legal = NDArray[np.bool_] | None
"""A mask of the actions that may be taken, shaped as scores are. None allows them all."""


def softmax(logits: Floats) -> Floats:
    """Turn the last axis of the logits into probabilities."""
    weights: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def stack_legal(masks: Sequence[Legal]) -> Legal:
    """Join the masks of several steps of one environment, which has either all or none."""
    return None if not masks or masks[0] is None else np.array(masks)


def legal_rows(legal: Legal, rows: Any) -> Legal:
    """Index a batch of masks. With None as `rows`, one mask becomes a batch."""
    return None if legal is None else legal[rows]


def sample_rows(probabilities: Floats, rngs: Generators) -> Ints:
    """Draw one index from each row of (batch, choices), each with its own generator."""
    draws = np.array([rng.random() for rng in rngs])
    indices: Ints = (probabilities.cumsum(axis=1)[:, :-1] <= draws[:, None]).sum(axis=1)
    return indices

"""This module counts how often each node of a tree is reached, and picks its typical frames."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import cv2
import numpy as np

from graybox.errors import GrayboxError
from graybox.replay.live_sources import live_source_for
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import Example, NodeStats
from graybox.replay.pictures import decode_png, encode_png
from graybox.replay.time_limit import for_at_most
from graybox.spaces.arrays import Array
from graybox.trees.tree import Tree

_MOVES = 1_500
_SECONDS = 20
_EXAMPLES_PER_NODE = 4
_THUMBNAIL_WIDTH = 200


@dataclass(frozen=True)
class _Candidate:
    example: Example
    path: list[int]
    seen: Array


def node_stats_of(loaded: LoadedModel) -> NodeStats:
    return _node_stats_of(loaded, live_source_for(loaded).content_key)


@lru_cache(maxsize=16)
def _node_stats_of(loaded: LoadedModel, _content_key: object) -> NodeStats:
    tree, source = loaded.policy, live_source_for(loaded)
    if not isinstance(tree, Tree):
        raise GrayboxError("An oracle has no nodes to count. Choose a tree.")
    visits, candidates = np.zeros(tree.shape.nodes), []
    moves = for_at_most(_SECONDS, islice(source.unedited_play(), _MOVES))
    for move, (seed, decision, pictured) in enumerate(moves):
        path = decision.path
        visits[path] += 1
        if move % source.example_stride == 0 or visits[path[-1]] <= source.examples_per_leaf:
            moment = pictured()
            example = Example(seed, moment.step, moment.png and _thumbnail(moment.png))
            candidates.append(_Candidate(example, path, decision.seen.ravel()))
    typical = [_typical(tree, candidates, node) for node in range(tree.shape.nodes)]
    used = sorted({index for indices in typical for index in indices})
    return NodeStats(
        moves=int(visits[0]),
        shares=(visits / visits[0]).tolist(),
        typical=[[used.index(index) for index in indices] for indices in typical],
        examples=[candidates[index].example for index in used],
    )


def _typical(tree: Tree, candidates: list[_Candidate], node: int) -> list[int]:
    """Return the indices of a few candidates that are typical of the node.

    They come from the half of its frames that lie nearest their mean, and are spread over time.
    """
    reaching = np.flatnonzero([node in candidate.path for candidate in candidates])
    if len(reaching) > _EXAMPLES_PER_NODE:
        seen = np.array([candidates[index].seen for index in reaching], np.float32)
        scale = tree.view.distance_units(tree.spread)
        distances = np.square((seen - seen.mean(axis=0)) / scale).sum(axis=1)
        near = np.sort(reaching[distances.argsort()[: max(_EXAMPLES_PER_NODE, len(reaching) // 2)]])
        reaching = near[np.linspace(0, len(near) - 1, _EXAMPLES_PER_NODE).astype(int)]
    indices: list[int] = reaching.tolist()
    return indices


def _thumbnail(png: bytes) -> bytes:
    picture = decode_png(png)
    if (scale := _THUMBNAIL_WIDTH / picture.shape[1]) >= 1:
        return png
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return encode_png(small.astype(np.uint8))

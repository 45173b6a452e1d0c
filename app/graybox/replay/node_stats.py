"""How often each node of a tree is reached, and by what frames."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import count, islice

import cv2
import numpy as np

from graybox.envs.spec import Array
from graybox.errors import GrayboxError
from graybox.play.moment import Moment
from graybox.replay.image_source import ImageSource
from graybox.replay.live_game import LiveGame
from graybox.replay.messages import Example, NodeStats
from graybox.replay.pictures import decode_png, encode_png
from graybox.store.entries import Entry
from graybox.store.load_model import load_model
from graybox.store.storage import Storage
from graybox.trees.interventions import EditedPolicy, StepDecision
from graybox.trees.tree import Tree

_MOVES = 1_500
_PIXEL_STRIDE, _DRAWING_STRIDE = 5, 25
_SHOWN = 4
_WIDEST = 200


@dataclass(frozen=True)
class _Candidate:
    example: Example
    path: list[int]
    seen: Array


def node_stats_of(storage: Storage, entry: Entry) -> NodeStats:
    dataset = entry.card.env.images and storage.with_id(entry.card.env.images.dataset)
    return _node_stats_of(storage, entry, entry.card.id, bool(dataset))


@lru_cache(maxsize=16)
def _node_stats_of(storage: Storage, entry: Entry, _id: str, _has_images: bool) -> NodeStats:
    tree = load_model(entry)
    if not isinstance(tree, Tree):
        raise GrayboxError("An oracle has no nodes to count. Choose a tree.")
    visits, candidates = np.zeros(tree.shape.nodes), []
    stride = _PIXEL_STRIDE if tree.env.has_pixels else _DRAWING_STRIDE
    for move, (seed, turn, pictured) in enumerate(islice(_moves(storage, tree), _MOVES)):
        path = turn.path
        visits[path] += 1
        if move % stride == 0 or visits[path[-1]] <= (_SHOWN if tree.env.images else 1):
            moment = pictured()
            example = Example(seed, moment.step, moment.png and _small(moment.png))
            candidates.append(_Candidate(example, path, turn.seen.ravel()))
    typical = [_typical(tree, candidates, node) for node in range(tree.shape.nodes)]
    used = sorted({index for indices in typical for index in indices})
    return NodeStats(
        moves=int(visits[0]),
        shares=(visits / visits[0]).tolist(),
        typical=[[used.index(index) for index in indices] for indices in typical],
        examples=[candidates[index].example for index in used],
    )


def _moves(
    storage: Storage, tree: Tree
) -> Iterator[tuple[int, StepDecision, Callable[[], Moment]]]:
    edited_policy = EditedPolicy(tree)
    if tree.env.images:
        pictures = ImageSource(storage, tree)
        for step in range(pictures.shown.count):
            pictured = partial(pictures.moment, 0, step, edited_policy)
            yield 0, edited_policy.decide(pictured()), pictured
        return
    live_game = LiveGame(tree)
    for seed in [0] if live_game.replay else count():
        for turn in live_game.play(seed, edited_policy):
            yield seed, turn, live_game.pictured


def _typical(tree: Tree, candidates: list[_Candidate], node: int) -> list[int]:
    """From the half of its frames that lie nearest their mean, and far apart in time."""
    own = np.flatnonzero([node in candidate.path for candidate in candidates])
    if len(own) > _SHOWN:
        seen = np.array([candidates[index].seen for index in own], np.float32)
        scale = np.where(tree.spread > 0, tree.spread, 1) if tree.features else 1
        distances = np.square((seen - seen.mean(axis=0)) / scale).sum(axis=1)
        near = np.sort(own[distances.argsort()[: max(_SHOWN, len(own) // 2)]])
        own = near[np.linspace(0, len(near) - 1, _SHOWN).astype(int)]
    indices: list[int] = own.tolist()
    return indices


def _small(png: bytes) -> bytes:
    picture = decode_png(png)
    if (scale := _WIDEST / picture.shape[1]) >= 1:
        return png
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return encode_png(small.astype(np.uint8))

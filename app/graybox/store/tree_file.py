"""A tree on disk: one safetensors file, with its card in the header."""

from pathlib import Path

import msgspec
import numpy as np
from safetensors.numpy import load_file, save

from graybox.play.policy import Floats, Ints
from graybox.store.cards import TreeCard, content_id
from graybox.store.files import reading
from graybox.store.formats import CARD_MEMBER
from graybox.trees.shape import Shape
from graybox.trees.tree import Tree

_FLOAT_ARRAYS = ("weights", "bias", "logits", "centre", "spread")


def _arrays(tree: Tree) -> dict[str, Floats | Ints]:
    floats = {name: np.ascontiguousarray(getattr(tree, name), "<f4") for name in _FLOAT_ARRAYS}
    return {"children": np.ascontiguousarray(tree.shape.children, "<i4"), **floats}


def tree_id(tree: Tree) -> str:
    return content_id(array.tobytes() for array in _arrays(tree).values())


def write_tree(path: Path, tree: Tree, card: TreeCard) -> None:
    path.write_bytes(save(_arrays(tree), {CARD_MEMBER: msgspec.json.encode(card).decode()}))


def read_tree(path: Path, card: TreeCard) -> Tree:
    with reading(path):
        arrays = load_file(path)
        floats = {name: arrays[name] for name in _FLOAT_ARRAYS}
        tree = Tree(card.env, card.view, Shape(arrays["children"]), mode=card.mode, **floats)
        if tree_id(tree) != card.id:
            raise ValueError("the arrays do not match their hash")
    return tree

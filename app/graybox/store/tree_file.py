"""A tree is stored as one safetensors file, with its card in the header.

The other trees on the curve of its search lie in the same file, and so move and vanish with it.
"""

from dataclasses import replace
from pathlib import Path
from typing import cast

import msgspec
import numpy as np
from msgspec import structs
from safetensors import safe_open
from safetensors.numpy import save

from graybox.errors import LimitError
from graybox.settings.verbs import MAX_DEPTH_BY_LEAVES, MAX_LEAVES
from graybox.spaces.arrays import Array
from graybox.store.card_reading import front_cards, tree_metadata
from graybox.store.cards import Provenance, TreeCard
from graybox.store.safe_files import reading
from graybox.store.versioned_json import content_id
from graybox.trees.tree import Examples, Tree
from graybox.trees.tree_shape import TreeShape
from graybox.views.named_views import StoredView

_FLOAT_ARRAYS = ("weights", "bias", "sharpness", "values", "centre", "spread", "slopes")
_EXAMPLES = ("example_observations", "example_actions")
_SHARED = "front."


def _arrays(tree: Tree) -> dict[str, Array]:
    precision = tree.view.weight_dtype
    floats = {name: getattr(tree, name) for name in _FLOAT_ARRAYS}
    arrays = {
        name: np.asarray(part, precision) for name, part in floats.items() if part is not None
    }
    if tree.examples:
        arrays["example_observations"] = np.asarray(tree.examples.observations, "<f8")
        arrays["example_actions"] = np.asarray(tree.examples.actions, "<f4")
    arrays["children"] = np.asarray(tree.shape.children, "<i4")
    return {name: np.ascontiguousarray(array) for name, array in arrays.items()}


def tree_id(tree: Tree) -> str:
    return content_id(array.tobytes() for array in _arrays(tree).values())


def _card(tree: Tree) -> TreeCard:
    return TreeCard(
        id=tree_id(tree),
        env_record=tree.env.record(),
        view=cast(StoredView, tree.view),
        mode=tree.mode,
        leaves=tree.leaves,
        depth=int(tree.shape.depths.max()),
        lineage=tree.lineage,
        made=Provenance(tree.settings),
    )


def write_tree(path: Path, tree: Tree) -> None:
    front: list[Tree] = []
    if search := tree.lineage.search:
        # A point whose tree is no longer at hand must not promise that it opens.
        curve = tuple(
            structs.replace(point, names=tuple(name for name in point.names if name in tree.front))
            for point in search.curve
        )
        front = [tree.front[point.names[0]] for point in curve if point.names]
        lineage = structs.replace(tree.lineage, search=structs.replace(search, curve=curve))
        tree = replace(tree, lineage=lineage)
    path.write_bytes(_content([(own, _card(own)) for own in (tree, *front)]))


def _content(trees: list[tuple[Tree, TreeCard]]) -> bytes:
    """Return the file of the first tree. The keys of each other one begin with its id."""
    (tree, card), *front = trees
    arrays, metadata = _arrays(tree), tree_metadata(msgspec.json.encode(card))
    for other, own in front:
        if own.id != card.id:
            metadata |= tree_metadata(msgspec.json.encode(own), own.id)
            for name, array in _arrays(other).items():
                # The trees of one search have the same examples, which outweigh all the rest.
                if name not in _EXAMPLES:
                    arrays[f"{own.id}.{name}"] = array
                elif not np.array_equal(arrays.get(name, ()), array):
                    arrays[_SHARED + name] = array
    return save(arrays, metadata)


def with_view(path: Path, card: TreeCard, view: StoredView) -> bytes:
    """Return the content of a tree's file, with a view that differs from its own only in names."""
    cards = [card, *front_cards(path, card).values()]
    return _content(
        [
            (
                read_tree(path, own),
                structs.replace(own, view=view) if own.view == card.view else own,
            )
            for own in cards
        ]
    )


def read_with_front(path: Path, card: TreeCard) -> Tree:
    """Read a tree, and the others on the curve of its search."""
    cards = front_cards(path, card)
    distinct = {own.id: own for own in (card, *cards.values())}
    trees = {own_id: read_tree(path, own) for own_id, own in distinct.items()}
    return replace(trees[card.id], front={name: trees[own.id] for name, own in cards.items()})


def _arrays_in(path: Path, content_id: str) -> dict[str, Array]:
    with safe_open(path, "numpy") as file:
        keys = set(file.keys())
        prefix = f"{content_id}." if f"{content_id}.children" in keys else ""
        own = {name: prefix + name for name in (*_FLOAT_ARRAYS, "children")}
        own |= {n: _SHARED + n if prefix and _SHARED + n in keys else n for n in _EXAMPLES}
        return {name: file.get_tensor(key) for name, key in own.items() if key in keys}


def read_tree(path: Path, card: TreeCard) -> Tree:
    with reading(path):
        arrays = _arrays_in(path, card.id)
        shape, examples = TreeShape(arrays["children"]), None
        if shape.leaves > MAX_LEAVES or shape.depths.max() > MAX_DEPTH_BY_LEAVES:
            raise LimitError(
                f"A tree has at most {MAX_LEAVES:,} leaves and a depth of {MAX_DEPTH_BY_LEAVES}. "
                "Check where it came from."
            )
        if "example_actions" in arrays:
            examples = Examples(arrays["example_observations"], arrays["example_actions"])
        tree = Tree(
            card.env,
            card.view,
            shape,
            **{name: arrays[name] for name in _FLOAT_ARRAYS if name != "slopes"},
            slopes=arrays.get("slopes"),
            faithful=None,
            front={},
            examples=examples,
            mode=card.mode,
            lineage=card.lineage,
            settings=card.made.settings,
        )
        if tree_id(tree) != card.id:
            raise ValueError("the arrays do not match their hash")
    return tree

"""A tree is stored as one safetensors file, with its card in the header."""

from pathlib import Path
from typing import cast

import msgspec
import numpy as np
from safetensors.numpy import load_file, save

from graybox.errors import LimitError
from graybox.settings.verbs import MAX_DEPTH_BY_LEAVES, MAX_LEAVES
from graybox.spaces.arrays import Array
from graybox.store.card_reading import tree_metadata
from graybox.store.cards import Provenance, TreeCard
from graybox.store.safe_files import reading
from graybox.store.versioned_json import content_id
from graybox.trees.tree import Examples, Tree
from graybox.trees.tree_shape import TreeShape
from graybox.views.named_views import StoredView

_FLOAT_ARRAYS = ("weights", "bias", "sharpness", "values", "centre", "spread", "slopes")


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


def write_tree(path: Path, tree: Tree) -> None:
    card = TreeCard(
        id=tree_id(tree),
        env_record=tree.env.record(),
        view=cast(StoredView, tree.view),
        mode=tree.mode,
        leaves=tree.leaves,
        depth=int(tree.shape.depths.max()),
        lineage=tree.lineage,
        made=Provenance(tree.settings),
    )
    path.write_bytes(save(_arrays(tree), tree_metadata(msgspec.json.encode(card))))


def with_view(path: Path, card: TreeCard, view: StoredView) -> bytes:
    """Return the content of a tree's file, with a view that differs from its own only in names."""
    changed = msgspec.json.encode(msgspec.structs.replace(card, view=view))
    return save(_arrays(read_tree(path, card)), tree_metadata(changed))


def read_tree(path: Path, card: TreeCard) -> Tree:
    with reading(path):
        arrays = load_file(path)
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
            examples=examples,
            mode=card.mode,
            lineage=card.lineage,
            settings=card.made.settings,
        )
        if tree_id(tree) != card.id:
            raise ValueError("the arrays do not match their hash")
    return tree

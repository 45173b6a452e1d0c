"""Finding the oracle beside which a tree is measured."""

from graybox.play.policy import Policy
from graybox.store.entries import Entry
from graybox.store.load_model import load_model
from graybox.store.storage import Storage
from graybox.trees.tree import Tree


def own_oracle(storage: Storage, tree: Tree, near: Entry | None = None) -> Policy | None:
    """Load the oracle that the tree came from, if it is stored. `near`'s folder comes first."""
    stored = storage.find_by_id(tree.lineage.oracle, near)
    return load_model(stored) if stored else None


def can_stand_in(oracle: Policy, tree: Tree) -> bool:
    """Tell whether the oracle can play the tree's games."""
    return oracle.env.can_play and oracle.env.is_same_game(tree.env)

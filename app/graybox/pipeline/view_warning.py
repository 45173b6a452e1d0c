"""The warning that a tree's view lacks much of what its oracle sees, which needs no play."""

from typing import cast

from graybox.analysis.blind_spots import lacking_cues
from graybox.prose import listed
from graybox.store.cards import OracleCard, TreeCard
from graybox.store.entries import Entry
from graybox.store.storage import Storage
from graybox.trees.tree import Tree


def view_warning(storage: Storage, dataset: Entry, tree: Tree) -> str | None:
    if not tree.view.cues:
        return None  # It sees no game's picture, so the storage need not be searched.
    oracle = storage.find_by_id(tree.lineage.oracle, near=dataset)
    lacks = lacking_cues(tree.view, cast(OracleCard | TreeCard, oracle.card).view) if oracle else ()
    # The usual views lack colour or fine detail, and trees on them play well.
    if not {"motion", "shades of gray"} & set(lacks):
        return None
    return (
        f"The oracle sees {listed(lacks)}, which the tree's view lacks, so the tree may be "
        "unable to copy it. Choose another --view, or train an oracle on the tree's."
    )

"""The known reasons why a tree may copy its dataset badly, which can be told without any play."""

from collections.abc import Iterator

from graybox.analysis.blind_spots import lacking_cues
from graybox.pipeline.dataset_samples import dataset_card
from graybox.prose import listed
from graybox.store.entries import Entry
from graybox.store.storage import Storage
from graybox.trees.tree import Tree


def distill_warnings(storage: Storage, dataset: Entry, tree: Tree) -> Iterator[str]:
    card = dataset_card(dataset)
    oracle = storage.find_by_id(card.oracle, near=dataset)
    lacks = lacking_cues(tree.view, oracle.card.view) if oracle else ()
    # The usual views lack colour or fine detail, and trees on them play well.
    if {"motion", "shades of gray"} & set(lacks):
        yield (
            f"The oracle sees {listed(lacks)}, which the tree's view lacks, so the tree may be "
            "unable to copy it. Choose another --view, or train an oracle on the tree's."
        )

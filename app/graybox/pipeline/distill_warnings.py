"""The known reasons why a tree may copy its dataset badly, which can be told without any play."""

from collections.abc import Iterator

from graybox.analysis.blind_spots import lacking_cues
from graybox.fitters.fit_request import FitRequest
from graybox.fitters.resolve_settings import resolve_settings
from graybox.pipeline.dataset_samples import dataset_card
from graybox.prose import listed
from graybox.store.entries import Entry
from graybox.store.storage import Storage
from graybox.trees.tree import Tree


def distill_warnings(
    storage: Storage, dataset: Entry, request: FitRequest, tree: Tree
) -> Iterator[str]:
    card = dataset_card(dataset)
    settings = resolve_settings(request, card.env)
    oracle = storage.find_by_id(card.oracle, near=dataset)
    lacks = lacking_cues(tree.view, oracle.card.view) if oracle else ()
    # The usual views lack colour or fine detail, and trees on them play well.
    if {"motion", "shades of gray"} & set(lacks):
        yield (
            f"The oracle sees {listed(lacks)}, which the tree's view lacks, so the tree may be "
            "unable to copy it. Choose another --view, or train an oracle on the tree's."
        )
    # A DQN that samples takes its best action nearly always.
    was_drawn = card.made.settings.get("mode") == "sampled" and card.score_kind == "probabilities"
    if was_drawn and settings.learns_actions_as_taken:
        yield (
            "The thesis preset copies the actions as they were taken, and this recording drew "
            "them at random. For a better tree, record again with --mode greedy."
        )

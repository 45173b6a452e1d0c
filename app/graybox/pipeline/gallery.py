"""All stored trees, each paired with its oracle."""

from contextlib import suppress

from msgspec import Struct

from graybox.errors import GrayboxError
from graybox.fitters.registry import fitter_of
from graybox.store.storage import Storage
from graybox.store.study_results import read_study, study_profiles
from graybox.store.summaries import Listing, Summary

ARCADE, CONTROL, DIGITS = "arcade", "control", "digits"


class GalleryItem(Struct):
    profile: str
    tree: Summary
    oracle: Summary | None


def gallery_items(listings: list[Listing]) -> list[GalleryItem]:
    by_ref = {item.ref: item for listing in listings for item in listing.items}
    items = [
        GalleryItem(listing.profile, item, by_ref.get(item.oracle or ""))
        for listing in listings
        for item in listing.items
        if item.kind == "tree"
    ]
    return sorted(items, key=_sort_key)


def unchosen_trees(storage: Storage) -> set[tuple[str, str]]:
    """Return the ref and the id of each tree that a study fitted and did not choose."""
    unchosen: set[tuple[str, str]] = set()
    for profile in study_profiles(storage):
        with suppress(GrayboxError):
            study = read_study(profile)
            for task in study.tasks:
                chosen = (task.best_tree(), task.best_tree(study.max_nodes))
                unchosen |= {(tree.ref, tree.id) for tree in task.trees if tree not in chosen}
    return unchosen


def group_of(tree: Summary) -> str:
    return DIGITS if tree.image_size else ARCADE if tree.planes or tree.objects else CONTROL


def _sort_key(item: GalleryItem) -> tuple[bool, ...]:
    """Sort Atari games first, because a visitor knows them, and image classifiers last.

    Within each group, trees that failed an audit come late. So do trees with dense leaves, which
    are harder to read. Trees on objects are the easiest to read, and lead.
    """
    tree = item.tree
    is_dense = fitter_of(str(tree.type)).has_dense_leaves
    kind = not tree.objects, not tree.planes, group_of(tree) == DIGITS
    return *kind, tree.has_failed_audit, is_dense

"""Putting a finished tree into a profile."""

from graybox.fitters.registry import fitter_of
from graybox.pipeline.default_names import default_name
from graybox.store.entries import Entry, Score
from graybox.store.profiles import Profile
from graybox.store.tree_file import write_tree
from graybox.trees.tree import Tree


def save_tree(profile: Profile, tree: Tree, name: str | None) -> Entry:
    """Store the tree. If `explain` scored it by play, save that score in its notes too."""
    lineage = tree.lineage
    name = name or default_name(tree.env, lineage.type, fitter_of(lineage.type).size_in_name(tree))
    entry = profile.add("tree", name, lambda path: write_tree(path, tree))
    if lineage.search and lineage.search.measure == "return" and tree.mode == "hard":
        verdict = lineage.search.verdict
        deviation = verdict.standard_error * (verdict.episodes - 1) ** 0.5
        entry.record_result(score=Score(verdict.score, deviation, verdict.episodes, 0, tree.mode))
    return entry

"""Putting a finished tree into a profile."""

from graybox.fitters.registry import fitter_of
from graybox.pipeline.default_names import default_name
from graybox.store.entries import Entry, Score
from graybox.store.names import with_suffix
from graybox.store.profiles import Profile
from graybox.store.tree_file import write_tree
from graybox.trees.tree import Tree

_FAITHFUL = "-faithful"


def save_tree(profile: Profile, tree: Tree, name: str | None) -> Entry:
    """Store the tree. If `explain` scored it by play, save that score in its notes too.

    The most faithful tree of its search is stored beside it, with "-faithful" after its name.
    """
    lineage = tree.lineage
    name = name or default_name(tree.env, lineage.type, fitter_of(lineage.type).size_in_name(tree))
    entry = profile.add("tree", name, lambda path: write_tree(path, tree))
    if lineage.search and lineage.search.measure == "return" and tree.mode == "hard":
        verdict = lineage.search.verdict
        deviation = verdict.standard_error * (verdict.episodes - 1) ** 0.5
        entry.record_result(score=Score(verdict.score, deviation, verdict.episodes, 0, tree.mode))
    if tree.faithful:
        save_tree(profile, tree.faithful, faithful_name(entry.name))
    return entry


def faithful_name(name: str) -> str:
    return with_suffix(name, _FAITHFUL)

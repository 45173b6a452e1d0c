"""Putting a finished tree into a profile."""

from graybox.fitters.registry import fitter_of
from graybox.pipeline.default_names import default_name
from graybox.store.cards import kind_of
from graybox.store.entries import Entry, Notes, Score
from graybox.store.names import free_name, with_suffix
from graybox.store.profiles import Profile
from graybox.store.storage import Storage
from graybox.store.tree_file import tree_id, write_tree
from graybox.trees.tree import Tree

_FAITHFUL = "-faithful"


def save_tree(profile: Profile, tree: Tree, name: str | None) -> Entry:
    """Store the tree. If `explain` scored it by play, save that score in its notes too.

    The most faithful tree of its search is stored beside it, with "-faithful" after its name.
    """
    lineage = tree.lineage
    name = name or default_name(tree.env, lineage.type, fitter_of(lineage.type).size_in_name(tree))
    notes = None
    if lineage.search and lineage.search.measure == "return" and tree.mode == "hard":
        verdict = lineage.search.verdict
        deviation = verdict.standard_error * (verdict.episodes - 1) ** 0.5
        score = Score(verdict.score, deviation, verdict.episodes, 0, tree.mode)
        notes = Notes(tree_id(tree), score)
    entry = profile.add("tree", name, lambda path: write_tree(path, tree), notes)
    if tree.faithful:
        save_tree(profile, tree.faithful, faithful_name(entry.name))
    return entry


def faithful_name(name: str) -> str:
    return with_suffix(name, _FAITHFUL)


def leave_name_free(storage: Storage, imported: Entry, tree_name: str | None) -> Entry:
    """Rename what was just imported, if it has taken the name that its tree is to have."""
    if imported.name.casefold() != (tree_name or "").casefold():
        return imported
    name = with_suffix(imported.name, f"-{kind_of(imported.card)}")
    return storage.rename(imported, free_name(name, storage.profile(imported.profile).has))

"""Storing a draft as a new tree."""

from dataclasses import replace
from functools import partial

from msgspec import structs

from graybox.errors import GrayboxError
from graybox.replay.drafts import editable
from graybox.replay.loaded_model import LoadedModel
from graybox.store.entries import Entry, Notes
from graybox.store.names import check_name, with_suffix
from graybox.store.tree_file import tree_id, write_tree

_EDITED = "-edited"


def save_draft(loaded: LoadedModel, name: str) -> Entry:
    """Store the draft with the names that still hold. The parent is left as it is.

    If only its rules are new, it is the same tree, and keeps the score. An audit covers the rules.
    """
    if loaded.draft is None:
        raise GrayboxError("Nothing has been changed. Edit a node or add a rule first.")
    profile = loaded.home_profile
    if name and profile.has(check_name(name, "tree")):
        raise GrayboxError(f"{profile.name}/{name} exists already. Choose another name.")
    name = name or with_suffix(loaded.entry.name.removesuffix(_EDITED), _EDITED)
    tree = editable(loaded.policy)
    if loaded.is_changed:
        # The limits of the parent's search, such as its digits, need not hold after an edit.
        tree = replace(tree, settings={"edited": loaded.entry.name})
    score, marks = loaded.summary.score, structs.replace(loaded.marks, id=tree_id(tree))
    return profile.add(
        "tree",
        name,
        partial(write_tree, tree=tree),
        Notes(marks.id, score) if score else None,
        marks if marks.names or marks.bookmarks else None,
    )

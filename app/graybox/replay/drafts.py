"""A draft is a stored tree with a tab's revisions, of which nothing is stored until it is saved."""

from dataclasses import replace
from functools import lru_cache

from msgspec import structs

from graybox.errors import GrayboxError
from graybox.play.policy import Policy
from graybox.store.entries import Entry
from graybox.store.load_model import load_model
from graybox.store.tree_file import tree_id
from graybox.trees.lineage import Lineage
from graybox.trees.revisions import Revisions
from graybox.trees.tree import Tree


def as_editable(policy: Policy) -> Tree | None:
    return policy if isinstance(policy, Tree) and policy.view.features(policy.env) else None


def editable(policy: Policy) -> Tree:
    if tree := as_editable(policy):
        return tree
    raise GrayboxError(
        "Only a tree on named features or objects can be edited or checked against a rule. "
        "`gray explain` makes one."
    )


def draft_of(entry: Entry, revisions: Revisions) -> Tree:
    """Return the revised tree. If it has changed, it keeps nothing that was measured before."""
    parent = entry.card
    tree = _revised(entry, parent.id, parent.made.created, revisions)
    own_id, lineage = tree_id(tree), tree.lineage
    if own_id != parent.id:
        lineage = Lineage(
            type=lineage.type,
            refined=lineage.refined,
            oracle=lineage.oracle,
            dataset=lineage.dataset,
            requirements=lineage.requirements,
        )
    draft = replace(tree, lineage=structs.replace(lineage, parent=parent.id, search=None))
    object.__setattr__(draft, "id", own_id)
    return draft


@lru_cache(maxsize=64)
def _revised(entry: Entry, parent_id: str, created: object, revisions: Revisions) -> Tree:
    """Each new revision starts from the cached tree before it. A replaced file has another key."""
    if not revisions:
        return editable(load_model(entry))
    return revisions[-1].applied(_revised(entry, parent_id, created, revisions[:-1]))

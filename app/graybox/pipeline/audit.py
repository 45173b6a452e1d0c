"""Audit a tree against the oracle that it came from."""

from graybox.analysis.audit.run_audit import audit_tree
from graybox.errors import GrayboxError
from graybox.play.policy import Policy
from graybox.progress import Progress
from graybox.settings.verbs import AuditSettings
from graybox.store.entries import Entry
from graybox.store.load_model import load_model
from graybox.store.profiles import GALLERY
from graybox.store.storage import Storage
from graybox.trees.audit_result import Audit
from graybox.trees.tree import Tree


def audit_entry(
    storage: Storage, entry: Entry, other: Entry | None, settings: AuditSettings, progress: Progress
) -> Audit:
    """The audit is noted beside a tree of the user's, unless `other` stands in for its oracle."""
    tree = auditable(load_model(entry))
    oracle = load_model(other) if other else own_oracle(storage, tree, entry)
    found = audit(tree, oracle, settings, progress)
    is_own = other is None or other.card.id == tree.lineage.oracle
    if is_own and entry.profile not in (None, GALLERY):
        entry.note(audit=found)
    return found


def audit(tree: Tree, oracle: Policy | None, settings: AuditSettings, progress: Progress) -> Audit:
    if oracle:
        theirs, own = oracle.env, tree.env
        if not (theirs.can_play and theirs.is_same_game(own)):
            raise GrayboxError(
                f"That oracle plays {theirs.id or 'no game'}, and the tree {own.id}. "
                "Name an oracle of the tree's game, or none."
            )
        oracle = oracle.with_env(own)
    return audit_tree(tree, oracle, settings, progress)


def auditable(model: Policy) -> Tree:
    if not isinstance(model, Tree):
        raise GrayboxError("`audit` tests a tree, and this is an oracle. `gray explain` makes one.")
    if reason := model.env.why_no_play:
        raise GrayboxError(f"`audit` tests by play, and this tree {reason}")
    return model


def own_oracle(storage: Storage, tree: Tree, near: Entry | None = None) -> Policy | None:
    stored = storage.with_id(tree.lineage.oracle, near)
    return load_model(stored) if stored else None

"""Audit a tree against the oracle that it came from."""

from graybox import terminal
from graybox.analysis.audit.run_audit import audit_tree
from graybox.errors import GrayboxError
from graybox.pipeline.importing.options import Tell
from graybox.pipeline.keep_result import keep_result
from graybox.pipeline.moment_links import with_links
from graybox.pipeline.own_oracle import can_stand_in, own_oracle
from graybox.play.policy import Policy
from graybox.progress import Progress
from graybox.settings.verbs import AuditSettings
from graybox.store.entries import Entry
from graybox.store.load_model import load_model
from graybox.store.storage import Storage
from graybox.trees.audit_result import Audit
from graybox.trees.tree import Tree


def audit_entry(
    storage: Storage,
    entry: Entry,
    other: Entry | None,
    settings: AuditSettings,
    progress: Progress,
    *,
    tell: Tell = terminal.tell,
) -> Audit:
    """Audit a stored tree against its own oracle, or against `other`.

    The result is saved in the notes of a tree in one of the user's profiles, unless `other` is a
    different model from the tree's own oracle.
    """
    tree = as_auditable_tree(load_model(entry))
    oracle = load_model(other) if other else own_oracle(storage, tree, entry)
    result = audit(tree, oracle, settings, progress)
    is_own_oracle = other is None or other.card.id == tree.lineage.oracle
    if is_own_oracle:
        keep_result(storage, entry, tell, audit=result)
    return with_links(result, tree.in_mode(result.mode), storage.locate(entry))


def audit(tree: Tree, oracle: Policy | None, settings: AuditSettings, progress: Progress) -> Audit:
    if oracle and not can_stand_in(oracle, tree):
        raise GrayboxError(
            f"That oracle plays {oracle.env.id or 'no game'}, and the tree {tree.env.id}. "
            "Name an oracle of the tree's game, or none."
        )
    return audit_tree(tree, oracle and oracle.with_env(tree.env), settings, progress)


def as_auditable_tree(model: Policy) -> Tree:
    """Return the model as a tree. Refuse an oracle, and a tree that cannot play."""
    if not isinstance(model, Tree):
        raise GrayboxError("`audit` tests a tree, and this is an oracle. `gray explain` makes one.")
    if reason := model.env.why_no_play:
        raise GrayboxError(f"`audit` tests by play, and this tree {reason}")
    return model

"""These messages are about editing a tree and checking its rules."""

from msgspec import Struct

from graybox.play.edits import Index
from graybox.trees.audit_result import Estimate
from graybox.trees.proof.check import Proof
from graybox.trees.revisions import Revision, Revisions, RuleText, SplitLeaf


class DraftRequest(Struct, forbid_unknown_fields=True):
    revisions: Revisions = ()


class DraftInfo(Struct):
    """This message says that a model is a stored tree with revisions that are not saved."""

    parent: str
    """The content id of the stored tree."""
    parent_size: str
    revisions: tuple[Revision, ...]
    changed: list[int]
    """The nodes that the stored tree lacks."""


class SplitRequest(Struct, forbid_unknown_fields=True):
    node: Index


class Proposal(Struct):
    split: SplitLeaf
    basis: str
    """The sentences that say what the proposal rests on."""


class TrialRow(Struct):
    """A row holds both means of one measure, and the mean difference between games of one seed."""

    name: str
    original: float
    draft: float
    difference: Estimate
    more_is_better: bool | None


class DraftTrial(Struct):
    """A trial scores a draft against its stored tree, as far as their games are played."""

    games: int
    planned: int
    first_seed: int
    mode: str
    rows: list[TrialRow] = []
    refusal: str = ""


class StoreRequest(Struct, forbid_unknown_fields=True):
    name: str = ""


class SavedTree(Struct):
    ref: str


class RuleRequest(Struct, forbid_unknown_fields=True):
    rule: RuleText


class RuleVerdict(Struct):
    """A verdict has a proof, or else the reason why the rule cannot be checked."""

    rule: str
    proof: Proof | None = None
    where: list[str] = []
    """The counterexample's values of what the rule, the path and the leaf ask about, in words."""
    fault: str = ""


class RuleVerdicts(Struct):
    verdicts: list[RuleVerdict]

"""The result of comparing two models, A and B. Shares and rates are percentages."""

from msgspec import Struct

from graybox.trees.audit_result import Estimate


class ComparedModel(Struct, frozen=True):
    ref: str
    mode: str
    score: Estimate
    returns: list[float]
    """The raw score of each game. Game `i` was reset with `seed + i`."""
    steps: int
    disagreement: Estimate
    """The share of the steps of this model's own games on which the two disagree."""


class ControlGap(Struct, frozen=True):
    """This is how far apart the two set one continuous control, in its own unit."""

    control: str
    mean: float
    largest: float


class Contrast(Struct, frozen=True):
    """A contrast is one way in which the two differ. A control is given by its mean."""

    a: str
    b: str
    share: float
    """The share of the disagreements in which they differ so."""


class DisagreementQuestion(Struct, frozen=True):
    rule: str
    features: list[str]
    """The names of the features that it asks about."""
    left: int
    right: int
    """The nodes for no and for yes. The leaves are counted after the questions."""


class DisagreementLeaf(Struct, frozen=True):
    share: float
    """The share of all steps that end in this leaf."""
    disagreement: float
    """The share of those on which the two disagree."""
    contrasts: list[Contrast]


class HeldOutAccount(Struct, frozen=True):
    """This tests the tree on games that played no part in growing or in pruning it."""

    episodes: int
    explained: float
    """The share of the variance of whether they disagree that the leaves account for."""
    steps: float
    disagreements: float
    """The shares of the steps, and of the disagreements, in leaves that disagree above average."""


class DisagreementTree(Struct, frozen=True):
    text: str
    questions: list[DisagreementQuestion]
    leaves: list[DisagreementLeaf]
    held_out: HeldOutAccount | None
    """It is None if they always or never disagree in those games."""


class ModelComparison(Struct, frozen=True):
    env: str | None
    seed: int
    episodes: int
    a: ComparedModel
    b: ComparedModel
    difference: Estimate
    """The score of A less that of B, with games paired by their seed."""
    disagreement: Estimate
    """The share of the steps of both models' games on which the two disagree."""
    contrasts: list[Contrast]
    tolerance: float
    gaps: list[ControlGap]
    tree: DisagreementTree | None
    why_no_tree: str | None
    notes: list[str]
    """What was assumed in order to let both play one game."""

"""The record of where a tree came from, and of what was found when it was chosen."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

PLAIN, FAITHFUL = "plain", "faithful"
"""These name the best plain-threshold tree and the most faithful tree of a search."""
WRITTEN = "text"
"""This is the type of a tree that was read from a text of rules."""


class CurvePoint(Struct, frozen=True):
    """A curve point is the best tree of one size, scored on the games that chose among trees."""

    leaves: int
    type: str
    refined: bool
    score: float
    kept: float | None
    """The percentage of the oracle's gain over random play that the tree keeps, if it has any."""
    numbers: int | None = None
    sees: str | None = None
    """The form of the tree's view: features, objects or planes. Older files lack both fields."""
    agreement: float | None = None
    """The percentage of the oracle's moves that the tree makes in the oracle's own play."""
    id: str | None = None
    names: tuple[str, ...] = ()
    """What may follow `NAME@` to open it: its count of numbers, `plain` or `faithful`.

    Weight maps are not kept, and so have none.
    """
    fresh_score: float | None = None
    """The score on the verdict's games, for the chosen, the plain and the most faithful tree."""


class Verdict(Struct, frozen=True):
    """A verdict scores the chosen tree's hard path on games that did not fit or choose it."""

    episodes: int
    score: float
    standard_error: float
    oracle_score: float
    random_score: float
    kept: float | None
    fidelity: float
    """The percentage of moves in the tree's own play that the oracle would make too.

    With continuous actions, it is the percentage of their variance that the tree accounts for.
    """


class SeedResult(Struct, frozen=True):
    seed: int
    leaves: int
    score: float
    fidelity: float
    same_rules: bool
    """Whether the search with this seed found the saved tree's rules again."""


class FaithfulTree(Struct, frozen=True):
    """This describes the short tree that agrees best with the oracle, however it plays."""

    id: str
    leaves: int
    numbers: int
    verdict: Verdict
    agreement: float
    """The percentage of the oracle's moves that it makes, in the oracle's own held-out play."""
    commonest_agreement: float
    """The same for always making the oracle's commonest move."""


class ActionAgreement(Struct, frozen=True):
    action: str
    """The name of an action, or of a continuous control."""
    steps: int
    agreement: float


class HeldOut(Struct, frozen=True):
    """This describes the part of a dataset on which a tree's final agreement was measured."""

    episodes: int
    """The number of whole episodes, or 0 if the dataset's last steps were held out instead."""
    steps: int
    by_action: tuple[ActionAgreement, ...]


class BlindSpot(Struct, frozen=True):
    """A blind spot is something that the oracle needs, and that the tree's view lacks."""

    lacks: tuple[str, ...]
    oracle_score: float
    """The oracle's score in the verdict's games when it must play without those things."""


class Search(Struct, frozen=True):
    """A search holds what `explain` found."""

    keep: float
    reached: bool
    curve: tuple[CurvePoint, ...]
    verdict: Verdict
    measure: Literal["return", "agreement"] = "return"
    """A dataset cannot play, so its scores are percentages of agreement on held-out steps."""
    seeds: tuple[SeedResult, ...] = ()
    score_interval: tuple[float, float] | None = None
    """This field and the next are 95 % intervals of the mean over seeds."""
    fidelity_interval: tuple[float, float] | None = None
    faithful: FaithfulTree | None = None
    why_no_objects: str | None = None
    """The reason why only weight maps were tried, on a game whose objects could not be found."""
    why_no_share: str | UnsetType = UNSET
    """The likely cause, if the oracle is no better than random play."""
    held_out: HeldOut | UnsetType = UNSET
    blind_spots: tuple[BlindSpot, ...] | UnsetType = UNSET

    def point(self, name: str) -> CurvePoint | None:
        return next((point for point in self.curve if name in point.names), None)


class Lineage(Struct, frozen=True):
    type: str = "tree"
    """The name of the fitter that made the tree."""
    refined: bool = False
    """Whether the tree was tuned for its own return.

    It may then play better, and be a worse account of its oracle.
    """
    oracle: str | None = None
    dataset: str | None = None
    round_scores: tuple[float, ...] = ()
    """The score of each DAgger round. These chose the tree, so they are no fair measure of it."""
    search: Search | None = None
    validation_accuracy: float | None = None
    """The accuracy on held-out training images, from 0 to 1. Settings should be chosen by it."""
    parent: str | UnsetType = UNSET
    """The content id of the tree from which this one was made by an edit."""
    requirements: tuple[str, ...] | UnsetType = UNSET
    """The rules that the tree is meant to keep. An edit can break one, so they are no proof."""

    @property
    def rules(self) -> tuple[str, ...]:
        return self.requirements or ()

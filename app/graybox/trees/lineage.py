"""Where a tree came from, and what was found when it was chosen."""

from typing import Literal

from msgspec import Struct


class CurvePoint(Struct, frozen=True):
    """The best tree of one size, on the games that chose among them."""

    leaves: int
    type: str
    refined: bool
    score: float
    kept: float
    """The percentage of the oracle's gain over random play."""


class Verdict(Struct, frozen=True):
    """The chosen tree's hard path, on games that played no part in fitting or choosing it."""

    episodes: int
    score: float
    standard_error: float
    oracle_score: float
    random_score: float
    kept: float
    fidelity: float
    """On the tree's own play: the percentage of moves that the oracle would make too, or of the
    variance of its continuous actions that the tree accounts for."""


class SeedResult(Struct, frozen=True):
    seed: int
    leaves: int
    score: float
    fidelity: float
    same_rules: bool
    """Whether it found the saved tree's rules again."""


class Search(Struct, frozen=True):
    """What `explain` found."""

    keep: float
    reached: bool
    curve: tuple[CurvePoint, ...]
    verdict: Verdict
    measure: Literal["return", "agreement"] = "return"
    """A dataset cannot play, so its scores are percentages of agreement on held-out steps."""
    seeds: tuple[SeedResult, ...] = ()
    score_interval: tuple[float, float] | None = None
    """95 % intervals of the mean over seeds."""
    fidelity_interval: tuple[float, float] | None = None


class Lineage(Struct, frozen=True):
    type: str = "tree"
    """The name of the fitter that made it."""
    refined: bool = False
    """Tuned for its own return. It may play better, and be a worse account of its oracle."""
    oracle: str | None = None
    dataset: str | None = None
    round_scores: tuple[float, ...] = ()
    """Of each DAgger round. They chose this tree, so they are no measure of it."""
    search: Search | None = None
    validation_accuracy: float | None = None
    """On held-out training images, from 0 to 1: what to choose settings by."""

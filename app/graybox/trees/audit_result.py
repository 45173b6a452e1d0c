"""The results of an audit of a tree's hard path."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import force_setattr

from graybox.trees.failure_report import FailureReport

CheckName = Literal["rules", "cost", "success", "masked", "blind", "scrambled", "deletion", "info"]
"""The badge names the first of these that fails."""

BEATS_BLIND_PLAY = "Beats blind play"
_EARLIER_BADGE = "Passed its audit"


class Estimate(Struct, frozen=True):
    """An estimate is a mean over games, with Student's 95 % interval."""

    mean: float
    low: float
    high: float


class AuditScores(Struct, frozen=True):
    """These scores come from the same starts. `oracle` and `kept` are None without an oracle."""

    tree: Estimate
    oracle: Estimate | None
    random: Estimate
    kept: Estimate | None
    """The percentage of the oracle's gain over random play that the tree keeps.

    It is also None if the oracle has no gain.
    """


class BlindPlay(Struct, frozen=True):
    """These are the scores of play that looks at nothing."""

    best: Estimate
    constant: Estimate
    action: str
    """The action that scores best when it is held."""
    replay: Estimate
    """The score of replaying the tree's own moves from another game."""
    lead: float
    """The tree's lead over the best blind play, in standard errors, up to 1,000."""


class MaskedInput(Struct, frozen=True):
    """This is the tree's score while a part of its input stays at its usual value, or is absent."""

    hidden: str
    is_seen: bool
    """Whether the tree has any weight on that part. If it has none, the score is its own."""
    score: Estimate
    loss: Estimate
    """The points that the tree loses while the part is hidden."""


class Fidelity(Struct, frozen=True):
    """Fidelity is the tree's agreement with its oracle on the tree's own play, in percent."""

    overall: Estimate
    critical: Estimate | None
    """The agreement on the quarter of the states where the oracle's scores differ most.

    It is None if the oracle has no scores.
    """


class Deletion(Struct, frozen=True):
    """The deletion test finds the percentage of answers that flip when inputs are hidden."""

    strongest: Estimate
    others: Estimate
    excess: Estimate


class NodeFindings(Struct, frozen=True):
    node: int
    reached: Estimate
    """The percentage of moves that pass through the node."""
    usual: Literal["left", "right"] | None
    """The node's usual answer. It is None for a leaf, and for a question that is never asked."""
    worth: Estimate | None
    """The points that are lost when the node always gives its usual answer."""
    deletion: Deletion | None


class Check(Struct, frozen=True):
    name: CheckName
    passed: bool
    sentence: str
    warning: str = ""
    """The badge if this check fails, where that holds figures of its own."""


class RequiredRule(Struct, frozen=True):
    """A rule that stays with the tree is proved again, for one decision of its hard path."""

    rule: str
    holds: bool
    counterexample: dict[str, float | str] | None


class Audit(FailureReport, frozen=True):
    """An audit holds the results of all tests. Game `i` was reset with `seed + i`."""

    episodes: int
    part_episodes: int
    """The first this many of those games were played for each node, named feature or kind."""
    seed: int
    mode: str
    score: AuditScores
    blind: BlindPlay
    masked: tuple[MaskedInput, ...]
    """The results of hiding the score bar, if known, or each feature or kind of object in use."""
    scrambled: AuditScores | None
    """The scores after 100 random moves. Only Atari games, which all begin alike, have them."""
    fidelity: Fidelity | None
    deletion: Deletion | None
    nodes: tuple[NodeFindings, ...]
    checks: tuple[Check, ...] = ()
    badge: str = ""
    summary: tuple[str, ...] = ()
    requirements: tuple[RequiredRule, ...] = ()

    def __post_init__(self) -> None:
        # Earlier releases stored a badge that claimed more than they tested.
        if self.badge == _EARLIER_BADGE:
            force_setattr(self, "badge", BEATS_BLIND_PLAY)

    def spell(self, points: float) -> str:
        """Spell a score or a loss with the decimal places that this game's scores need."""
        return spell_score(points, score_places(self.score.tree.mean, self.score.random.mean))


def score_places(*scores: float) -> int:
    """Return the decimal places for scores like these. A game that pays 1 or 0 needs three."""
    return 3 if max(map(abs, scores)) <= 1 else 1


def spell_score(score: float, places: int = 1) -> str:
    return f"{score:z,.{0 if abs(score) >= 1000 else places}f}"

"""What an audit found out about a tree's hard path."""

from typing import Literal

from msgspec import Struct

CheckName = Literal["blind", "masked", "scrambled", "deletion"]


class Estimate(Struct, frozen=True):
    """A mean over games, with Student's 95 % interval."""

    mean: float
    low: float
    high: float


class AuditScores(Struct, frozen=True):
    """On the same starts. Without the oracle, it and `kept` are None."""

    tree: Estimate
    oracle: Estimate | None
    random: Estimate
    kept: Estimate | None
    """The percentage of the oracle's gain over random play."""


class BlindPlay(Struct, frozen=True):
    """Play that looks at nothing."""

    best: Estimate
    constant: Estimate
    action: str
    """The one that scores best when it is held."""
    replay: Estimate
    """The tree's own moves from another game."""
    lead: float
    """Of the tree over the best, in standard errors, up to 1,000."""


class MaskedInput(Struct, frozen=True):
    """The score while a part of the input stays at its usual value."""

    hidden: str
    is_seen: bool
    """Else the tree has no weight there, and the score is its own."""
    score: Estimate
    loss: Estimate
    """In points."""


class Fidelity(Struct, frozen=True):
    """In percent, on the tree's own play."""

    overall: Estimate
    critical: Estimate | None
    """On the quarter of the states where the oracle's scores differ most, if it has scores."""


class Deletion(Struct, frozen=True):
    """The percentage of answers that flip when inputs are hidden."""

    strongest: Estimate
    others: Estimate
    excess: Estimate


class NodeFindings(Struct, frozen=True):
    node: int
    reached: Estimate
    """The percentage of moves that pass through it."""
    usual: Literal["left", "right"] | None
    """A leaf has no answer, and nor has a question that is never asked."""
    worth: Estimate | None
    """The points that are lost when it always gives its usual answer."""
    deletion: Deletion | None


class Check(Struct, frozen=True):
    name: CheckName
    passed: bool
    sentence: str


class Audit(Struct, frozen=True):
    """Game `i` was reset with `seed + i`."""

    episodes: int
    part_episodes: int
    """The first of those games, for each node and each named feature."""
    seed: int
    mode: str
    score: AuditScores
    blind: BlindPlay
    masked: tuple[MaskedInput, ...]
    """The score bar, if one is known, or each named feature that the tree uses."""
    scrambled: AuditScores | None
    """After 100 random moves. Only Atari games begin alike, and need it."""
    fidelity: Fidelity | None
    deletion: Deletion | None
    nodes: tuple[NodeFindings, ...]
    checks: tuple[Check, ...] = ()
    badge: str = ""
    summary: tuple[str, ...] = ()


def spell_score(score: float) -> str:
    return f"{score:,.0f}" if abs(score) >= 1000 else f"{score:,.1f}"

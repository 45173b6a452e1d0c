"""A requirement is a rule that a person states, such as "never Charge when soc > 90"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError, LimitError
from graybox.spaces.arrays import Array, Floats, Legal
from graybox.spaces.features import Feature
from graybox.trees.linear_conditions import ALWAYS, Condition
from graybox.trees.proof.choice_claims import ChoiceClaim
from graybox.trees.proof.claims import Claim
from graybox.trees.proof.control_claims import ControlClaim
from graybox.trees.reading.conditions import ConditionReader
from graybox.trees.reading.scanner import Scanner
from graybox.views.view import View

MAX_RULES, LONGEST_RULE = 32, 2_000
_SHOWN = 80
_CONDITIONS = ("when", "if", "unless")


@dataclass(frozen=True, eq=False)
class Requirement:
    text: str
    claim: Claim
    when: Condition

    @property
    def features(self) -> frozenset[int]:
        """The features that it asks about."""
        return self.when.places | self.claim.features

    def broken_by(self, states: Floats, actions: Array, legal: Legal) -> Array:
        """Tell which of these decisions break it, as (batch,)."""
        return np.asarray(self.when.where(states) & self.claim.broken_by(states, actions, legal))


def read_requirements(env: EnvSpec, view: View, texts: Sequence[str]) -> list[Requirement]:
    """Read rules about a tree with this view. A rule that is given twice counts once."""
    if not (features := view.features(env)):
        raise GrayboxError(
            "A rule speaks of named features, and this tree sees pixels. "
            "For an Atari game, make a tree with `--view objects`."
        )
    if len(texts) > MAX_RULES or max(map(len, texts), default=0) > LONGEST_RULE:
        raise LimitError(
            f"A tree has at most {MAX_RULES} rules of {LONGEST_RULE:,} characters. Give fewer."
        )
    moves = [Feature.parse(label.name).name for label in env.action_space.labels()]
    reader = ConditionReader(features, moves=[move for move in moves if move[:1].isalpha()])
    requirements = []
    claim_type = ChoiceClaim if env.action_space.groups else ControlClaim
    for text in dict.fromkeys(" ".join(text.split()) for text in texts):
        shown = text if len(text) <= _SHOWN else f"{text[:_SHOWN]}..."
        scanner = Scanner(text.removesuffix("."), f"The rule {shown!r}")
        claim = claim_type(env.action_space, features, env.masked)
        requirements.append(Requirement(text, claim, _read(scanner, claim, reader)))
    return requirements


def _read(scanner: Scanner, claim: Claim, reader: ConditionReader) -> Condition:
    """Read a rule's claim, and return its condition, which may come before it or after."""
    if word := scanner.take(*_CONDITIONS):
        condition = reader.condition(scanner)
        scanner.expect("then", ",", ":")
        scanner.take("then")
        claim.read(scanner, scanner.take("never", "always") or "always")
    else:
        claim.read(scanner, scanner.take("never", "always"))
        if not scanner.rest:
            return ALWAYS
        word = scanner.take(*_CONDITIONS) or scanner.fail_for_want_of(*_CONDITIONS, "and", "or")
        condition = reader.condition(scanner)
    if scanner.rest:
        scanner.fail_for_want_of("and", "or", remedy="Give each rule by itself.")
    return condition.negated() if word == "unless" else condition

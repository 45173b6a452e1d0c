"""Turning an audit's figures into its checks, its badge and its summary."""

from collections.abc import Iterator, Sequence
from typing import get_args

from msgspec.structs import replace

from graybox.analysis.audit.input_masking import Masking
from graybox.analysis.relative_score import NO_GAIN
from graybox.trees.audit_result import BEATS_BLIND_PLAY, Audit, Check, CheckName
from graybox.trees.tree import Tree

LEAD_OVER_BLIND = 3
"""The lead over blind play that a tree needs to pass, in standard errors."""
SCRAMBLED_DROP = 15
"""The percentage points of the oracle's gain that a tree may lose on scrambled starts."""
_FAITHFUL, _LOOSE = 85, 60

_WARNINGS: dict[CheckName, str] = {
    "rules": "Breaks its rule",
    "masked": "Reads the score",
    "blind": "No better than blind",
    "scrambled": "Needs its usual start",
    "deletion": "Evidence unproven",
}
_CLAIMS: dict[CheckName, str] = {
    "rules": "Rules proved",
    "cost": "No cost seen",
    "blind": BEATS_BLIND_PLAY,
}
_Finding = Check | str


def with_verdict(audit: Audit, tree: Tree, masking: Masking, faults: Sequence[_Finding]) -> Audit:
    """Return the audit with its checks, its badge and its summary filled in.

    `faults` are the findings on its rules and on `info`.
    """
    findings = [
        *_score(audit),
        *faults,
        *_blind(audit, tree),
        *masking.findings(audit),
        *_scrambled(audit),
        *_deletion(audit, masking.other_inputs),
        *_questions(audit, tree),
        *_fidelity(audit, tree),
    ]
    checks = tuple(finding for finding in findings if isinstance(finding, Check))
    summary = tuple(found.sentence if isinstance(found, Check) else found for found in findings)
    return replace(audit, checks=checks, badge=_badge(checks), summary=summary)


def _badge(checks: Sequence[Check]) -> str:
    """Name the gravest check that failed or, if none did, at most two things that were shown."""
    if failed := [check for check in checks if not check.passed]:
        gravest = min(failed, key=lambda check: get_args(CheckName).index(check.name))
        return gravest.warning or _WARNINGS[gravest.name]
    tested = {check.name for check in checks}
    claims = [claim for name, claim in _CLAIMS.items() if name in tested]
    return ", ".join(claims[:2]).capitalize()


def _score(audit: Audit) -> Iterator[_Finding]:
    score = audit.score
    own = f"It scores {audit.spell(score.tree.mean)}"
    if score.oracle and score.kept:
        oracle = f"its oracle's {audit.spell(score.oracle.mean)}"
        share = f"keeps {score.kept.mean:.0f} % of the oracle's gain over random play"
        yield f"{own} against {oracle}, and so {share}."
    elif score.oracle:
        oracle, chance = audit.spell(score.oracle.mean), audit.spell(score.random.mean)
        yield f"{own}, its oracle {oracle} and random play {chance}. {NO_GAIN}"
    else:
        yield f"{own}, and random play {audit.spell(score.random.mean)}."


def _blind(audit: Audit, tree: Tree) -> Iterator[_Finding]:
    blind = audit.blind
    how = "replaying its moves from another game"
    if blind.best == blind.constant:
        how = f"always choosing {blind.action}"
    how += ", or a random legal move where that is forbidden," * tree.env.masked
    baseline = f"{how} scores {audit.spell(blind.best.mean)}"
    if blind.lead >= LEAD_OVER_BLIND:
        yield Check("blind", True, f"It plays by what it sees: {baseline}.")
    else:
        yield Check(
            "blind",
            False,
            f"It may be following a routine: {baseline}, "
            "which these games cannot tell from its own.",
        )


def _scrambled(audit: Audit) -> Iterator[_Finding]:
    usual, scrambled = audit.score, audit.scrambled
    if not scrambled:
        return
    if usual.kept and scrambled.kept:
        holds = scrambled.kept.mean >= min(usual.kept.mean, 100) - SCRAMBLED_DROP
        result = f"it keeps {scrambled.kept.mean:.0f} % of the oracle's gain"
        conclusion = "It copes with strange starts" if holds else "It leans on the usual start"
        yield Check("scrambled", holds, f"{conclusion}: after 100 random moves {result}.")
    else:
        yield f"After 100 random moves it scores {audit.spell(scrambled.tree.mean)}."


def _deletion(audit: Audit, others: str) -> Iterator[_Finding]:
    if not (found := audit.deletion):
        return
    holds = found.excess.low > 0
    conclusion = "The evidence shown decides" if holds else "The evidence shown may not decide"
    yield Check(
        "deletion",
        holds,
        f"{conclusion}: hiding the strongest flips {found.strongest.mean:.0f} % of its answers, "
        f"and hiding {others} {found.others.mean:.0f} %.",
    )


def _questions(audit: Audit, tree: Tree) -> Iterator[_Finding]:
    inner = tree.shape.inner
    worths = [
        (node.worth.mean, node.node) for node in audit.nodes if node.worth and node.worth.low > 0
    ]
    if worths and inner == 1:
        yield f"Its one question is worth {audit.spell(worths[0][0])} points."
    elif worths:
        worth, node = max(worths)
        yield (
            f"Question {node + 1} is worth the most, {audit.spell(worth)} points. "
            f"The score clearly needs {len(worths)} of its {inner} questions."
        )
    elif inner:
        yield "No question is worth anything that these games can measure."
    if unreached := sum(node.reached.mean == 0 for node in audit.nodes[inner:]):
        yield f"It never reached {unreached} of its {tree.leaves} leaves."


def _fidelity(audit: Audit, tree: Tree) -> Iterator[_Finding]:
    if not (found := audit.fidelity):
        yield "Its oracle is not at hand, so nothing shows that the tree speaks for it."
        return
    share = tree.env.action_space.fidelity_phrase.format(percent=f"{found.overall.mean:.0f}")
    if found.critical:
        share += f", and {found.critical.mean:.0f} % where the move matters most"
    if found.overall.mean >= _FAITHFUL:
        conclusion = "It speaks for its oracle"
    elif (found.critical or found.overall).mean >= _LOOSE:
        conclusion = "It is a rough account of its oracle"
    else:
        conclusion = "It plays its own way, and says little about its oracle"
    yield f"{conclusion}: it {share}."

"""The result of `gray audit`, as text for the terminal."""

from collections.abc import Iterator

from graybox.cli.failure_report import failure_parts
from graybox.prose import aligned
from graybox.trees.audit_result import Audit, AuditScores, Deletion, Estimate


def describe_audit(ref: str, audit: Audit) -> str:
    last = audit.seed + audit.episodes - 1
    heading = f"{ref}, mode {audit.mode}, seeds {audit.seed} to {last}, with 95 % intervals"
    method = f"A question's worth is the score lost without it, over {audit.part_episodes:,} games."
    parts = [
        [heading],
        aligned(list(_summary_rows(audit))),
        [*aligned(list(_node_rows(audit))), method],
        *failure_parts(audit, "tree", audit.spell),
    ]
    return "\n\n".join("\n".join(lines) for lines in [*parts, [f"{audit.badge}.", *audit.summary]])


def _summary_rows(audit: Audit) -> Iterator[list[str]]:
    yield from _score_rows(audit, "score", audit.score)
    yield ["blind", f"always {audit.blind.action}", _points(audit, audit.blind.constant)]
    yield ["", "its moves, replayed", _points(audit, audit.blind.replay)]
    for number, part in enumerate(audit.masked):
        name = part.hidden.partition(" (all outside rows")[0]
        yield ["" if number else "masked", name, _points(audit, part.score)]
    if audit.scrambled:
        yield from _score_rows(audit, "scrambled", audit.scrambled)
    if fidelity := audit.fidelity:
        yield ["fidelity", "overall", _percent(fidelity.overall)]
        if fidelity.critical:
            yield ["", "where it matters", _percent(fidelity.critical)]
    if deletion := audit.deletion:
        yield ["deletion", "flips, strongest hidden", _percent(deletion.strongest)]
        yield ["", "flips, others hidden", _percent(deletion.others)]


def _score_rows(audit: Audit, title: str, scores: AuditScores) -> Iterator[list[str]]:
    yield [title, "tree", _points(audit, scores.tree)]
    if scores.oracle:
        yield ["", "oracle", _points(audit, scores.oracle)]
    yield ["", "random play", _points(audit, scores.random)]
    if scores.kept:
        yield ["", "kept", _percent(scores.kept)]


def _node_rows(audit: Audit) -> Iterator[list[str]]:
    yield ["Node", "Reached", "Usually", "Worth", "Flips: strongest, others"]
    inner = len(audit.nodes) // 2
    for result in audit.nodes:
        node = result.node
        yield [
            f"Question {node + 1}" if node < inner else f"Leaf {node - inner + 1}",
            _percent(result.reached),
            result.usual or "",
            _points(audit, result.worth) if result.worth else "",
            _flips(result.deletion) if result.deletion else "",
        ]


def _flips(deletion: Deletion) -> str:
    return f"{deletion.strongest.mean:.0f} %, {deletion.others.mean:.0f} %"


def _points(audit: Audit, estimate: Estimate) -> str:
    mean, low, high = map(audit.spell, (estimate.mean, estimate.low, estimate.high))
    return f"{mean} ({low} to {high})"


def _percent(estimate: Estimate) -> str:
    return f"{estimate.mean:.1f} % ({estimate.low:.1f} to {estimate.high:.1f})"

"""What `gray audit` found, for a person to read."""

from collections.abc import Iterator

from graybox.trees.audit_result import Audit, AuditScores, Deletion, Estimate, spell_score


def describe_audit(ref: str, audit: Audit) -> str:
    last = audit.seed + audit.episodes - 1
    heading = f"{ref}, mode {audit.mode}, seeds {audit.seed} to {last}, with 95 % intervals"
    method = f"A question's worth is the score lost without it, over {audit.part_episodes} games."
    parts = [[heading], _columns(list(_figures(audit))), [*_columns(list(_nodes(audit))), method]]
    return "\n\n".join("\n".join(lines) for lines in [*parts, [f"{audit.badge}.", *audit.summary]])


def _figures(audit: Audit) -> Iterator[list[str]]:
    yield from _scores("score", audit.score)
    yield ["blind", f"always {audit.blind.action}", _points(audit.blind.constant)]
    yield ["", "its moves, replayed", _points(audit.blind.replay)]
    for number, part in enumerate(audit.masked):
        yield ["" if number else "masked", part.hidden.partition(" (all")[0], _points(part.score)]
    if audit.scrambled:
        yield from _scores("scrambled", audit.scrambled)
    if fidelity := audit.fidelity:
        yield ["fidelity", "overall", _percent(fidelity.overall)]
        if fidelity.critical:
            yield ["", "where it matters", _percent(fidelity.critical)]
    if deletion := audit.deletion:
        yield ["deletion", "flips, strongest hidden", _percent(deletion.strongest)]
        yield ["", "flips, others hidden", _percent(deletion.others)]


def _scores(title: str, scores: AuditScores) -> Iterator[list[str]]:
    yield [title, "tree", _points(scores.tree)]
    if scores.oracle:
        yield ["", "oracle", _points(scores.oracle)]
    yield ["", "random play", _points(scores.random)]
    if scores.kept:
        yield ["", "kept", _percent(scores.kept)]


def _nodes(audit: Audit) -> Iterator[list[str]]:
    yield ["Node", "Reached", "Usually", "Worth", "Flips: strongest, others"]
    inner = len(audit.nodes) // 2
    for found in audit.nodes:
        node = found.node
        yield [
            f"Question {node + 1}" if node < inner else f"Leaf {node - inner + 1}",
            _percent(found.reached),
            found.usual or "",
            _points(found.worth) if found.worth else "",
            _flips(found.deletion) if found.deletion else "",
        ]


def _flips(deletion: Deletion) -> str:
    return f"{deletion.strongest.mean:.0f} %, {deletion.others.mean:.0f} %"


def _points(found: Estimate) -> str:
    return f"{spell_score(found.mean)} ({spell_score(found.low)} to {spell_score(found.high)})"


def _percent(found: Estimate) -> str:
    return f"{found.mean:.1f} % ({found.low:.1f} to {found.high:.1f})"


def _columns(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]

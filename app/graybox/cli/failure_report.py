"""Where a model fails, as text for the terminal. `evaluate` and `audit` both print it."""

from collections.abc import Callable, Iterable, Iterator

from graybox.prose import aligned, counted, for_terminal, listed, some
from graybox.trees.failure_report import FailureReport, GameMoment, InfoKey

_SHOWN_KEYS, _SHOWN_EXAMPLES, _SHOWN_LEAVES = 12, 3, 4


def failure_parts(
    report: FailureReport, player: str, spell: Callable[[float], str]
) -> list[list[str]]:
    """Return the paragraphs that have something to say, each as its lines."""
    info = report.info or {}
    examples = [key.example for key in info.values() if key.example][:_SHOWN_EXAMPLES]
    parts = [
        list(_info_lines(report, player)),
        list(_moment_lines("Worst games", report.worst_games, spell)),
        list(_moment_lines("Games in which a rare key occurs most", examples, spell)),
        list(_leaf_lines(report)),
    ]
    return [[for_terminal(line) for line in lines] for lines in parts if lines]


def _info_lines(report: FailureReport, player: str) -> Iterator[str]:
    if info := report.info:
        shown = dict(list(info.items())[:_SHOWN_KEYS])
        has_oracle = any(key.oracle for key in shown.values())
        heading = ["Info", "Summed up as", player.capitalize(), "Oracle" * has_oracle]
        yield from aligned([heading, *_info_rows(shown)])
        if more := len(info) - len(shown):
            yield f"--json gives {counted(more, 'more key', 'more keys')}."
    if report.info_left_out:
        yield f"Left out of info: {some(report.info_left_out, 6)}"


def _info_rows(info: dict[str, InfoKey]) -> Iterator[list[str]]:
    for name, key in info.items():
        for number, row in enumerate(key.rows):
            yield ["" if number else for_terminal(name), row.how, row.model, row.oracle or ""]


def _moment_lines(
    title: str, moments: Iterable[GameMoment], spell: Callable[[float], str]
) -> Iterator[str]:
    for number, moment in enumerate(moments):
        if not number:
            yield title
        yield f"  Seed {moment.seed}, score {spell(moment.score)}: {moment.why}"
        if moment.link:
            yield f"    {moment.link}"


def _leaf_lines(report: FailureReport) -> Iterator[str]:
    if leaves := report.costly_leaves:
        counts = [f"{leaf.moves:,} at {leaf.name}" for leaf in leaves[:_SHOWN_LEAVES]]
        if rest := leaves[_SHOWN_LEAVES:]:
            counts.append(f"{sum(leaf.moves for leaf in rest):,} elsewhere")
        yield f"Moves that were answered with a cost: {listed(counts)}."
    yield from (leaf.sentence for leaf in report.worst_leaves)

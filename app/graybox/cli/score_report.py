"""The result of `gray evaluate`, as text for the terminal."""

from functools import partial

from graybox.analysis.classification import Classification
from graybox.analysis.scoring import Evaluation, standard_error
from graybox.cli.failure_report import failure_parts
from graybox.trees.audit_result import score_places, spell_score


def describe_games(ref: str, result: Evaluation) -> str:
    games = result.episodes
    places = score_places(result.mean, result.std)
    error = f", standard error {standard_error(result):.{places}f}" if games > 1 else ""
    scores = (
        f"{ref} on {result.env}, mode {result.mode}, "
        f"seeds {result.seed} to {result.seed + games - 1}\n"
        f"mean {result.mean:.{places}f}{error}, std {result.std:.{places}f}, "
        f"from {min(result.returns):g} to {max(result.returns):g}"
    )
    if result.oracle_mean is not None:
        scores += f"\nits oracle scores {result.oracle_mean:.{places}f} on the same seeds"
    player = "result" if result.oracle_mean is None else "tree"
    parts = failure_parts(result, player, partial(spell_score, places=places))
    return "\n\n".join([scores, *map("\n".join, parts)])


def describe_classes(ref: str, result: Classification) -> str:
    names = [score.name for score in result.classes]
    label_width = max(map(len, ["Label", *names]))
    cell_width = 1 + max(map(len, [str(max(map(max, result.confusion))), *names]))
    headings = "".join(f"{name:>{cell_width}}" for name in names)
    lines = [
        f"{ref} on {result.images:,} test images, mode {result.mode}",
        f"accuracy {100 * result.accuracy:.2f} %, precision {100 * result.precision:.2f} %, "
        f"recall {100 * result.recall:.2f} %, F1 {100 * result.f1:.2f} %",
        "",
        f"{'':<{label_width}} Read as",
        f"{'Label':<{label_width}}{headings}  Precision  Recall     F1",
    ]
    for score, row in zip(result.classes, result.confusion, strict=True):
        counts = "".join(f"{count:>{cell_width}}" for count in row)
        shares = f"{100 * score.precision:>11.1f}{100 * score.recall:>8.1f}{100 * score.f1:>7.1f}"
        lines.append(f"{score.name:<{label_width}}{counts}{shares}")
    return "\n".join(lines)

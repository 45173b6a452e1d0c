"""A tree's rules and the result of `gray explain`, as text for the terminal."""

from collections.abc import Iterator

from graybox.exports.text_json_dot import as_text
from graybox.play.policy import Policy
from graybox.trees.lineage import Search
from graybox.trees.tree import Tree
from graybox.trees.wording import wording_of

_BAR_WIDTH = 24


def describe_tree(tree: Policy) -> str:
    assert isinstance(tree, Tree)
    search, rules = tree.lineage.search, as_text(tree)
    if not wording_of(tree).reads_as_text:
        rules = "Its questions are maps: see `gray web`.\n" if search else ""
    if not search:
        return f"\n{rules}" if rules else ""
    return "\n".join(["", *_curve(search, tree.leaves), "", rules, *_verdict(tree, search), ""])


def _curve(search: Search, saved_leaves: int) -> Iterator[str]:
    title = "Score" if search.measure == "return" else "Agrees"
    yield f"Leaves  {'Type':<16}{title:>10}{'Kept':>9}"
    for point in search.curve:
        bar = "#" * round(_BAR_WIDTH * min(max(point.kept, 0), 100) / 100)
        kind = point.type + ", refined" * point.refined
        mark = "  <- saved" * (point.leaves == saved_leaves)
        row = (
            f"{point.leaves:>6}  {kind:<16}{point.score:>10.1f}{point.kept:>7.0f} %  "
            f"{bar:<{_BAR_WIDTH}}"
        )
        yield (row + mark).rstrip()


def _verdict(tree: Tree, search: Search) -> Iterator[str]:
    verdict = search.verdict
    unit = tree.env.action_space.agreement_unit
    if search.measure == "agreement":
        yield (
            f"On the last fifth of the steps, held out, it matches {verdict.fidelity:.1f} % {unit}."
        )
    else:
        yield (
            f"Score {verdict.score:.1f} (standard error {verdict.standard_error:.1f}) over "
            f"{verdict.episodes} fresh games, hard path. The oracle scores "
            f"{verdict.oracle_score:.1f} and random play {verdict.random_score:.1f}: "
            f"{verdict.kept:.1f} % kept."
        )
        yield f"Fidelity {verdict.fidelity:.1f} %: on its own play it matches that share {unit}."
    if tree.lineage.refined:
        yield "It was refined for its own score, so it speaks less for the oracle than a copy."
    if not search.reached:
        yield (
            f"No tree within the limit reached {search.keep:g} % in the search, so this is the "
            "best one. Try a higher --max-leaves or --effort."
        )
    if search.score_interval and search.fidelity_interval:
        same, count = sum(seed.same_rules for seed in search.seeds), len(search.seeds)
        yield (
            f"Over {count} seeds, with 95 % intervals: score {_span(search.score_interval)}, "
            f"fidelity {_span(search.fidelity_interval)} %, "
            f"leaves {', '.join(str(seed.leaves) for seed in search.seeds)}."
        )
        yield (
            f"All {count} seeds found the same rules."
            if same == count
            else f"The seeds did not all find the same rules: {same} of {count} found these."
        )


def _span(interval: tuple[float, float]) -> str:
    return f"{interval[0]:.1f} to {interval[1]:.1f}"

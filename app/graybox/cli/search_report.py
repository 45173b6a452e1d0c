"""A tree's rules and the result of `gray explain`, as text for the terminal."""

from collections.abc import Callable, Iterator, Sequence
from textwrap import indent

import numpy as np

from graybox.analysis.relative_score import NO_GAIN
from graybox.exports.text_json_dot import as_text
from graybox.play.policy import Policy
from graybox.prose import listed
from graybox.store.names import AT
from graybox.store.tree_file import tree_id
from graybox.trees.agreement_words import held_out_sentence
from graybox.trees.audit_result import score_places
from graybox.trees.complexity import numbers_of, spell_size
from graybox.trees.formulas import category_test, least_whole, spell_number
from graybox.trees.lineage import FAITHFUL, PLAIN, ActionAgreement, CurvePoint, FaithfulTree, Search
from graybox.trees.tree import Tree
from graybox.trees.wording import wording_of

_BAR_WIDTH = 24
_SEES: dict[str | None, str] = {"objects": " on objects", "planes": " on maps"}
_ROLES = {
    PLAIN: ("plain", "the best plain-threshold tree"),
    FAITHFUL: ("most faithful", "the most faithful tree"),
}
"""Each has a mark in the table, and a title."""
_MOST_LEAVES_SHOWN = 8
_SPEAKS_WELL = 75
"""A tree that makes fewer of a hundred of the oracle's moves is no account of it."""


def describe_tree(tree: Policy, ref: str) -> str:
    """Describe a tree and its search. `ref` is what the tree is stored as."""
    assert isinstance(tree, Tree)
    search, rules = tree.lineage.search, as_text(tree)
    if not wording_of(tree).reads_as_text:
        rules = "Its questions are maps: see `gray web`.\n" if search else ""
    if not search:
        return f"\n{rules}" if rules else ""
    parts = [*_curve(search, tree), "", rules, *_verdict(tree, search), *_others(tree, search, ref)]
    return "\n".join(["", *parts]).rstrip() + "\n"


def requirement_lines(tree: Tree) -> Iterator[str]:
    """Say which rules a new tree was made to keep, and which limits gave way to them."""
    if not (rules := tree.lineage.requirements):
        return
    yield from (f"Proved for the hard path: {rule}" for rule in rules)
    questions = [node for node in range(tree.shape.inner) if not category_test(tree, node)]
    thresholds = [least_whole(tree, node) or tree.bias[node] for node in questions]
    numbers = [abs(own) for own in (*thresholds, *tree.weights[questions].ravel())]
    reached = {
        "max_leaves": tree.leaves,
        "max_terms": max((np.count_nonzero(tree.weights[node]) for node in questions), default=0),
        "digits": max(
            (len(spell_number(own).replace(".", "").strip("0")) for own in numbers), default=0
        ),
    }
    if flags := [
        f"--{name.replace('_', '-')} {limit}"
        for name, value in reached.items()
        if (limit := tree.settings.get(name)) and value > limit
    ]:
        yield f"The rules' own questions take the tree past {listed(flags)}."


def _speller(search: Search) -> Callable[[float], str]:
    places = score_places(search.verdict.oracle_score, search.verdict.random_score)
    return lambda score: f"{score:z.{places}f}"


def _curve(search: Search, tree: Tree) -> Iterator[str]:
    """Older files lack the numbers, the agreement and the names."""
    title = "Score" if search.measure == "return" else "Agrees"
    has_agreement = any(point.agreement is not None for point in search.curve)
    agrees = f"{'Agrees':>9}" * (has_agreement and search.measure == "return")
    kept = f"{'Kept':>9}" * (search.verdict.kept is not None)
    yield f"Leaves{'Numbers':>10}  {'Type':<28}{agrees}{title:>10}{kept}"
    for point in search.curve:
        numbers = f"{point.numbers:,}" if point.numbers else ""
        kind = point.type + _SEES.get(point.sees, "") + ", refined" * point.refined
        agreement = f"{point.agreement:.0f} %" if agrees and point.agreement is not None else ""
        row = (
            f"{point.leaves:>6}{numbers:>10}  {kind:<28}{agreement:>{len(agrees)}}"
            f"{_speller(search)(point.score):>10}{_kept_with_bar(point.kept)}"
        )
        yield (row + _mark(point, search, tree)).rstrip()


def _kept_with_bar(kept: float | None) -> str:
    if kept is None:
        return ""
    bar = "#" * round(_BAR_WIDTH * min(max(kept, 0), 100) / 100)
    return f"{kept:>z7.0f} %  {bar:<{_BAR_WIDTH}}"


def _mark(point: CurvePoint, search: Search, tree: Tree) -> str:
    if point.id:
        marks = ["saved"] * (point.id == tree_id(tree))
        marks += [mark for name, (mark, _) in _ROLES.items() if name in point.names]
        return f"  <- {', '.join(marks)}" if marks else ""
    size = (point.leaves, point.numbers or numbers_of(tree))
    if size == (tree.leaves, numbers_of(tree)) and point.refined == tree.lineage.refined:
        return "  <- saved"
    faithful = search.faithful
    is_faithful = faithful and size == (faithful.leaves, faithful.numbers) and not point.refined
    return "  <- most faithful" if is_faithful else ""


def _others(tree: Tree, search: Search, ref: str) -> Iterator[str]:
    """Set the best plain-threshold tree and the most faithful one beside the saved tree."""
    own = tree_id(tree)
    # A search on objects has more to say of its most faithful tree, and has said it.
    points = {n: search.point(n) for n in _ROLES if not (n == FAITHFUL and search.faithful)}
    if titles := [_ROLES[name][1] for name, point in points.items() if point and point.id == own]:
        yield f"It is also {listed(titles)}."
    for name, point in points.items():
        if not point or point.id == own or point.fresh_score is None:
            continue
        fresh = f"It scores {_speller(search)(point.fresh_score)} in the same fresh games."
        if search.measure == "agreement":
            fresh = f"It matches {point.fresh_score:.1f} % on the same held-out steps."
        size = spell_size(point.leaves, point.numbers or 0)
        yield f"\n{_ROLES[name][1].capitalize()} is {ref}{AT}{name} ({size}). {fresh}"
        if name == PLAIN and point.leaves <= _MOST_LEAVES_SHOWN and name in tree.front:
            yield indent(as_text(tree.front[name]).rstrip(), "    ")
    others = [p for p in search.curve if p.id != own and str(p.numbers) in p.names]
    if others:
        example = f"{ref}{AT}{others[-1].numbers}"
        yield f"\nAny other tree of the table is named by its numbers, as {example} is."


def _who_speaks(tree: Tree, faithful: FaithfulTree) -> Iterator[str]:
    shares = (
        f"makes {faithful.agreement:.0f} % of the oracle's moves in the oracle's own play, where "
        f"always making its commonest move gets {faithful.commonest_agreement:.0f} %"
    )
    if faithful.id == tree_id(tree):
        yield f"It is the most faithful short tree: it {shares}."
    else:
        yield (
            f"The most faithful short tree has {spell_size(faithful.leaves, faithful.numbers)}. "
            f"It {shares}. It scores {faithful.verdict.score:.1f}, with a fidelity of "
            f"{faithful.verdict.fidelity:.1f} % on its own play."
        )
    if faithful.agreement < _SPEAKS_WELL:
        yield "No short tree speaks well for this oracle, so read none as an account of it."
    elif tree.lineage.refined:
        yield "That tree speaks for the oracle. The one above is a player in its own right."
    else:
        yield "As a copy, the tree above speaks for the oracle as far as its fidelity goes."


def _by_action(rows: Sequence[ActionAgreement]) -> Iterator[str]:
    if len(rows) > 1:
        width = max(len("Logged"), *(len(row.action) for row in rows))
        yield f"\n{'Logged':<{width}}{'Steps':>10}{'Matched':>10}"
        yield from (f"{r.action:<{width}}{r.steps:>10,}{r.agreement:>8.1f} %" for r in rows)
        yield ""


def _verdict(tree: Tree, search: Search) -> Iterator[str]:
    verdict, spell = search.verdict, _speller(search)
    unit = tree.env.action_space.agreement_unit
    if search.measure == "agreement":
        yield held_out_sentence(search, tree.env.action_space)
        yield from _by_action(search.held_out.by_action if search.held_out else ())
    else:
        kept = "" if verdict.kept is None else f": {verdict.kept:.1f} % kept"
        yield (
            f"Score {spell(verdict.score)} (standard error {spell(verdict.standard_error)}) over "
            f"{verdict.episodes:,} fresh games, hard path. The oracle scores "
            f"{spell(verdict.oracle_score)} and random play {spell(verdict.random_score)}{kept}."
        )
        yield f"Fidelity {verdict.fidelity:.1f} %: on its own play it matches that share {unit}."
    if tree.lineage.refined:
        yield "It was refined for its own score, so it speaks less for the oracle than a copy."
    if search.faithful:
        yield from _who_speaks(tree, search.faithful)
    for spot in search.blind_spots or ():
        yield (
            f"The oracle acts on what this tree's view lacks. Without {listed(spot.lacks, 'or')}, "
            f"it scores {spell(spot.oracle_score)} instead of {spell(verdict.oracle_score)}."
        )
    if search.blind_spots:
        yield "For a closer copy, choose a --view that shows more, or an oracle that sees less."
    if search.why_no_objects:
        yield f"Only maps were tried. {search.why_no_objects}"
    is_the_copy = search.faithful and search.faithful.id == tree_id(tree)
    if verdict.kept is None:
        yield NO_GAIN
    elif not search.reached and not is_the_copy:
        limits_numbers = bool(search.faithful or tree.settings.get("max_numbers"))
        yield (
            f"No tree within the limit reached {search.keep:g} % in the search, so this is the "
            f"best one. Try a higher --max-leaves{', --max-numbers' * limits_numbers} "
            "or --effort."
        )
    if search.score_interval and search.fidelity_interval:
        same, count = sum(seed.same_rules for seed in search.seeds), len(search.seeds)
        yield (
            f"Over {count} seeds, with 95 % intervals: score "
            f"{' to '.join(map(spell, search.score_interval))}, "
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

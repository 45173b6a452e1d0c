"""A tree's rules and the result of `gray explain`, as text for the terminal."""

from collections.abc import Callable, Iterator, Sequence

from graybox.analysis.relative_score import NO_GAIN
from graybox.exports.text_json_dot import as_text
from graybox.play.policy import Policy
from graybox.store.tree_file import tree_id
from graybox.trees.agreement_words import held_out_sentence
from graybox.trees.audit_result import score_places
from graybox.trees.complexity import numbers_of, spell_size
from graybox.trees.lineage import ActionAgreement, CurvePoint, FaithfulTree, Search
from graybox.trees.tree import Tree
from graybox.trees.wording import wording_of

_BAR_WIDTH = 24
_SEES: dict[str | None, str] = {"objects": " on objects", "planes": " on maps"}
_SPEAKS_WELL = 75
"""A tree that makes fewer of a hundred of the oracle's moves is no account of it."""


def describe_tree(tree: Policy) -> str:
    assert isinstance(tree, Tree)
    search, rules = tree.lineage.search, as_text(tree)
    if not wording_of(tree).reads_as_text:
        rules = "Its questions are maps: see `gray web`.\n" if search else ""
    if not search:
        return f"\n{rules}" if rules else ""
    return (
        "\n".join(["", *_curve(search, tree), "", rules, *_verdict(tree, search)]).rstrip() + "\n"
    )


def _speller(search: Search) -> Callable[[float], str]:
    places = score_places(search.verdict.oracle_score, search.verdict.random_score)
    return lambda score: f"{score:z.{places}f}"


def _curve(search: Search, tree: Tree) -> Iterator[str]:
    """Older files lack the numbers, and only a search on objects measures agreement here."""
    title = "Score" if search.measure == "return" else "Agrees"
    agrees = f"{'Agrees':>9}" * bool(search.faithful)
    kept = f"{'Kept':>9}" * (search.verdict.kept is not None)
    yield f"Leaves{'Numbers':>10}  {'Type':<28}{agrees}{title:>10}{kept}"
    for point in search.curve:
        numbers = f"{point.numbers:,}" if point.numbers else ""
        kind = point.type + _SEES.get(point.sees, "") + ", refined" * point.refined
        agreement = "" if point.agreement is None else f"{point.agreement:.0f} %"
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
    size = (point.leaves, point.numbers or numbers_of(tree))
    if size == (tree.leaves, numbers_of(tree)) and point.refined == tree.lineage.refined:
        return "  <- saved"
    faithful = search.faithful
    is_faithful = faithful and size == (faithful.leaves, faithful.numbers) and not point.refined
    return "  <- most faithful" if is_faithful else ""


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
    if search.why_no_objects:
        yield f"Only maps were tried. {search.why_no_objects}"
    is_the_copy = search.faithful and search.faithful.id == tree_id(tree)
    if verdict.kept is None:
        yield NO_GAIN
    elif not search.reached and not is_the_copy:
        yield (
            f"No tree within the limit reached {search.keep:g} % in the search, so this is the "
            f"best one. Try a higher --max-leaves{', --max-numbers' * bool(search.faithful)} "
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

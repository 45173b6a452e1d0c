"""The result of `compare` as text, for the terminal and the Lab."""

from collections.abc import Iterator
from math import floor, log10

from graybox.analysis.comparison_result import DisagreementTree, ModelComparison
from graybox.pipeline.comparing.disagreement_tree import spell_contrast, spell_percent
from graybox.prose import counted
from graybox.trees.audit_result import Estimate, score_places

_GOOD_ACCOUNT = 50


def describe_comparison(result: ModelComparison) -> str:
    return "\n".join([*_scores(result), "", *_disagreement(result), *_states(result)])


def _scores(result: ModelComparison) -> Iterator[str]:
    a, b, gap = result.a, result.b, result.difference
    places = score_places(a.score.mean, b.score.mean)
    # A small lead gets more places, so that it never reads as 0.
    gap_places = max(places, score_places(gap.low, gap.high))
    last = result.seed + result.episodes - 1
    yield f"{result.env}, seeds {result.seed} to {last}, with 95 % intervals"
    yield from result.notes
    for letter, own in zip("AB", (a, b), strict=True):
        yield f"{letter} is {own.ref}, mode {own.mode}. It scores {_spell(own.score, places)}."
    if a.returns == b.returns:
        yield "They score the same in every game."
        return
    verdict = "These games do not show that either is better."
    if gap.low > 0 or gap.high < 0:
        verdict = f"{'A' if gap.mean > 0 else 'B'} scores higher."
    yield f"A - B on the same seeds is {_spell(gap, gap_places, sign='+')}. {verdict}"


def _spell(figure: Estimate, places: int, unit: str = "", sign: str = "-") -> str:
    mean, low, high = (f"{n:{sign}z,.{places}f}" for n in (figure.mean, figure.low, figure.high))
    return f"{mean}{unit} ({low} to {high})"


def _disagreement(result: ModelComparison) -> Iterator[str]:
    steps, overall = result.a.steps + result.b.steps, result.disagreement
    if overall.mean:
        places = max(1, 1 - floor(log10(overall.mean)))
        yield f"They disagree on {_spell(overall, places, ' %')} of {steps:,} steps:"
        for letter, own in zip("AB", (result.a, result.b), strict=True):
            yield f"  on {_spell(own.disagreement, places, ' %')} of those that {letter} plays"
        yield "Most often, as a share of the disagreements:"
        yield from (f"  {spell_contrast(contrast)}" for contrast in result.contrasts)
    else:
        yield f"They agree on all {steps:,} steps of their games."
    if gaps := [gap for gap in result.gaps if gap.largest]:
        yield f"Controls agree within {result.tolerance:g} % of their range (--tolerance)."
        for gap in gaps:
            yield f"  {gap.control} differs by {gap.mean:.3g} on average, at most {gap.largest:.3g}"


def _states(result: ModelComparison) -> Iterator[str]:
    if result.tree:
        yield from ["", result.tree.text, *_account(result.tree)]
    elif result.disagreement.mean:
        yield from ["", f"There is no tree of their disagreements. {result.why_no_tree}"]


def _account(tree: DisagreementTree) -> Iterator[str]:
    if not (test := tree.held_out):
        yield "The held-out games cannot test this tree. Pass more --episodes."
        return
    yield (
        f"On {counted(test.episodes, 'held-out seed', 'held-out seeds')}, this tree accounts for "
        f"{spell_percent(test.explained)} of the variance of whether they disagree."
    )
    yield (
        f"Its leaves with more disagreement than average hold {spell_percent(test.steps)} of those "
        f"steps and {spell_percent(test.disagreements)} of their disagreements."
    )
    if test.explained < _GOOD_ACCOUNT:
        yield "So it shows where they tend to differ, and is no rule for when they do."

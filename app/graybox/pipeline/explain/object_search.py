"""The search on objects: short copies of the oracle, and rules that are chosen by their score."""

from functools import cache, partial
from math import inf

import numpy as np
from threadpoolctl import threadpool_limits

from graybox.analysis.relative_score import Baselines, RelativeScore
from graybox.envs.episode_starts import Start
from graybox.fitters.rules.arena import Arena, Game, open_arena
from graybox.fitters.rules.rule import Rule, numbers_in, rule_of, tree_of
from graybox.fitters.rules.search import FULL_BUDGET, RuleLimits, RuleSearch
from graybox.fitters.shaping.limits import TreeLimits
from graybox.pipeline.explain.candidates import Candidate, typed_by_form
from graybox.pipeline.explain.object_copies import copy_oracle
from graybox.play.policy import Policy
from graybox.progress import Progress
from graybox.settings.verbs import MOST_OBJECT_NUMBERS, ExplainSettings
from graybox.trees.tree import Tree
from graybox.views.object_view import ObjectView

_LATEST_LEADERS, _LEADERS_BY_SIZE = 2, 3
_FINALISTS = 2
_FIRST_EXAM_SHARE = 4
"""Every tree plays one in this many of the selection games, and only the best play the rest."""
_NEAR_THE_GOAL = 0.8
_LONGEST_GAME = 8_000
"""A rule that neither wins nor loses would play for half an hour of the game's time."""


def search_objects(
    oracle: Policy,
    view: ObjectView,
    limits: TreeLimits,
    baselines: Baselines,
    settings: ExplainSettings,
    progress: Progress,
) -> list[Candidate]:
    with threadpool_limits(1):  # These sums are too small to gain from a second thread.
        copies = copy_oracle(oracle, view, limits, settings, progress)
    trees = copies.most_faithful_by_size()
    words = copies.vocabulary

    def as_tree(rule: Rule) -> Tree:
        tree = limits.applied(tree_of(rule, trees[0], words.states), copies.held_out_states)
        return typed_by_form(tree, refined=True)

    with open_arena(oracle.env, view) as arena:
        if settings.refine:
            allowed = RuleLimits(
                settings.max_leaves,
                settings.max_numbers or MOST_OBJECT_NUMBERS,
                cache(lambda rule: rule_of(as_tree(rule)) if limits else rule),
            )
            budget, report = round(settings.effort * FULL_BUDGET), partial(progress, "Searching")
            search = RuleSearch(arena, words, allowed, budget, settings.seed, report)
            leaders = _worth_an_exam(search.run(map(rule_of, copies.trees)))
            report(budget, budget)
            known = {rule_of(tree) for tree in trees}
            trees += [as_tree(rule) for rule in leaders if rule not in known]
        scores = _examine(arena, [*map(rule_of, trees)], baselines, settings.keep, progress)
    return [
        Candidate(tree, relative, copies.agreement(tree), copies.commonest_agreement)
        for tree, relative in zip(trees, scores, strict=True)
    ]


def _worth_an_exam(leaders: list[Rule]) -> list[Rule]:
    """Keep the latest leaders, and the last of each of a few sizes from the smallest up."""
    last_of_size = sorted({numbers_in(rule): rule for rule in leaders}.items())
    places = np.linspace(0, len(last_of_size) - 1, _LEADERS_BY_SIZE).round().astype(int)
    return list(dict.fromkeys([*(last_of_size[n][1] for n in places), *leaders[-_LATEST_LEADERS:]]))


def _examine(
    arena: Arena, rules: list[Rule], baselines: Baselines, keep: float, progress: Progress
) -> list[RelativeScore]:
    """Score the rules on the selection games. One that drops out early cannot pass the goal."""
    games = [Game(Start(seed), _LONGEST_GAME) for seed in baselines.seeds]
    first = max(2, len(games) // _FIRST_EXAM_SHARE)
    progress("Exam", 0, 2)
    early = arena.play(rules, games[:first]).scores
    progress("Exam", 1, 2)
    order = np.argsort(-early.mean(axis=1), kind="stable").tolist()
    near = [n for n in order if baselines.kept(early[n].mean()) >= _NEAR_THE_GOAL * keep]
    near.sort(key=lambda number: numbers_in(rules[number]))
    finalists = list(dict.fromkeys([*order[:_FINALISTS], *near[:_FINALISTS]]))
    late = arena.play([rules[number] for number in finalists], games[first:]).scores
    progress("Exam", 2, 2)
    scores = [RelativeScore(m, inf, baselines.kept(m), inf) for m in early.mean(axis=1).tolist()]
    for number, own in zip(finalists, late, strict=True):
        scores[number] = baselines.relative_score(np.concatenate([early[number], own]))
    return scores

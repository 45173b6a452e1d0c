"""Search with each seed, choose a tree, and score it on fresh games."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import msgspec
from msgspec import UNSET, structs

from graybox.analysis.blind_spots import blind_spots
from graybox.analysis.enough_games import enough_games
from graybox.analysis.fidelity import fidelity
from graybox.analysis.relative_score import Baselines, without_shares
from graybox.analysis.scoring import returns_of
from graybox.analysis.seed_stability import mean_interval, same_rules
from graybox.pipeline.explain.candidates import Candidate, Tried, winner
from graybox.pipeline.explain.feature_search import FeatureSearch
from graybox.pipeline.explain.front import SearchFront
from graybox.pipeline.explain.screen_search import search_screen
from graybox.play.policy import Policy
from graybox.progress import Progress, with_heading
from graybox.prose import counted
from graybox.settings.verbs import ExplainSettings
from graybox.store.tree_file import tree_id
from graybox.trees.complexity import numbers_of
from graybox.trees.lineage import FaithfulTree, Search, SeedResult, Verdict
from graybox.trees.tree import Tree
from graybox.views.named_views import check_view_choice


def explain(
    oracle: Policy, settings: ExplainSettings, progress: Progress, scratch: Path | None = None
) -> Tree:
    """Find the tree with the fewest numbers that plays as well as the oracle.

    The tree's `lineage.search` holds the curve of score against numbers, and the final score. That
    score comes from fresh games, with seeds 0 and up.
    """
    check_view_choice(oracle.env, settings.view)
    keep, seeds = settings.keep, range(settings.seed, settings.seed + settings.seeds)
    searches = []
    for seed in seeds:
        report = with_heading(f"Seed {seed}", progress) if len(seeds) > 1 else progress
        searches.append(_search(oracle, structs.replace(settings, seed=seed), report, scratch))
    winners = [winner(tried.candidates, keep) for tried in searches]
    best = winner(winners, keep)

    games = range(
        settings.episodes or enough_games(oracle, oracle.env.budget.final_episodes, settings.effort)
    )
    final_progress = with_heading("Fresh games", progress)
    baselines = Baselines(oracle, games, final_progress)
    told: Callable[[Search], Search] = structs.replace if baselines.has_gain else without_shares
    verdicts = [
        _verdict(candidate.tree, oracle, baselines, final_progress) for candidate in winners
    ]
    tried, measured = searches[winners.index(best)], dict(zip(winners, verdicts, strict=True))
    copy = tried.most_faithful() if tried.stores_copy else None
    if copy and copy is not best:
        report = with_heading("Faithful tree", progress)
        measured[copy] = _verdict(copy.tree, oracle, baselines, report)

    def fresh_score(candidate: Candidate) -> float:
        if candidate in measured:
            return measured[candidate].score
        task = f"Scoring the tree of {counted(candidate.numbers, 'number', 'numbers')}"
        return float(returns_of(candidate.tree, games, final_progress, task).mean())

    front = SearchFront(tried, keep)
    finished = partial(
        front.finished, settings=msgspec.to_builtins(settings), oracle=oracle.id, dataset=None
    )
    search = Search(keep, best.relative.kept >= keep, front.curve(fresh_score), measured[best])
    search, faithful_tree = structs.replace(search, why_no_objects=tried.why_no_objects), None
    # The faithful tree may have another view than the best one, or the same.
    spots_of = cache(lambda view: blind_spots(view, oracle, baselines, final_progress) or UNSET)
    search = structs.replace(search, blind_spots=spots_of(best.tree.view))
    if copy:
        search = structs.replace(search, faithful=_describe_faithful(copy, measured[copy]))
        own = structs.replace(
            search,
            reached=copy.relative.kept >= keep,
            verdict=measured[copy],
            blind_spots=spots_of(copy.tree.view),
        )
        faithful_tree = None if copy is best else finished(copy, told(own))
    if len(seeds) > 1:
        search = structs.replace(
            search,
            seeds=tuple(
                SeedResult(
                    seed,
                    candidate.tree.leaves,
                    verdict.score,
                    verdict.fidelity,
                    same_rules(best.tree, candidate.tree),
                )
                for seed, candidate, verdict in zip(seeds, winners, verdicts, strict=True)
            ),
            score_interval=mean_interval([verdict.score for verdict in verdicts]),
            fidelity_interval=mean_interval([verdict.fidelity for verdict in verdicts]),
        )
    return replace(finished(best, told(search)), faithful=faithful_tree)


def _describe_faithful(copy: Candidate, verdict: Verdict) -> FaithfulTree:
    tree, agreement, commonest = copy.tree, copy.agreement or 0, copy.commonest_agreement or 0
    return FaithfulTree(tree_id(tree), tree.leaves, numbers_of(tree), verdict, agreement, commonest)


def _search(
    oracle: Policy, settings: ExplainSettings, progress: Progress, scratch: Path | None
) -> Tried:
    """Run the search that suits the oracle, with one seed, and return the trees that it tried.

    Where the oracle leaves a tree free to choose its view, the search chooses the view too.
    """
    if view := oracle.view.required_tree_view():
        return Tried(FeatureSearch(oracle, view.readable(oracle.env), settings, progress).run())
    return search_screen(oracle, settings, progress, scratch)


def _verdict(tree: Tree, oracle: Policy, baselines: Baselines, progress: Progress) -> Verdict:
    relative = baselines.relative_score(
        returns_of(tree, baselines.seeds, progress, "Scoring the tree")
    )
    return Verdict(
        episodes=len(baselines.seeds),
        score=relative.score,
        standard_error=relative.standard_error,
        oracle_score=baselines.oracle_score,
        random_score=baselines.random_score,
        kept=relative.kept,
        fidelity=fidelity(tree, oracle, baselines.seeds),
    )

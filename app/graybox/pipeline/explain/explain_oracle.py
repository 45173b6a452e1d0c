"""Search with each seed, choose a tree, and score it on fresh games."""

from dataclasses import replace
from pathlib import Path

import msgspec
from msgspec import structs

from graybox.analysis.fidelity import fidelity
from graybox.analysis.relative_score import Baselines
from graybox.analysis.scoring import returns_of
from graybox.analysis.seed_stability import mean_interval, same_rules
from graybox.pipeline.explain.candidates import Candidate, curve_of, winner
from graybox.pipeline.explain.feature_search import FeatureSearch
from graybox.pipeline.explain.pixel_search import search_pixels
from graybox.play.policy import Policy
from graybox.progress import Progress, with_heading
from graybox.settings.verbs import ExplainSettings
from graybox.trees.lineage import Search, SeedResult, Verdict
from graybox.trees.tree import Tree


def explain(
    oracle: Policy, settings: ExplainSettings, progress: Progress, scratch: Path | None = None
) -> Tree:
    """Find the smallest tree that plays as well as the oracle.

    The tree's `lineage.search` holds the curve of score against leaves, and the final score. That
    score comes from fresh games, with seeds 0 and up.
    """
    keep, seeds = settings.keep, range(settings.seed, settings.seed + settings.seeds)
    searches = []
    for seed in seeds:
        report = with_heading(f"Seed {seed}", progress) if len(seeds) > 1 else progress
        searches.append(_search(oracle, structs.replace(settings, seed=seed), report, scratch))
    winners = [winner(candidates, keep) for candidates in searches]
    best = winner(winners, keep)

    games = range(settings.episodes or oracle.env.budget.final_episodes)
    final_progress = with_heading("Fresh games", progress)
    baselines = Baselines(oracle, games, final_progress)
    verdicts = [
        _verdict(candidate.tree, oracle, baselines, final_progress) for candidate in winners
    ]
    chosen = winners.index(best)
    search = Search(
        keep, best.relative.kept >= keep, curve_of(searches[chosen], keep), verdicts[chosen]
    )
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
    lineage = structs.replace(best.tree.lineage, oracle=oracle.id, dataset=None, search=search)
    return replace(best.tree, lineage=lineage, settings=msgspec.to_builtins(settings))


def _search(
    oracle: Policy, settings: ExplainSettings, progress: Progress, scratch: Path | None
) -> list[Candidate]:
    """Run the search that suits the oracle, with one seed, and return the trees that it tried.

    Where the oracle leaves a tree free to choose its view, the search chooses the view too.
    """
    if view := oracle.view.required_tree_view():
        return FeatureSearch(oracle, view, settings, progress).run()
    return search_pixels(oracle, settings, progress, scratch)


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

"""Search with each seed, choose a tree, and score it on fresh games."""

from dataclasses import replace
from pathlib import Path

import msgspec
from msgspec import structs

from graybox.analysis.baselines import Baselines
from graybox.analysis.fidelity import fidelity
from graybox.analysis.scoring import returns_of
from graybox.analysis.seed_stability import interval, same_rules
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
    """The tree's `lineage.search` holds the curve and the final score, from seeds 0 and up."""
    keep, seeds = settings.keep, range(settings.seed, settings.seed + settings.seeds)
    searches = []
    for seed in seeds:
        report = with_heading(f"Seed {seed}", progress) if len(seeds) > 1 else progress
        searches.append(_search(oracle, structs.replace(settings, seed=seed), report, scratch))
    winners = [winner(candidates, keep) for candidates in searches]
    best = winner(winners, keep)

    games = range(settings.episodes or oracle.env.budget.final_episodes)
    fresh = with_heading("Fresh games", progress)
    final = Baselines(oracle, games, fresh)
    verdicts = [_verdict(found.tree, oracle, final, fresh) for found in winners]
    chosen = winners.index(best)
    search = Search(
        keep, best.grade.kept >= keep, curve_of(searches[chosen], keep), verdicts[chosen]
    )
    if len(seeds) > 1:
        search = structs.replace(
            search,
            seeds=tuple(
                SeedResult(
                    seed,
                    found.tree.leaves,
                    verdict.score,
                    verdict.fidelity,
                    same_rules(best.tree, found.tree),
                )
                for seed, found, verdict in zip(seeds, winners, verdicts, strict=True)
            ),
            score_interval=interval([verdict.score for verdict in verdicts]),
            fidelity_interval=interval([verdict.fidelity for verdict in verdicts]),
        )
    lineage = structs.replace(best.tree.lineage, oracle=oracle.id, dataset=None, search=search)
    return replace(best.tree, lineage=lineage, settings=msgspec.to_builtins(settings))


def _search(
    oracle: Policy, settings: ExplainSettings, progress: Progress, scratch: Path | None
) -> list[Candidate]:
    """Where the oracle leaves a tree free to choose its view, the view is searched for too."""
    if view := oracle.view.required_of_trees():
        return FeatureSearch(oracle, view, settings, progress).run()
    return search_pixels(oracle, settings, progress, scratch)


def _verdict(tree: Tree, oracle: Policy, baselines: Baselines, progress: Progress) -> Verdict:
    grade = baselines.grade(returns_of(tree, baselines.seeds, progress, "Scoring the tree"))
    return Verdict(
        episodes=len(baselines.seeds),
        score=grade.score,
        standard_error=grade.standard_error,
        oracle_score=baselines.oracle_score,
        random_score=baselines.random_score,
        kept=grade.kept,
        fidelity=fidelity(tree, oracle, baselines.seeds),
    )

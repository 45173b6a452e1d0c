"""The search on a dataset. With no oracle to ask, a tree is graded by its agreement with it."""

from dataclasses import replace

import msgspec
import numpy as np

from graybox.analysis.baselines import RelativeScore
from graybox.analysis.fidelity import agreement
from graybox.envs.spec import Array
from graybox.errors import GrayboxError
from graybox.fitters.improve.dagger import fit_once
from graybox.pipeline.dataset_samples import dataset_card, read_samples
from graybox.pipeline.defaults import resolved
from graybox.pipeline.distill import tree_view
from graybox.pipeline.explain.candidates import Candidate, curve_of, ladder, winner
from graybox.pipeline.fitting import make_fitter, scratch_samples, with_examples
from graybox.progress import Progress
from graybox.settings.verbs import DistillSettings, ExplainSettings
from graybox.store.entries import Entry
from graybox.trees.lineage import Lineage, Search, Verdict
from graybox.trees.tree import Tree

_FEWEST_STEPS = 20


def explain_dataset(dataset: Entry, settings: ExplainSettings, progress: Progress) -> Tree:
    """The first 60 % of the steps fit the trees, the next 20 % choose, and the last 20 % judge."""
    card = dataset_card(dataset)
    if card.env.is_atari or settings.seeds > 1:
        raise GrayboxError(
            "Atari games and --seeds need an oracle that can be asked, not a dataset. "
            "Explain the oracle, or use `gray distill`."
        )
    if card.steps < _FEWEST_STEPS:
        raise GrayboxError(
            f"{dataset.name} has {card.steps} steps, too few to hold some out. "
            f"Log at least {_FEWEST_STEPS}, and better thousands."
        )
    env, view = card.env, tree_view(card, DistillSettings())
    with (
        scratch_samples(env, view, card.score_kind) as logged,
        scratch_samples(env, view, card.score_kind) as samples,
    ):
        read_samples(dataset, logged, None, progress)
        seen, scores = logged.observations(), logged.scores()
        actions = scores if env.is_continuous else scores.argmax(axis=1)
        fitting, choosing, judging = np.split(
            np.arange(len(seen)), np.array([3, 4]) * len(seen) // 5
        )
        samples.add(seen[fitting], scores[fitting])

        def floor(rows: Array) -> float:
            """What the commonest action, or the mean one, achieves."""
            return (
                0
                if env.is_continuous
                else 100 * float(np.mean(actions[rows] == np.bincount(actions[fitting]).argmax()))
            )

        def graded(tree: Tree, rows: Array) -> RelativeScore:
            taken = tree.decide(seen[rows], [np.random.default_rng(0)] * len(rows)).actions
            score = agreement(taken, actions[rows])
            return RelativeScore(
                score, 0, 100 - 100 * (100 - score) / max(100 - floor(rows), 1e-9), 0
            )

        candidates: list[Candidate] = []
        sizes = ladder(settings.leaf_limit)
        tries = [(leaves, tree_type) for leaves in sizes for tree_type in ("cart", "oblique")]
        for done, (leaves, tree_type) in enumerate(tries):
            progress("Fitting", done, len(tries))
            sized = resolved(DistillSettings(max_leaves=leaves, seed=settings.seed), tree_type, env)
            tree = fit_once(make_fitter(tree_type, samples, sized), samples, sized, lambda *_: None)
            candidates.append(
                Candidate(replace(tree, lineage=Lineage(tree_type)), graded(tree, choosing))
            )
            if candidates[-1].passes(settings.keep):
                break
        progress("Fitting", len(tries), len(tries))
        best = winner(candidates, settings.keep)
        final = graded(best.tree, judging)
        verdict = Verdict(0, final.score, 0, 100, floor(judging), final.kept, final.score)
        tree = with_examples(best.tree, logged, len(logged))
    curve = curve_of(candidates, settings.keep)
    search = Search(settings.keep, best.passes(settings.keep), curve, verdict, measure="agreement")
    lineage = Lineage(tree.lineage.type, oracle=card.oracle, dataset=card.id, search=search)
    return replace(tree, lineage=lineage, settings=msgspec.to_builtins(settings))

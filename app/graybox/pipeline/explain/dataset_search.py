"""The search on a dataset, where a tree is scored by its agreement with the logged actions."""

from dataclasses import replace
from functools import partial
from itertools import starmap

import msgspec
import numpy as np

from graybox.analysis.held_out import split_play
from graybox.analysis.relative_score import RelativeScore
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.fitters.fit_request import FitRequest
from graybox.fitters.improve.dagger import fit_once
from graybox.fitters.resolve_settings import can_learn, resolve_settings
from graybox.fitters.samples import scratch_samples
from graybox.fitters.shared_settings import FitterSettings
from graybox.fitters.types.cart import Cart
from graybox.fitters.types.oblique import Oblique
from graybox.pipeline.dataset_samples import dataset_card, read_samples
from graybox.pipeline.distill import tree_view
from graybox.pipeline.explain.candidates import (
    Candidate,
    Tried,
    curve_of,
    is_discrete_world,
    leaf_counts,
    winner,
)
from graybox.progress import Progress, no_progress
from graybox.settings.verbs import ExplainSettings
from graybox.spaces.arrays import Array, legal_rows
from graybox.store.entries import Entry
from graybox.trees.lineage import ActionAgreement, HeldOut, Lineage, Search, Verdict
from graybox.trees.tree import Tree
from graybox.views.named_views import check_view_choice

_MIN_STEPS = 20


def explain_dataset(
    dataset: Entry, env: EnvSpec, settings: ExplainSettings, progress: Progress
) -> Tree:
    """Find the smallest tree that agrees with a dataset, without an oracle to ask.

    The trees are fitted to about 60 % of the steps. Another 20 % choose among them, and the rest
    give the final score.
    """
    card = dataset_card(dataset)
    check_view_choice(card.env, settings.view)
    if not can_learn(Cart, card.env) or settings.seeds > 1:
        raise GrayboxError(
            "Atari games and --seeds need an oracle that can be asked, not a dataset. "
            "Explain the oracle, or use `gray distill`."
        )
    if card.steps < _MIN_STEPS:
        raise GrayboxError(
            f"{dataset.name} has {card.steps} steps, too few to hold some out. "
            f"Log at least {_MIN_STEPS}, and better thousands."
        )
    view = tree_view(card, FitterSettings()).readable(env)
    with (
        scratch_samples(env, view, card.score_kind) as logged,
        scratch_samples(env, view, card.score_kind) as samples,
    ):
        read_samples(dataset, logged, None, progress)
        observations, scores, space = logged.observations(), logged.scores(), env.action_space
        actions = space.best(scores)
        train_rows, validation_rows, test_rows, episodes = split_play(
            logged.run_lengths(), settings.seed
        )
        legal = logged.legal()
        samples.add(observations[train_rows], scores[train_rows], legal_rows(legal, train_rows))

        def baseline(rows: Array) -> float:
            """Return the agreement of always taking the commonest action, or the mean one."""
            return space.constant_agreement(actions[train_rows], actions[rows])

        def taken(tree: Tree, rows: Array) -> Array:
            rngs = [np.random.default_rng(0)] * len(rows)
            return tree.decide(observations[rows], rngs, legal_rows(legal, rows)).actions

        def relative_score(tree: Tree, rows: Array) -> RelativeScore:
            score = space.agreement(taken(tree, rows), actions[rows])
            return RelativeScore(
                score, 0, 100 - 100 * (100 - score) / max(100 - baseline(rows), 1e-9), 0
            )

        candidates: list[Candidate] = []
        sizes = leaf_counts(settings.max_leaves)
        fitters = (Cart,) if is_discrete_world(view, env) else (Cart, Oblique)
        tries = [(leaves, fitter) for leaves in sizes for fitter in fitters]
        for done, (leaves, fitter) in enumerate(tries):
            progress("Fitting", done, len(tries))
            request = FitRequest(fitter.name, {"max_leaves": leaves, "seed": settings.seed})
            tree = fit_once(
                request.fitter(samples, resolve_settings(request, env)), partial(no_progress, "")
            )
            candidates.append(Candidate(tree, relative_score(tree, validation_rows)))
            if candidates[-1].passes(settings.keep):
                break
        progress("Fitting", len(tries), len(tries))
        best = winner(candidates, settings.keep)
        final = relative_score(best.tree, test_rows)
        verdict = Verdict(0, final.score, 0, 100, baseline(test_rows), final.kept, final.score)
        by_action = space.agreement_by_action(taken(best.tree, test_rows), actions[test_rows])
        held_out = HeldOut(episodes, len(test_rows), tuple(starmap(ActionAgreement, by_action)))
        tree = replace(best.tree, examples=logged.examples(len(logged)))
    curve = curve_of(Tried(candidates), settings.keep)
    reached = best.passes(settings.keep)
    search = Search(settings.keep, reached, curve, verdict, "agreement", held_out=held_out)
    lineage = Lineage(tree.lineage.type, oracle=card.oracle, dataset=card.id, search=search)
    return replace(tree, lineage=lineage, settings=msgspec.to_builtins(settings))

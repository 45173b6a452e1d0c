"""The search on a dataset, where a tree is scored by its agreement with the logged actions."""

from collections.abc import Callable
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
from graybox.fitters.samples import Samples, scratch_samples
from graybox.fitters.shaping.limits import TreeLimits
from graybox.fitters.shaping.shortening import Shortener
from graybox.fitters.shared_settings import FitterSettings
from graybox.fitters.types.cart import Cart
from graybox.fitters.types.oblique import Oblique
from graybox.pipeline.dataset_samples import dataset_card, read_samples
from graybox.pipeline.distill import tree_view
from graybox.pipeline.explain.candidates import (
    Candidate,
    Tried,
    is_discrete_world,
    leaf_counts,
    typed_by_form,
    within_numbers,
)
from graybox.pipeline.explain.fewer_numbers import FewerNumbers
from graybox.pipeline.explain.front import SearchFront
from graybox.play.policy import decisions_of
from graybox.progress import Progress, no_progress
from graybox.settings.verbs import ExplainSettings
from graybox.spaces.arrays import Array, legal_rows
from graybox.store.entries import Entry
from graybox.trees.complexity import has_plain_questions
from graybox.trees.lineage import ActionAgreement, HeldOut, Search, Verdict
from graybox.trees.tree import Tree
from graybox.views.named_views import check_view_choice

_MIN_STEPS = 20
_STATES = 5_000


def explain_dataset(
    dataset: Entry, env: EnvSpec, settings: ExplainSettings, progress: Progress
) -> Tree:
    """Find the tree with the fewest numbers that agrees with a dataset, with no oracle to ask.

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
    limits = TreeLimits.of(settings, env, view)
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
        legal, samples.limits = logged.legal(), limits
        samples.add(observations[train_rows], scores[train_rows], legal_rows(legal, train_rows))

        def baseline(rows: Array) -> float:
            """Return the agreement of always taking the commonest action, or the mean one."""
            return space.constant_agreement(actions[train_rows], actions[rows])

        def taken(tree: Tree, rows: Array) -> Array:
            return decisions_of(tree, observations[rows], legal_rows(legal, rows)).actions

        def relative_score(tree: Tree, rows: Array) -> RelativeScore:
            score = space.agreement(taken(tree, rows), actions[rows])
            return RelativeScore(
                score, 0, 100 - 100 * (100 - score) / max(100 - baseline(rows), 1e-9), 0
            )

        examples = logged.examples(len(logged))

        def scored(tree: Tree) -> Candidate:
            relative = relative_score(tree, validation_rows)
            return Candidate(replace(tree, examples=examples), relative, relative.score)

        candidates = _fit_at_growing_sizes(samples, settings, scored, progress)
        some = np.random.default_rng(settings.seed).permutation(train_rows)[:_STATES]
        states = observations[some], legal_rows(legal, some)
        fewer = FewerNumbers(
            candidates, settings, scored, lambda tree: Shortener(tree, *states, limits)
        )
        fewer.bring_within_limit(partial(max, key=lambda tree: scored(tree).relative.score))
        fewer.descend()
        fewer.round()
        front = SearchFront(Tried(within_numbers(candidates, settings.max_numbers)), settings.keep)
        best = front.best
        final = relative_score(best.tree, test_rows)
        verdict = Verdict(0, final.score, 0, 100, baseline(test_rows), final.kept, final.score)
        by_action = space.agreement_by_action(taken(best.tree, test_rows), actions[test_rows])
        held_out = HeldOut(episodes, len(test_rows), tuple(starmap(ActionAgreement, by_action)))
    curve = front.curve(lambda candidate: relative_score(candidate.tree, test_rows).score)
    reached = best.passes(settings.keep)
    search = Search(settings.keep, reached, curve, verdict, "agreement", held_out=held_out)
    typed = msgspec.to_builtins(settings)
    return front.finished(best, search, typed, oracle=card.oracle, dataset=card.id)


def _fit_at_growing_sizes(
    samples: Samples,
    settings: ExplainSettings,
    scored: Callable[[Tree], Candidate],
    progress: Progress,
) -> list[Candidate]:
    """Fit sums until any tree passes, and plain thresholds until they pass too."""
    env, candidates = samples.env, list[Candidate]()
    fitters = (Cart,) if is_discrete_world(samples.view, env) else (Cart, Oblique)
    tries = [(leaves, fitter) for leaves in leaf_counts(settings.max_leaves) for fitter in fitters]
    for done, (leaves, fitter) in enumerate(tries):
        progress("Fitting", done, len(tries))
        passing = [candidate.tree for candidate in candidates if candidate.passes(settings.keep)]
        if not any(fitter is Oblique or has_plain_questions(tree) for tree in passing):
            request = FitRequest(fitter.name, {"max_leaves": leaves, "seed": settings.seed})
            fitting = request.fitter(samples, resolve_settings(request, env))
            tree = fit_once(fitting, partial(no_progress, ""))
            candidates.append(scored(typed_by_form(tree, refined=False)))
    progress("Fitting", len(tries), len(tries))
    return candidates

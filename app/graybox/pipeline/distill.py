"""Fit a tree to a dataset."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
from msgspec import structs

from graybox.analysis.classification import classify
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.fitters.fit_request import FitRequest
from graybox.fitters.improve.cma_es import Refiner
from graybox.fitters.improve.dagger import RoundPlayer, best_round, dagger, fit_once
from graybox.fitters.improve.feature_rounds import FeatureRounds
from graybox.fitters.improve.pixel_rounds import PixelRounds
from graybox.fitters.registry import AnyFitter
from graybox.fitters.resolve_settings import resolve_settings
from graybox.fitters.samples import Samples, scratch_samples
from graybox.fitters.shaping.limits import TreeLimits
from graybox.fitters.shared_settings import FitterSettings
from graybox.pipeline.dataset_samples import add_images, dataset_card, read_samples
from graybox.pipeline.oracle_lookup import oracle_entry
from graybox.play.policy import Policy
from graybox.progress import Progress, TaskProgress
from graybox.store.cards import DatasetCard
from graybox.store.entries import Entry
from graybox.store.image_dataset_file import read_images
from graybox.store.load_model import load_model
from graybox.store.storage import Storage
from graybox.trees.lineage import Lineage
from graybox.trees.tree import Tree
from graybox.views.named_views import chosen_view, plain_view
from graybox.views.view import View


def distill(
    dataset: Entry,
    oracle: Policy | None,
    request: FitRequest,
    progress: Progress,
    scratch: Path | None = None,
) -> Tree:
    """Fit a tree to a dataset, with DAgger's rounds where an oracle can be asked.

    Samples are kept in the folder `scratch`, because the system's temporary folder is often held in
    memory.
    """
    card = dataset_card(dataset)
    env, can_ask_oracle = card.env, oracle is not None and card.env.can_play
    if request.typed.get("rounds") and not can_ask_oracle:
        raise GrayboxError(
            f"DAgger asks the oracle about a game, and {dataset.name} has none. Leave --rounds out."
        )
    settings = resolve_settings(request, env, card.steps)
    settings = settings if can_ask_oracle else structs.replace(settings, rounds=0)
    distill_data = _distill_images if env.domain == "images" else _distill_play
    return distill_data(dataset, oracle, request.fitter, settings, progress, scratch)


def _distill_play(
    dataset: Entry,
    oracle: Policy | None,
    fitter_type: AnyFitter,
    settings: FitterSettings,
    progress: Progress,
    scratch: Path | None,
) -> Tree:
    card = dataset_card(dataset)
    env, view = card.env, tree_view(card, settings)
    limits, refine = TreeLimits.of(settings, env, view), _refiner(env, settings)
    as_taken = settings.preset == "thesis" and not settings.temperature
    with scratch_samples(env, view, "choice" if as_taken else card.score_kind, scratch) as samples:
        samples.limits = limits
        only_action = read_samples(
            dataset, samples, settings.min_return, progress, as_taken=as_taken
        )
        if only_action is not None and fitter_type.needs_two_actions:
            action = env.action_space.names[int(only_action)]
            raise GrayboxError(
                f"Every step of {dataset.name} takes the action {action}, "
                f"so a tree of type {fitter_type.name} has nothing to tell apart. "
                "Give it play with two actions or more."
            )
        if settings.merge:
            samples.merge_actions(env.action_space.canonical_actions())
        recorded, rounds, fitter = len(samples), [], fitter_type(samples, settings)
        if oracle and settings.rounds:
            rounds = list(
                dagger(fitter, _round_player(oracle.with_env(env), view, settings.seed), progress)
            )
            tree = best_round(rounds).tree
        else:
            tree = fit_once(fitter, partial(progress, "Fitting"))
        tree = refine(tree, samples, partial(progress, "Refining"))
        examples = samples.examples(recorded)
    scores = tuple(played.score for played in rounds)
    origin = {"oracle": card.oracle, "dataset": card.id, "round_scores": scores}
    return replace(
        tree,
        examples=examples,
        lineage=structs.replace(tree.lineage, type=fitter_type.name, **origin),
        settings={**msgspec.to_builtins(settings), "dataset": card.made.settings},
    )


def _round_player(oracle: Policy, view: View, seed: int) -> RoundPlayer:
    if oracle.env.plays_in_batches:
        return FeatureRounds(oracle, view, seed)
    return PixelRounds(oracle, seed)


def _refiner(
    env: EnvSpec, settings: FitterSettings
) -> Callable[[Tree, Samples, TaskProgress], Tree]:
    """Return the function that refines a fitted tree for its own score.

    It uses CMA-ES where the environment can be played in batches, and PPO elsewhere.
    """
    steps, seed = settings.refine, settings.seed
    if not steps:
        return lambda tree, samples, report: tree
    if not env.plays_in_batches:
        from graybox.fitters.improve.ppo import refine_by_ppo

        return lambda tree, samples, report: refine_by_ppo(tree, steps, seed, report)
    env_batch = env.make_batch(exact=False)
    env_batch.reset([0])  # If the environment cannot be made, this fails before the fitting.

    def by_cma_es(tree: Tree, samples: Samples, report: TaskProgress) -> Tree:
        return Refiner(env_batch, samples, settings, steps).refine(tree, report).in_mode(tree.mode)

    return by_cma_es


def _distill_images(
    dataset: Entry,
    teacher: Policy | None,
    fitter_type: AnyFitter,
    settings: FitterSettings,
    progress: Progress,
    scratch: Path | None,
) -> Tree:
    env = dataset.card.env
    if teacher and teacher.env.identity != env.identity:
        raise GrayboxError(
            f"{settings.teacher or 'That teacher'} did not learn the images of {dataset.ref}. "
            f"Train a teacher with `gray train {dataset.ref} CNN 500k`."
        )
    training, held_out = read_images(dataset, "train").split_validation()
    view = plain_view(env)
    with scratch_samples(env, view, "probabilities" if teacher else "choice", scratch) as samples:
        add_images(samples, training, teacher)
        tree = fit_once(fitter_type(samples, settings), partial(progress, "Fitting"))
    accuracy = classify(tree, held_out.images, held_out.labels).accuracy
    teacher_id = teacher.id if teacher else None
    lineage = Lineage(
        fitter_type.name, False, teacher_id, dataset.card.id, validation_accuracy=accuracy
    )
    return replace(tree, lineage=lineage, settings=msgspec.to_builtins(settings))


def oracle_of(storage: Storage, dataset: Entry, request: FitRequest) -> Policy | None:
    """Load the oracle or teacher that the request needs, if it needs one."""
    entry = oracle_entry(storage, dataset, request)
    return load_model(entry) if entry else None


def tree_view(card: DatasetCard, settings: FitterSettings) -> View:
    """Return the view that the dataset requires of a tree, or else the one in the settings."""
    thresholding = (settings.threshold, settings.threshold_level)
    view = card.tree_view or chosen_view(card.env, settings.view, *thresholding)
    return view.readable(card.env)

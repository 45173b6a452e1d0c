"""Fit a tree to a dataset."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
from msgspec import structs

from graybox.analysis.classification import classify
from graybox.envs.atari.probing.equivalent_actions import stand_ins
from graybox.envs.gym.env_batch import fastest_batch
from graybox.errors import GrayboxError, one_of
from graybox.fitters.improve.cma_es import Refiner
from graybox.fitters.improve.dagger import RoundPlayer, best_round, dagger, fit_once
from graybox.fitters.improve.feature_rounds import FeatureRounds
from graybox.fitters.improve.pixel_rounds import PixelRounds
from graybox.fitters.tabular.scaled_samples import ScaledSamples
from graybox.pipeline.dataset_samples import add_images, dataset_card, read_samples
from graybox.pipeline.defaults import resolved
from graybox.pipeline.fitting import make_fitter, scratch_samples, with_examples
from graybox.pipeline.oracle_lookup import oracle_entry
from graybox.play.policy import Policy
from graybox.progress import Progress
from graybox.settings.verbs import NEURAL_TYPES, TREE_TYPES, DistillSettings
from graybox.store.cards import DatasetCard
from graybox.store.entries import Entry
from graybox.store.image_dataset_file import read_images
from graybox.store.load_model import load_model
from graybox.store.storage import Storage
from graybox.trees.lineage import Lineage
from graybox.trees.tree import Tree
from graybox.views.view import FeatureView, ImageView, View, named_view


def distill(
    dataset: Entry,
    oracle: Policy | None,
    tree_type: str,
    settings: DistillSettings,
    progress: Progress,
    scratch: Path | None = None,
) -> Tree:
    """Samples are kept in the folder `scratch`, as the system's own is often held in memory."""
    tree_type, source = one_of(tree_type, TREE_TYPES, "tree type"), dataset_card(dataset)
    if (oracle is None or source.env.images) and settings.rounds:
        raise GrayboxError(
            f"DAgger asks the oracle about a game, and {dataset.name} has none. Leave --rounds out."
        )
    env = source.env
    settings = settings if oracle else structs.replace(settings, rounds=0)
    settings = resolved(settings, tree_type, env, source.steps)
    if env.images:
        return _distill_images(dataset, oracle, tree_type, settings, progress, scratch)
    env_batch = fastest_batch(env) if settings.refine and not env.is_atari else None
    if env_batch:
        env_batch.reset([0])  # Without an environment, it is better to fail before fitting.
    view = tree_view(source, settings)

    as_taken = settings.preset == "thesis" and not settings.temperature
    score_kind = "choice" if as_taken else source.score_kind
    with scratch_samples(env, view, score_kind, scratch) as samples:
        taken = read_samples(dataset, samples, settings.min_return, progress, as_taken=as_taken)
        if len(taken) == 1 and tree_type in NEURAL_TYPES:
            raise GrayboxError(
                f"Every step of {dataset.name} takes the action {env.actions[min(taken)]}, so an "
                f"{tree_type} has nothing to tell apart. Give it play with two actions or more."
            )
        if settings.merge:
            samples.merge_actions(stand_ins(env))
        recorded, rounds = len(samples), []
        fitter = make_fitter(tree_type, samples, settings)
        if oracle and settings.rounds:
            oracle = oracle.with_env(env)
            rounds_player: RoundPlayer = (
                PixelRounds(oracle, settings.seed)
                if env.is_atari
                else FeatureRounds(oracle, view, settings.seed)
            )
            rounds = list(dagger(fitter, samples, rounds_player, settings, progress))
            tree = best_round(rounds).tree
        else:
            tree = fit_once(fitter, samples, settings, partial(progress, "Fitting"))
        if env_batch:
            table = ScaledSamples.of(samples, settings, np.random.default_rng(settings.seed))
            refiner = Refiner(env_batch, table, settings.refine, settings.seed)
            tree = refiner.refine(tree, partial(progress, "Refining")).in_mode(tree.mode)
        elif settings.refine:
            from graybox.fitters.improve.ppo import refine_by_ppo

            tree = refine_by_ppo(
                tree, settings.refine, settings.seed, partial(progress, "Refining")
            )
        tree = with_examples(tree, samples, recorded)

    scores = tuple(played.score for played in rounds)
    return replace(
        tree,
        lineage=Lineage(tree_type, tree.lineage.refined, source.oracle, source.id, scores),
        settings={**msgspec.to_builtins(settings), "dataset": source.made.settings},
    )


def _distill_images(
    dataset: Entry,
    teacher: Policy | None,
    tree_type: str,
    settings: DistillSettings,
    progress: Progress,
    scratch: Path | None,
) -> Tree:
    env = dataset.card.env
    if teacher and teacher.env.images != env.images:
        raise GrayboxError(
            f"{settings.teacher or 'That teacher'} did not learn the images of {dataset.ref}. "
            f"Train a teacher with `gray train {dataset.ref} CNN 500k`."
        )
    taught, held_out = read_images(dataset, "train").without_validation()
    view = ImageView(*taught.images.shape[1:])
    with scratch_samples(env, view, "probabilities" if teacher else "choice", scratch) as samples:
        add_images(samples, taught, teacher)
        fitter = make_fitter(tree_type, samples, settings)
        tree = fit_once(fitter, samples, settings, partial(progress, "Fitting"))
    accuracy = classify(tree, held_out.images, held_out.labels).accuracy
    taught_by = teacher.id if teacher else None
    lineage = Lineage(tree_type, False, taught_by, dataset.card.id, validation_accuracy=accuracy)
    return replace(tree, lineage=lineage, settings=msgspec.to_builtins(settings))


def oracle_of(storage: Storage, dataset: Entry, settings: DistillSettings) -> Policy | None:
    entry = oracle_entry(storage, dataset, settings)
    return load_model(entry) if entry else None


def tree_view(source: DatasetCard, settings: DistillSettings) -> View:
    if settings.view:
        cut = (settings.threshold, settings.threshold_level)
        return named_view(settings.view, source.env.id or "", *cut)
    return source.tree_view or FeatureView(len(source.env.features))

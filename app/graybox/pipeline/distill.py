"""Fit a tree to a dataset."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
from msgspec import structs

from graybox.envs.fleet import fastest_fleet
from graybox.envs.views import FeatureView, View, named_view
from graybox.errors import GrayboxError, one_of
from graybox.fitters.dagger import Arena, best_round, dagger, fit_once
from graybox.fitters.feature_arena import FeatureArena
from graybox.fitters.pixel_arena import PixelArena
from graybox.fitters.refining import Refiner
from graybox.fitters.samples import WARM_UP_STEPS, Samples
from graybox.fitters.table import Table
from graybox.pipeline.fitting import make_fitter, resolved, scratch_samples, with_examples
from graybox.play.policy import Policy
from graybox.progress import Progress
from graybox.settings.verbs import TREE_TYPES, DistillSettings
from graybox.store.cards import DatasetCard, kind_of
from graybox.store.dataset_file import read_dataset
from graybox.store.entries import Entry
from graybox.store.files import reading
from graybox.store.models import load_model
from graybox.store.storage import Storage
from graybox.trees.lineage import Lineage
from graybox.trees.tree import Tree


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
    if oracle is None and settings.rounds:
        raise GrayboxError(
            f"DAgger asks the oracle, and {dataset.name} has none. Leave --rounds out."
        )
    env = source.env
    settings = resolved(settings if oracle else structs.replace(settings, rounds=0), tree_type, env)
    fleet = fastest_fleet(env) if settings.refine else None
    if fleet:
        fleet.reset([0])  # Without an environment, it is better to fail before fitting.
    view = tree_view(source, settings)

    with scratch_samples(env, view, source.score_kind, scratch) as samples:
        read_samples(dataset, samples, settings.min_return, progress)
        recorded, rounds = len(samples), []
        fitter = make_fitter(tree_type, samples, settings)
        if oracle and settings.rounds:
            oracle = oracle.with_env(env)
            arena: Arena = (
                PixelArena(oracle, settings.seed)
                if env.is_atari
                else FeatureArena(oracle, view, settings.seed)
            )
            rounds = list(dagger(fitter, samples, arena, settings, progress))
            tree = best_round(rounds).tree
        else:
            tree = fit_once(fitter, samples, settings, partial(progress, "Fitting"))
        if fleet:
            table = Table.of(samples, settings, np.random.default_rng(settings.seed))
            refiner = Refiner(fleet, table, settings.refine, settings.seed)
            tree = refiner.refine(tree, partial(progress, "Refining")).in_mode(settings.mode)
        tree = with_examples(tree, samples, recorded)

    scores = tuple(played.score for played in rounds)
    return replace(
        tree,
        lineage=Lineage(tree_type, tree.lineage.refined, source.oracle, source.id, scores),
        settings={**msgspec.to_builtins(settings), "dataset": source.made.settings},
    )


def dataset_card(dataset: Entry) -> DatasetCard:
    if not isinstance(dataset.card, DatasetCard):
        raise GrayboxError(
            f"{dataset.ref} is no dataset: its kind is {kind_of(dataset.card)}. "
            f"Record one with `gray generate {dataset.ref} 100000`."
        )
    return dataset.card


def oracle_of(storage: Storage, dataset: Entry, settings: DistillSettings) -> Policy | None:
    """The model that recorded a stored dataset, if the settings need it."""
    recorder = dataset_card(dataset).oracle
    if (
        recorder is None
        or settings.rounds == 0
        or (settings.preset == "paper" and not settings.rounds)
    ):
        return None
    entry = storage.with_id(recorder, near=dataset)
    if entry is None:
        raise GrayboxError(
            f"DAgger needs the oracle that recorded {dataset.ref}, and it is not in the storage. "
            "Put it back, or pass --rounds 0 to copy the recording alone."
        )
    return load_model(entry)


def tree_view(source: DatasetCard, settings: DistillSettings) -> View:
    if settings.view:
        return named_view(settings.view, source.env.id or "")
    return source.tree_view or FeatureView(len(source.env.features))


def read_samples(
    dataset: Entry, samples: Samples, min_return: float | None, progress: Progress
) -> None:
    card, done = dataset_card(dataset), 0
    if min_return is not None and not any(score >= min_return for score in card.returns):
        best = f"the best scored {max(card.returns):g}" if card.returns else "none has a score"
        raise GrayboxError(
            f"No finished episode of {dataset.name} reaches {min_return:g}: {best}. "
            "Lower --min-return, or leave it out."
        )
    first = WARM_UP_STEPS if card.env.is_atari else 0
    for recording in read_dataset(dataset.path, card):
        if min_return is None or (recording.finished and recording.score >= min_return):
            with reading(dataset.path):
                observations = recording.observations(samples.view)
            samples.add(observations[first:], recording.scores[first:])
        done += len(recording.actions)
        progress("Reading", done, card.steps)
    if not len(samples):
        raise GrayboxError(
            f"{dataset.name} has only {card.steps} steps, too few to learn from. "
            "Record more: 100000 is a good start."
        )

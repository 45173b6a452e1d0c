"""Explaining a stored model or dataset."""

from pathlib import Path

from graybox.envs.resolving import env_for_model
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.fitters.registry import suggested_fitter
from graybox.pipeline.explain.dataset_search import explain_dataset
from graybox.pipeline.explain.explain_oracle import explain
from graybox.pipeline.importing.options import ImportOptions
from graybox.progress import Progress
from graybox.settings.verbs import ExplainSettings
from graybox.store.cards import DatasetCard
from graybox.store.entries import Entry
from graybox.store.load_model import load_model
from graybox.trees.tree import Tree


def explain_entry(
    entry: Entry,
    options: ImportOptions,
    settings: ExplainSettings,
    progress: Progress,
    scratch: Path | None,
) -> Tree:
    if entry.card.env.domain == "images":
        raise GrayboxError(
            f"`explain` searches by play, and {entry.ref} belongs to labelled images. "
            f"Use `gray distill DATASET {suggested_fitter('images').name}`."
        )
    if options.statistics or options.frame_stack:
        raise GrayboxError(
            f"{entry.ref} already holds its statistics and its stack. Leave those flags out, "
            "or import the original file again with them."
        )
    env = _with_options(entry.card.env, options)
    if isinstance(entry.card, DatasetCard):
        return explain_dataset(entry, env, settings, progress)
    return explain(load_model(entry).with_env(env), settings, progress, scratch)


def _with_options(env: EnvSpec, options: ImportOptions) -> EnvSpec:
    return env_for_model(env, options.env, options.env_kwargs).with_names(
        options.feature_names, options.action_names
    )

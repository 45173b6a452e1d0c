"""Fit a tree to a dataset, and store it."""

from functools import partial
from tempfile import TemporaryFile

import msgspec
import numpy as np

from graybox.envs.games import short_id
from graybox.envs.views import named_view
from graybox.errors import GrayboxError, one_of
from graybox.fitters.dagger import dagger, fit_once
from graybox.fitters.samples import WARM_UP_STEPS, Samples
from graybox.fitters.sdt import SdtFitter
from graybox.oracles.device import choose_device
from graybox.play.policy import Policy
from graybox.progress import Progress
from graybox.settings.verbs import TREE_TYPES, DistillSettings
from graybox.store.cards import DatasetCard, Provenance, TreeCard, kind_of
from graybox.store.dataset_file import read_dataset
from graybox.store.entries import Entry
from graybox.store.files import reading
from graybox.store.models import load_model
from graybox.store.profiles import Profile
from graybox.store.storage import Storage
from graybox.store.tree_file import tree_id, write_tree


def distill(
    storage: Storage,
    profile: Profile,
    dataset: Entry,
    tree_type: str,
    settings: DistillSettings,
    name: str | None,
    progress: Progress,
) -> Entry:
    tree_type = one_of(tree_type, TREE_TYPES, "tree type")
    source = dataset.card
    if not isinstance(source, DatasetCard):
        raise GrayboxError(
            f"{dataset.ref} is no dataset: its kind is {kind_of(source)}. "
            f"Record one with `gray generate {dataset.ref} 100000`."
        )
    device = choose_device(settings.device)
    oracle = _oracle_of(storage, dataset, source) if settings.rounds else None
    profile.prepare(name)
    view = named_view(settings.view, source.env.id)

    # Beside the profile, because the system's temporary folder is often held in memory.
    with TemporaryFile(dir=profile.folder) as scratch:
        samples = Samples(source.env, view, source.score_kind, scratch)
        _read_samples(dataset, source, samples, progress)
        fitter = SdtFitter(samples, settings, device)
        if oracle is None:
            rounds = []
            tree = fit_once(fitter, samples, settings.prune, partial(progress, "Fitting"))
        else:
            rounds = list(dagger(fitter, samples, oracle, settings, progress))
            # On a tie the later round wins: it has seen more.
            tree = max(reversed(rounds), key=lambda played: played.score).tree

    card = TreeCard(
        id=tree_id(tree),
        env=tree.env,
        view=view,
        type=tree_type,
        mode=tree.mode,
        leaves=tree.shape.leaves,
        depth=int(tree.shape.depths.max()),
        oracle=source.oracle,
        dataset=source.id,
        round_scores=tuple(played.score for played in rounds),
        made=Provenance({**msgspec.to_builtins(settings), "dataset": source.made.settings}),
    )
    name = name or f"{short_id(tree.env.id)}_{tree_type}_{settings.depth}"
    return profile.add("tree", name, lambda path: write_tree(path, tree, card))


def _oracle_of(storage: Storage, dataset: Entry, card: DatasetCard) -> Policy:
    entry = storage.with_id(card.oracle, near=dataset)
    if entry is None:
        raise GrayboxError(
            f"DAgger needs the oracle that recorded {dataset.ref}, and it is not in the storage. "
            "Put it back, or pass --rounds 0 to copy the recording alone."
        )
    return load_model(entry)


def _read_samples(dataset: Entry, card: DatasetCard, samples: Samples, progress: Progress) -> None:
    done = 0
    for recording in read_dataset(dataset.path, card):
        with reading(dataset.path):
            observations = np.stack(list(map(samples.view.start(), recording.frames())))
        samples.add(observations[WARM_UP_STEPS:], recording.scores[WARM_UP_STEPS:])
        done += len(observations)
        progress("Reading", done, card.steps)
    if not len(samples):
        raise GrayboxError(
            f"{dataset.ref} has only {card.steps} steps, too few to learn from. "
            "Record more: 100000 is a good start."
        )

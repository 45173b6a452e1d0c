"""Reading a stored dataset into the samples that a tree is fitted to."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from graybox.analysis.classification import decide_all
from graybox.errors import GrayboxError
from graybox.fitters.samples import Samples
from graybox.play.parallel import LANES, interleave
from graybox.play.policy import Policy
from graybox.progress import Progress
from graybox.spaces.arrays import Action, Array, Legal
from graybox.store.cards import DatasetCard, kind_of
from graybox.store.dataset_file import read_dataset
from graybox.store.entries import Entry
from graybox.store.image_dataset_file import LabelledImages
from graybox.store.safe_files import reading
from graybox.views.view import View

_MIN_STEPS_FOR_WORKERS = 30_000
_MAX_FEATURE = 1e100


def dataset_card(dataset: Entry) -> DatasetCard:
    if not isinstance(dataset.card, DatasetCard):
        raise GrayboxError(
            f"{dataset.ref} is no dataset: its kind is {kind_of(dataset.card)}. "
            f"Record one with `gray generate {dataset.ref} 100000`."
        )
    return dataset.card


def read_samples(
    dataset: Entry,
    samples: Samples,
    min_return: float | None,
    progress: Progress,
    *,
    as_taken: bool = False,
) -> Action | None:
    """Add the dataset's steps to the samples. If all take the same action, return that action.

    With `as_taken`, the targets are the actions that were taken instead of the oracle's scores.
    """
    card, done = dataset_card(dataset), 0
    space, taken = card.env.action_space, list[Array]()
    if min_return is not None and not any(score >= min_return for score in card.returns):
        best = f"the best scored {max(card.returns):g}" if card.returns else "none has a score"
        raise GrayboxError(
            f"No finished episode of {dataset.name} reaches {min_return:g}: {best}. "
            "Lower --min-return, or leave it out."
        )
    shares = [range(index, card.episodes, LANES) for index in range(LANES)]
    jobs = [partial(_read_episodes, dataset, share, samples.view, min_return) for share in shares]
    warm_up = card.env.warm_up_steps
    in_workers = card.env.budget.uses_workers and card.steps >= _MIN_STEPS_FOR_WORKERS
    for observations, actions, scores, legal in interleave(jobs, apart=in_workers):
        if observations is not None:
            targets = space.scores_of(actions) if as_taken else scores
            samples.add(
                observations[warm_up:],
                targets[warm_up:],
                None if legal is None else legal[warm_up:],
            )
            taken.append(np.unique(actions, axis=0)[:2])
        done += len(actions)
        progress("Reading", done, card.steps)
    if not len(samples):
        raise GrayboxError(
            f"{dataset.name} has only {card.steps} steps, too few to learn from. "
            "Record more: 100000 is a good start."
        )
    distinct = space.unbatch(np.unique(np.concatenate(taken), axis=0))
    return distinct[0] if len(distinct) == 1 else None


def add_images(samples: Samples, labelled: LabelledImages, teacher: Policy | None) -> None:
    """Add the images to the samples. Their targets are the teacher's scores, or their labels."""
    label_scores = samples.env.action_space.scores_of(labelled.labels)
    samples.add(
        labelled.images, decide_all(teacher, labelled.images).scores if teacher else label_scores
    )


def _read_episodes(
    dataset: Entry, episodes: range, view: View, min_return: float | None
) -> Iterator[tuple[Array | None, Array, Array, Legal]]:
    """Yield each episode's observations, actions, action scores and masks.

    The observations are None if `min_return` is given and the episode is unfinished or scored less.
    """
    dataset = dataset.again()
    for recording in read_dataset(dataset.path, dataset_card(dataset), episodes):
        observations = None
        if min_return is None or (recording.finished and recording.score >= min_return):
            with reading(dataset.path):
                observations = recording.observations(view)
            if observations.dtype != np.uint8 and not (np.abs(observations) < _MAX_FEATURE).all():
                raise GrayboxError(
                    f"{dataset.ref} holds features that are NaN or over {_MAX_FEATURE:g}, "
                    "which no tree can weigh. Mend its environment or log, and make it again."
                )
        yield observations, recording.actions, recording.scores, recording.legal

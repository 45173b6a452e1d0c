"""Score a stored model on whole games, or on test images."""

from typing import Any

from msgspec.structs import replace

from graybox.analysis.classifying import Classification, classify
from graybox.analysis.scoring import Evaluation, score_games
from graybox.envs.catalogue import moved_to
from graybox.pipeline.images import images_of
from graybox.progress import Progress
from graybox.settings.verbs import EvaluateSettings
from graybox.store.entries import Entry, Score
from graybox.store.image_file import read_images
from graybox.store.models import load_model
from graybox.store.profiles import GALLERY
from graybox.store.storage import Storage


def evaluate(
    storage: Storage,
    model: Entry,
    settings: EvaluateSettings,
    env_kwargs: dict[str, Any],
    progress: Progress,
) -> Evaluation | Classification:
    """The score is noted beside a model of the user's, when it plays its own mode and environment.

    A score from more games is never replaced by one from fewer.
    """
    stored = load_model(model)
    policy = stored.in_mode(settings.mode or stored.mode)
    result: Evaluation | Classification
    if images := policy.env.images:
        moved_to(policy.env, None, env_kwargs)
        other = storage.resolve(settings.env) if settings.env else None
        dataset = images_of(storage, policy.env, other)
        test = read_images(dataset.path, "test")
        result = classify(policy, test.images, test.labels, settings.seed)
        share, at_home = result.accuracy, dataset.card.id == images.dataset
        mean, std, count = 100 * share, 100 * (share * (1 - share)) ** 0.5, result.images
    else:
        policy = policy.with_env(moved_to(stored.env, settings.env, env_kwargs))
        result = score_games(policy, settings.episodes, settings.seed, progress)
        mean, std, count = result.mean, result.std, result.episodes
        at_home = policy.env == stored.env
    notes = model.notes()
    outdone = notes.score is not None and notes.score.episodes > count
    as_stored = at_home and policy.mode == stored.mode
    if as_stored and not outdone and model.profile not in (None, GALLERY):
        model.write_notes(replace(notes, score=Score(mean, std, count, settings.seed, policy.mode)))
    return result

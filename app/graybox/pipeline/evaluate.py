"""Score a stored model on whole games, or on test images."""

from collections.abc import Callable
from typing import Any

from graybox.analysis.classification import Classification, classify
from graybox.analysis.scoring import Evaluation, score_games
from graybox.envs.images.spec import ImageSetSpec
from graybox.envs.resolving import env_for_model
from graybox.pipeline.importing.images import images_of
from graybox.progress import Progress
from graybox.settings.verbs import EvaluateSettings
from graybox.store.entries import Entry, Score
from graybox.store.image_dataset_file import read_images
from graybox.store.load_model import load_model
from graybox.store.profiles import GALLERY
from graybox.store.storage import Storage


def evaluate(
    storage: Storage,
    model: Entry,
    settings: EvaluateSettings,
    env_kwargs: dict[str, Any],
    progress: Progress,
    find: Callable[[Storage, str], Entry] = Storage.resolve,
) -> Evaluation | Classification:
    """Score a model on whole games or, if it is a classifier, on test images.

    The score is saved in the notes of a model in one of the user's profiles, if it played in its
    own mode and environment. `find` looks up another set of images, which `settings.env` may name.
    """
    stored = load_model(model)
    policy = stored.in_mode(settings.mode or stored.mode)
    result: Evaluation | Classification
    if isinstance(policy.env, ImageSetSpec):
        env_for_model(policy.env, None, env_kwargs)  # This refuses arguments, as images take none.
        other = find(storage, settings.env) if settings.env else None
        dataset = images_of(storage, policy.env, other)
        test = read_images(dataset, "test")
        result = classify(policy, test.images, test.labels, settings.seed)
        score = Score.of_images(100 * result.accuracy, result.images, settings.seed, policy.mode)
        is_own_env = dataset.card.id == policy.env.dataset
    else:
        policy = policy.with_env(env_for_model(stored.env, settings.env, env_kwargs))
        result = score_games(policy, settings.episodes, settings.seed, progress)
        score = Score(result.mean, result.std, result.episodes, settings.seed, policy.mode)
        is_own_env = policy.env == stored.env
    if is_own_env and policy.mode == stored.mode and model.profile not in (None, GALLERY):
        model.record_result(score=score)
    return result

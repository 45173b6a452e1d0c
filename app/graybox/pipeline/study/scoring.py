"""Scoring a study's models: once to choose among them, and once to report.

The keys of finished steps include these functions' names, so the names must never change.
"""

from itertools import islice

import numpy as np

from graybox.analysis.classification import classify
from graybox.analysis.scoring import returns_of
from graybox.envs.episode_starts import Purpose, Start, training_starts
from graybox.envs.spec import EnvSpec
from graybox.play.policy import Policy
from graybox.play.random_policy import RandomPolicy
from graybox.play.rollout import play
from graybox.progress import Progress
from graybox.store.entries import Entry
from graybox.store.image_dataset_file import read_images
from graybox.store.load_model import load_model
from graybox.store.profiles import Profile
from graybox.store.study_results import StudyScores

_COUNTED_MOVES, _COUNTED_GAMES = 2_000, 100


def score_play(
    _: Profile,
    progress: Progress,
    model: Entry | None,
    env: EnvSpec,
    episodes: int,
    choice_episodes: int,
) -> StudyScores:
    """Score a model on selection games and on fresh games. Without a model, score random play."""
    policy = load_model(model).with_env(env) if model else RandomPolicy(env)
    starts = islice(training_starts(0, Purpose.SELECTION, scrambled=False), choice_episodes)
    choice = returns_of(policy, [start.seed for start in starts], progress, "Choosing")
    returns = returns_of(policy, range(episodes), progress, "Playing")
    return StudyScores(float(choice.mean()), returns.tolist(), _action_counts(policy))


def score_images(_: Profile, progress: Progress, model: Entry, dataset: Entry) -> StudyScores:
    """Score a classifier on the validation images, for choosing, and on the test images."""
    policy = load_model(model)
    held_out, test = (
        classify(policy, images.images, images.labels)
        for images in (
            read_images(dataset, "train").split_validation()[1],
            read_images(dataset, "test"),
        )
    )
    prediction_counts = np.sum(test.confusion, axis=0).tolist()
    return StudyScores(100 * held_out.accuracy, [100 * test.accuracy], prediction_counts)


def _action_counts(policy: Policy) -> list[int]:
    moves = play(policy, map(Start, range(_COUNTED_GAMES)), emulators=1)
    actions = np.array([move.action for move in islice(moves, _COUNTED_MOVES)])
    return policy.env.action_space.histogram(actions)

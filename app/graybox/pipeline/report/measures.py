"""What a task's scores measure: the returns of games, or the share of test images read right."""

from collections.abc import Callable
from dataclasses import dataclass

from graybox.analysis.report_statistics import accuracy_interval, bootstrap_interval
from graybox.store.study_results import StudyScores, TaskResult


@dataclass(frozen=True)
class Measure:
    """A measure says how a report names a task's scores, and which statistics apply to them."""

    title: str
    interval_name: str
    interval: Callable[[StudyScores], tuple[float, float]]
    """The function that gives the 95 % interval of a model's mean."""
    actions_note: str
    has_episodes: bool
    """Whether a model has a score for each of many games, which can be plotted and tested."""


def measure_of(task: TaskResult) -> Measure:
    if images := task.test_images:
        return Measure(
            "Accuracy %",
            "Wilson's",
            lambda scores: accuracy_interval(scores.mean, images),
            "On the test images.",
            has_episodes=False,
        )
    return Measure(
        "Score",
        "the bootstrap's",
        lambda scores: bootstrap_interval(scores.returns),
        "In up to 2,000 moves of its own play.",
        has_episodes=True,
    )

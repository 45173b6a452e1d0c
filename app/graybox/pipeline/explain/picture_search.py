"""The search on the picture of any game but Atari's, where a step may take long to draw."""

from itertools import islice
from pathlib import Path

from graybox.analysis.relative_score import Baselines
from graybox.envs.episode_starts import Purpose, training_starts
from graybox.pipeline.dataset_samples import dataset_card
from graybox.pipeline.explain.candidates import Candidate
from graybox.pipeline.explain.pixel_search import map_search, scaled
from graybox.play.policy import Policy
from graybox.progress import Progress
from graybox.settings.verbs import ExplainSettings
from graybox.views.named_views import offered_view

_RECORDED_STEPS, _ROUND_STEPS, _EXAM_STEPS = 10_000, 2_000, 4_000
_FEWEST_GAMES, _MOST_GAMES = 4, 50


def search_picture(
    oracle: Policy, settings: ExplainSettings, progress: Progress, scratch: Path | None
) -> list[Candidate]:
    """Try trees of growing size. The shorter the oracle's games, the more an exam has."""
    with map_search(oracle, _RECORDED_STEPS, settings, progress, scratch) as search:
        recorded = dataset_card(search.dataset)
        affordable = _EXAM_STEPS * recorded.episodes // recorded.steps
        games = scaled(min(max(affordable, _FEWEST_GAMES), _MOST_GAMES), settings)
        starts = training_starts(settings.seed, Purpose.SELECTION, scrambled=False)
        baselines = Baselines(oracle, [start.seed for start in islice(starts, games)], progress)
        # A tree needs to see motion only if its oracle can.
        usual = "colour" if oracle.view.needs_only_the_frame else "colour-motion"
        view = settings.view or offered_view(oracle.env, usual)
        return search.grow(baselines, view, _ROUND_STEPS)

"""The search on a screen. On Atari it tries objects and weight maps on the same games."""

from itertools import islice
from pathlib import Path

from msgspec import structs

from graybox.analysis.relative_score import Baselines
from graybox.envs.episode_starts import Purpose, training_starts
from graybox.fitters.shaping.limits import TreeLimits
from graybox.objects.learning.learn_finder import NoObjectsError
from graybox.pipeline.explain.candidates import Candidate, Tried
from graybox.pipeline.explain.object_search import search_objects
from graybox.pipeline.explain.picture_search import search_picture
from graybox.pipeline.explain.pixel_search import search_pixels
from graybox.play.policy import Policy
from graybox.progress import Progress, with_heading
from graybox.settings.shape import check_unshaped, shaping_flags
from graybox.settings.verbs import ExplainSettings
from graybox.settings.view_names import OBJECTS
from graybox.views.found_objects import object_view
from graybox.views.named_views import has_objects

_SELECTION_GAMES = 16


def search_screen(
    oracle: Policy, settings: ExplainSettings, progress: Progress, scratch: Path | None
) -> Tried:
    if not has_objects(oracle.env) or settings.view not in (None, OBJECTS):
        check_unshaped(settings, has_objects=has_objects(oracle.env))
    if not has_objects(oracle.env):
        return Tried(search_picture(oracle, settings, progress, scratch))
    if shaping_flags(settings):
        settings = structs.replace(settings, view=OBJECTS)  # No weight map could obey them.
    view, why_no_objects = None, None
    if settings.view in (None, OBJECTS):
        progress("Finding objects", 0, 1)
        try:
            view = object_view(oracle.env)
        except NoObjectsError as error:
            if settings.view:
                raise
            why_no_objects = str(error)
        progress("Finding objects", 1, 1, ", ".join(view.finder.names) if view else "none")
    limits = TreeLimits.of(settings, oracle.env, view) if view else TreeLimits()

    starts = training_starts(settings.seed, Purpose.SELECTION, scrambled=False)
    games = max(2, round(settings.effort * _SELECTION_GAMES))
    baselines = Baselines(oracle, [start.seed for start in islice(starts, games)], progress)
    candidates: list[Candidate] = []
    if view:
        report = with_heading("Objects", progress)
        candidates += search_objects(oracle, view, limits, baselines, settings, report)
    if settings.view != OBJECTS:
        report = with_heading("Maps", progress)
        candidates += search_pixels(oracle, baselines, settings, report, scratch)
    return Tried(candidates, why_no_objects, stores_copy=True)

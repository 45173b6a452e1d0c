"""A preview shows what a model would see of an Atari game, with a form's settings."""

import numpy as np
from msgspec import Struct

from graybox.envs.atari.screen_size import SCREEN
from graybox.envs.gym_ids import find_registration, is_atari
from graybox.envs.resolving import resolve_env
from graybox.envs.spec import EnvSpec
from graybox.exports.inlined_html import data_url
from graybox.fitters.fit_request import FitRequest
from graybox.fitters.registry import suggested_fitter
from graybox.fitters.resolve_settings import resolve_settings
from graybox.fitters.shared_settings import FitterSettings
from graybox.pipeline.find_objects import find_objects
from graybox.replay.pictures import encode_png
from graybox.settings.fields import parse_settings
from graybox.settings.verbs import TrainSettings
from graybox.settings.view_names import OBJECTS, ORACLE_VIEWS
from graybox.spaces.arrays import Image
from graybox.store.storage import Storage
from graybox.views.named_views import has_named_views, named_view
from graybox.views.plane_views import PixelView
from graybox.web.lab.job_forms import JobForm

_MOVES = 140


class Plane(Struct):
    name: str
    png: str


class Preview(Struct):
    view: str
    screen: str
    rows: tuple[int, int]
    """The range of the screen's rows that the view does not crop away."""
    size: tuple[int, int]
    follows: bool
    planes: list[Plane]


class ObjectsPreview(Struct):
    kinds: list[str]
    doubts: tuple[str, ...]
    picture: str


def preview_of(storage: Storage, form: JobForm) -> Preview | ObjectsPreview | None:
    """Return the preview, or None if the form's environment has no named views."""
    settings: FitterSettings | TrainSettings
    if form.verb == "distill":
        env = storage.resolve_stored(form.source).card.env
        if not has_named_views(env):
            return None
        # The view is the same for every fitter that takes it, whichever the form has chosen.
        request = FitRequest.parse(suggested_fitter(env.domain).name, form.settings)
        settings = resolve_settings(request, env)
        if (name := str(settings.view)) == OBJECTS:
            found = find_objects(env)
            kinds = [kind.name for kind in found.kinds]
            return ObjectsPreview(kinds, found.doubts, data_url("png", found.png))
    else:
        registration, settings = (
            find_registration(form.source),
            parse_settings(TrainSettings, form.settings),
        )
        if not (registration and is_atari(registration)) or settings.start:
            return None
        env, name = resolve_env(registration.id), settings.view or ORACLE_VIEWS[settings.preset]
    view = named_view(name, env.id or "", settings.threshold, settings.threshold_level)
    return _preview_after_random_play(env, name, view)


def _preview_after_random_play(env: EnvSpec, name: str, view: PixelView) -> Preview:
    engine, observe = env.make_engine(), view.start()
    step = engine.reset(0)
    seen = observe(step.frame)
    for move in np.random.default_rng(0).integers(env.action_space.size, size=_MOVES).tolist():
        if not step.over:
            step = engine.step(move)
            seen = observe(step.frame)
    planes = [
        Plane(title, _png_url(np.dstack([plane] * 3)))
        for title, plane in zip(view.planes, seen, strict=True)
    ]
    rows, (height, width) = view.screen_rows(SCREEN.height), seen.shape[1:]
    return Preview(name, _png_url(step.frame), rows, (width, height), bool(view.follow), planes)


def _png_url(picture: Image) -> str:
    return data_url("png", encode_png(picture))

"""A preview shows what a model would see of a game's picture, with a form's settings."""

import numpy as np
from msgspec import Struct

from graybox.envs.gym_ids import find_registration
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
from graybox.spaces.arrays import Image, legal_rows
from graybox.store.storage import Storage
from graybox.views.named_views import chosen_view, has_named_views, offered_view, picture_of
from graybox.views.view import View
from graybox.web.lab.job_forms import JobForm

_MOVES = 140


class Plane(Struct):
    name: str
    png: str


class Preview(Struct):
    view: str
    screen: str
    height: int
    shape: float
    """The width of the screen over its height, as it is to be shown."""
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
    name: str | None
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
        if not registration or settings.start:
            return None
        if not has_named_views(env := resolve_env(registration.id)):
            return None
        name = settings.view or _oracle_view(env, settings.preset)
    view = chosen_view(env, name, settings.threshold, settings.threshold_level)
    return _preview_after_random_play(env, name or "the whole picture", view)


def _oracle_view(env: EnvSpec, preset: str) -> str | None:
    """Name the view that training would choose, without the slow import of its recipes."""
    if not picture_of(env):
        return ORACLE_VIEWS[preset]
    return None if preset == "sb3" else offered_view(env, ORACLE_VIEWS[preset])


def _preview_after_random_play(env: EnvSpec, name: str, view: View) -> Preview:
    engine, observe = env.make_engine(), view.start()
    step = engine.reset(0)
    seen = observe(step.frame)
    space, rngs = env.action_space, [np.random.default_rng(0)]
    for _ in range(_MOVES):
        if not step.over:
            step = engine.step(space.unbatch(space.sample(rngs, legal_rows(step.legal, None)))[0])
            seen = observe(step.frame)
    planes = [
        Plane(title, _png_url(np.dstack([plane] * 3)))
        for title, plane in zip(view.planes, seen, strict=True)
    ]
    picture = engine.picture(step)
    assert picture is not None
    height, width = picture.shape[:2]
    layout = view.layout(height, width)
    assert layout
    return Preview(
        view=name,
        screen=_png_url(picture),
        height=height,
        shape=1 if env.display.aspect else width / height,
        rows=(layout.screen.top, layout.screen.bottom),
        size=(seen.shape[2], seen.shape[1]),
        follows=layout.player is not None,
        planes=planes,
    )


def _png_url(picture: Image) -> str:
    return data_url("png", encode_png(picture))

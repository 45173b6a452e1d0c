"""What a model would see of an Atari game, with a form's settings."""

import numpy as np
from msgspec import Struct

from graybox.envs.gym_ids import find_registration, is_atari
from graybox.envs.resolving import make_engine, resolve_env
from graybox.envs.spec import EnvSpec, Image
from graybox.exports.standalone_html import data_url
from graybox.pipeline.defaults import resolved
from graybox.replay.pictures import encode_png
from graybox.settings.fields import parse_settings
from graybox.settings.verbs import DistillSettings, TrainSettings
from graybox.settings.view_names import ORACLE_VIEWS
from graybox.store.storage import Storage
from graybox.views.view import SCREEN_HEIGHT, PixelView, named_view
from graybox.web.lab.job_forms import JobForm

_MOVES = 140


class Plane(Struct):
    name: str
    png: str


class Preview(Struct):
    view: str
    screen: str
    rows: tuple[int, int]
    """Of the screen, that are not cropped away."""
    size: tuple[int, int]
    follows: bool
    planes: list[Plane]


def preview_of(storage: Storage, form: JobForm) -> Preview | None:
    """None where the form names no Atari game."""
    if form.verb == "distill":
        env = storage.registered(form.source).card.env
        if not env.is_atari:
            return None
        tree = resolved(parse_settings(DistillSettings, form.settings), "sdt", env)
        name, cut = str(tree.view), (tree.threshold, tree.threshold_level)
    else:
        entry, oracle = find_registration(form.source), parse_settings(TrainSettings, form.settings)
        if not (entry and is_atari(entry)) or oracle.start:
            return None
        env = resolve_env(entry.id)
        name = oracle.view or ORACLE_VIEWS[oracle.preset]
        cut = (oracle.threshold, oracle.threshold_level)
    return _played(env, name, named_view(name, env.id or "", *cut))


def _played(env: EnvSpec, name: str, view: PixelView) -> Preview:
    engine, observe = make_engine(env), view.start()
    step = engine.reset(0)
    seen = observe(step.frame)
    for move in np.random.default_rng(0).integers(len(env.actions), size=_MOVES).tolist():
        if not step.over:
            step = engine.step(move)
            seen = observe(step.frame)
    planes = [
        Plane(title, _address(np.dstack([plane] * 3)))
        for title, plane in zip(view.planes, seen, strict=True)
    ]
    rows, (height, width) = view.screen_rows(SCREEN_HEIGHT), seen.shape[1:]
    return Preview(name, _address(step.frame), rows, (width, height), bool(view.follow), planes)


def _address(picture: Image) -> str:
    return data_url("png", encode_png(picture))

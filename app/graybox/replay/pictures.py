"""Pictures of a game."""

import os
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock

import cv2
import msgspec
import numpy as np

from graybox.envs.engine import Engine, Step
from graybox.envs.images.drawn_digits import drawn_digits
from graybox.envs.resolving import make_engine
from graybox.envs.spec import Action, EnvSpec, Image
from graybox.errors import GrayboxError

_ATARI_MOVES, _OTHER_MOVES = 140, 25
_OPENING = 10  # The console's power-on picture is no part of the game.
_COVER_DIGITS = np.array([[7, 2, 11, 0], [14, 19, 25, 3], [16, 8, 12, 27]])
_FLAT_ART = (
    *(cv2.IMWRITE_PNG_COMPRESSION, 1),
    *(cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_DEFAULT),
    *(cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE),
)
"""On games these are faster than OpenCV's own settings, and give smaller files."""
_drawing = Lock()  # pygame is not made for threads.


@dataclass(frozen=True)
class Stills:
    moment: bytes
    """A frame of random play."""
    scene: bytes
    """An Atari game without what moves in it."""


def draw_offscreen() -> None:
    """Environments draw with pygame, which must open no window or sound card, nor eat SIGTERM."""
    os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy", SDL_NO_SIGNAL_HANDLERS="1")


def png_of(engine: Engine, step: Step) -> bytes | None:
    with _drawing:
        picture = engine.picture(step)
    return None if picture is None else encode_png(picture)


def stills_of(env: EnvSpec) -> Stills | None:
    """None for an environment that is not at hand, or cannot draw."""
    try:
        return _stills_of(msgspec.json.encode(env))
    except GrayboxError:
        return None


@lru_cache(maxsize=64)
def _stills_of(env_json: bytes) -> Stills | None:
    env = msgspec.json.decode(env_json, type=EnvSpec)
    if env.images:
        digits = drawn_digits(env.images)[0][_COVER_DIGITS]
        cover = np.vstack([np.hstack(list(row)) for row in digits])
        return Stills(*(encode_png(np.dstack([gray] * 3)) for gray in (cover, 0 * digits[0, 0])))
    engine, rng = make_engine(env, draws=True), np.random.default_rng(0)
    steps = [engine.reset(0)]
    while len(steps) <= (_ATARI_MOVES if env.is_atari else _OTHER_MOVES) and not steps[-1].over:
        move: Action = (
            np.array(rng.uniform(*env.limits))
            if env.bounds
            else int(rng.integers(len(env.actions)))
        )
        steps.append(engine.step(move))
    moment = png_of(engine, steps[-1])
    if moment is None or not env.is_atari:
        return Stills(moment, moment) if moment else None
    scene = np.median([step.frame for step in steps[_OPENING + 1 :: 10]], axis=0)
    return Stills(moment, encode_png(scene.astype(np.uint8)))


def encode_png(picture: Image) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), _FLAT_ART)[1].tobytes()


def decode_png(png: bytes) -> Image:
    return np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR_RGB))

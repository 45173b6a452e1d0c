"""Pictures of a game."""

import os
from functools import lru_cache

import cv2
import msgspec
import numpy as np

from graybox.envs.record import EnvRecord
from graybox.envs.record_reading import env_from
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.spaces.arrays import Image

_FLAT_ART = (
    *(cv2.IMWRITE_PNG_COMPRESSION, 1),
    *(cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_DEFAULT),
    *(cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE),
)
"""On games these are faster than OpenCV's own settings, and give smaller files."""


def draw_offscreen() -> None:
    """Environments draw with pygame, which must open no window or sound card, nor eat SIGTERM."""
    os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy", SDL_NO_SIGNAL_HANDLERS="1")


def encode_png(picture: Image) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), _FLAT_ART)[1].tobytes()


def decode_png(png: bytes) -> Image:
    return np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR_RGB))


def still_png(env: EnvSpec, which: str) -> bytes | None:
    """Return its `cover` or its `scene`, or None if it is not at hand or cannot draw."""
    try:
        return _still_pngs(msgspec.json.encode(env.record())).get(which)
    except GrayboxError:
        return None


@lru_cache(maxsize=64)
def _still_pngs(record: bytes) -> dict[str, bytes]:
    stills = env_from(msgspec.json.decode(record, type=EnvRecord)).stills()
    return {"cover": encode_png(stills.cover), "scene": encode_png(stills.scene)} if stills else {}

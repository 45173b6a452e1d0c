"""This module encodes and decodes a game's pictures, and gives an environment's still pictures."""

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

_PNG_SETTINGS = (
    *(cv2.IMWRITE_PNG_COMPRESSION, 1),
    *(cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_DEFAULT),
    *(cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE),
)
"""These PNG settings are faster on game pictures than OpenCV's own, and give smaller files."""


def draw_offscreen() -> None:
    """Keep pygame from opening a window or a sound card, and from swallowing SIGTERM."""
    # SDL takes the first driver of a list. highway-env draws nothing if the name is just "dummy".
    drivers = {"SDL_VIDEODRIVER": "dummy,offscreen", "SDL_AUDIODRIVER": "dummy"}
    os.environ.update(drivers, SDL_NO_SIGNAL_HANDLERS="1")


def encode_png(picture: Image) -> bytes:
    bgr = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".png", bgr, _PNG_SETTINGS)[1].tobytes()


def decode_png(png: bytes) -> Image:
    return np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR_RGB))


def png_size(png: bytes) -> tuple[int, int]:
    """Return the width and the height that a PNG's header gives, without decoding it."""
    return int.from_bytes(png[16:20]) or 1, int.from_bytes(png[20:24]) or 1


def still_png(env: EnvSpec, which: str) -> bytes | None:
    """Return the environment's `cover` or `scene`, or None if it is missing or cannot draw."""
    try:
        return _still_pngs(msgspec.json.encode(env.record())).get(which)
    except GrayboxError:
        return None


@lru_cache(maxsize=64)
def _still_pngs(record: bytes) -> dict[str, bytes]:
    stills = env_from(msgspec.json.decode(record, type=EnvRecord)).stills()
    return {"cover": encode_png(stills.cover), "scene": encode_png(stills.scene)} if stills else {}

"""This module encodes and decodes a game's pictures, and gives an environment's still pictures."""

import os
from functools import lru_cache

import cv2
import msgspec
import numpy as np
from isal import isal_zlib

from graybox.envs.record import EnvRecord
from graybox.envs.record_reading import env_from
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.spaces.arrays import Image

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_EIGHT_BIT_RGB = bytes([8, 2, 0, 0, 0])


def draw_offscreen() -> None:
    """Keep pygame from opening a window or a sound card, and from swallowing SIGTERM."""
    # SDL takes the first driver of a list. highway-env draws nothing if the name is just "dummy".
    drivers = {"SDL_VIDEODRIVER": "dummy,offscreen", "SDL_AUDIODRIVER": "dummy"}
    os.environ.update(drivers, SDL_NO_SIGNAL_HANDLERS="1")


def encode_png(picture: Image) -> bytes:
    """OpenCV's encoder takes as long as the emulator. ISA-L takes an eighth of that."""
    height, width = picture.shape[:2]
    rows = np.zeros((height, 1 + 3 * width), np.uint8)  # Each begins with 0, for no filter.
    rows[:, 1:] = cv2.cvtColor(picture, cv2.COLOR_RGBA2RGB).reshape(height, -1)
    header = b"IHDR" + width.to_bytes(4) + height.to_bytes(4) + _EIGHT_BIT_RGB
    chunks = (header, b"IDAT" + isal_zlib.compress(rows.data, 1), b"IEND")
    return _PNG_SIGNATURE + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + isal_zlib.crc32(chunk).to_bytes(4)
        for chunk in chunks
    )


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

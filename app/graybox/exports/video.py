"""This module encodes a sequence of pictures as MP4 or GIF."""

from collections.abc import Iterator
from itertools import chain, product
from pathlib import Path

import av
import numpy as np
from PIL import Image as Pillow

from graybox.spaces.arrays import Image

_COLOUR_CUBE = [level for colour in product((0, 64, 128, 192, 255), repeat=3) for level in colour]
_FIRST_FRAME_COLOURS = 128


def write_video(path: Path, file_format: str, pictures: Iterator[Image], fps: int) -> int:
    """Write the pictures to `path`, and return how many there were."""
    first, count = next(pictures), 0
    palette = _palette(first) if file_format == "gif" else None
    with av.open(str(path), "w", file_format) as container:
        stream = container.add_stream("gif" if palette else "libx264", fps)
        assert isinstance(stream, av.VideoStream)
        stream.height, stream.width = first.shape[:2]
        stream.pix_fmt = "pal8" if palette else "yuv420p"
        stream.options = {} if palette else {"preset": "veryfast", "crf": "20"}
        for picture in chain([first], pictures):
            frame = _indexed(picture, palette) if palette else av.VideoFrame.from_ndarray(picture)
            frame.pts, count = count, count + 1
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return count


def _palette(first: Image) -> Pillow.Image:
    """Return one palette for all frames, so that a GIF stores only what changes.

    It holds the first frame's colours, and a colour cube for later scenes.
    """
    palette = Pillow.fromarray(first).quantize(_FIRST_FRAME_COLOURS)
    palette.putpalette([*(palette.getpalette() or [])[: 3 * _FIRST_FRAME_COLOURS], *_COLOUR_CUBE])
    return palette


def _indexed(picture: Image, palette: Pillow.Image) -> av.VideoFrame:
    indices = Pillow.fromarray(picture).quantize(palette=palette, dither=Pillow.Dither.NONE)
    colours = np.reshape(palette.getpalette() or [], (-1, 3))
    argb = np.zeros((256, 4), np.uint8)
    argb[: len(colours), 0], argb[: len(colours), 1:] = 255, colours
    return av.VideoFrame.from_ndarray((np.asarray(indices), argb), "pal8")  # type: ignore[arg-type]

"""Figures, one after another, as MP4 or GIF."""

from collections.abc import Iterator
from itertools import chain, product
from pathlib import Path

import av
import numpy as np
from PIL import Image as Pillow

from graybox.spaces.arrays import Image

_CUBE = [level for colour in product((0, 64, 128, 192, 255), repeat=3) for level in colour]
_OWN_COLOURS = 128


def write_video(path: Path, file_format: str, pictures: Iterator[Image], fps: int) -> int:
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
    """One for all frames, so that a GIF stores only what changes. The cube is for later scenes."""
    palette = Pillow.fromarray(first).quantize(_OWN_COLOURS)
    palette.putpalette([*(palette.getpalette() or [])[: 3 * _OWN_COLOURS], *_CUBE])
    return palette


def _indexed(picture: Image, palette: Pillow.Image) -> av.VideoFrame:
    indices = Pillow.fromarray(picture).quantize(palette=palette, dither=Pillow.Dither.NONE)
    colours = np.reshape(palette.getpalette() or [], (-1, 3))
    argb = np.zeros((256, 4), np.uint8)
    argb[: len(colours), 0], argb[: len(colours), 1:] = 255, colours
    return av.VideoFrame.from_ndarray((np.asarray(indices), argb), "pal8")  # type: ignore[arg-type]

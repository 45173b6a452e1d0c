"""A frame's PNG holds exactly the picture, for readers other than Graybox's own too."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from graybox.replay.pictures import decode_png, encode_png, png_size


@pytest.mark.parametrize("shape", [(1, 1, 3), (210, 160, 3), (7, 5, 4), (9, 4)])
def test_a_picture_comes_back_whole_in_colour(shape):
    picture = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)[::-1]
    png, wanted = encode_png(picture), np.asarray(Image.fromarray(picture).convert("RGB"))
    Image.open(BytesIO(png)).verify()
    assert np.array_equal(Image.open(BytesIO(png)), wanted)
    assert np.array_equal(decode_png(png), wanted)
    assert png_size(png) == (shape[1], shape[0])

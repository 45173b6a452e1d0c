"""The console's colour codes, of which the emulator's screen holds one byte for each pixel."""

from typing import Any, cast

import cv2
import numpy as np

from graybox.envs.atari.emulator_pool import borrow
from graybox.envs.atari.screen_size import SCREEN
from graybox.spaces.arrays import Array, Image

_NTSC_COLOURS = bytes.fromhex(
    "000000 4a4a4a 6f6f6f 8e8e8e aaaaaa c0c0c0 d6d6d6 ececec "
    "484800 69690f 86861d a2a22a bbbb35 d2d240 e8e84a fcfc54 "
    "7c2c00 904811 a26221 b47a30 c3903d d2a44a dfb755 ecc860 "
    "901c00 a33915 b55328 c66c3a d5824a e39759 f0aa67 fcbc74 "
    "940000 a71a1a b83232 c84848 d65c5c e46f6f f08080 fc9090 "
    "840064 97197a a8308f b846a2 c659b3 d46cc3 e07cd2 ec8ce0 "
    "500084 68199a 7d30ad 9246c0 a459d0 b56ce0 c57cee d48cfc "
    "140090 331aa3 4e32b5 6848c6 7f5cd5 956fe3 a980f0 bc90fc "
    "000094 181aa7 2d32b8 4248c8 545cd6 656fe4 7580f0 8490fc "
    "001c88 183b9d 2d57b0 4272c2 548ad2 65a0e1 75b5ef 84c8fc "
    "003064 185080 2d6d98 4288b0 54a0c5 65b7d9 75cceb 84e0fc "
    "004030 18624e 2d8169 429e82 54b899 65d1ae 75e7c2 84fcd4 "
    "004400 1a661a 328432 48a048 5cba5c 6fd26f 80e880 90fc90 "
    "143c00 355f18 527e2d 6e9c42 87b754 9ed065 b4e775 c8fc84 "
    "303800 505916 6d762b 88923e a0ab4f b7c25f ccd86e e0ec7c "
    "482c00 694d14 866a26 a28638 bb9f47 d2b656 e8cc63 fce070 "
)
"""The RGB colours that the emulator shows for an NTSC game, with a row for each hue."""
# Such a game has only even codes. Each colour is padded, as NumPy moves four bytes fastest.
_PALETTE = (
    np.pad(np.frombuffer(_NTSC_COLOURS, np.uint8).reshape(-1, 3), [(0, 0), (0, 1)])
    .view(np.uint32)
    .repeat(2)
)


def paint(codes: Array) -> Image:
    """Turn two screens of codes, as (2, height, width), into the brighter of the two in RGB."""
    earlier, last = _PALETTE.take(codes[..., None]).view(np.uint8)
    return cast(Image, cv2.cvtColor(np.maximum(earlier, last), cv2.COLOR_RGBA2RGB))


def can_paint(env_id: str, kwargs: dict[str, Any]) -> bool:
    """Tell whether a game's screen has the usual size, and `paint` gives the emulator's colours.

    The emulator does not say which palette it uses, so the first screen decides. Palettes may share
    their grays, so a gray screen proves nothing.
    """
    emulator = borrow(env_id, kwargs)
    ale = emulator.atari.ale
    ale.reset_game()
    codes, screen = ale.getScreen(), ale.getScreenRGB()
    emulator.give_back()
    return (
        screen.shape == SCREEN.shape
        and bool(np.ptp(screen, axis=2).any())
        and np.array_equal(paint(np.stack([codes, codes])), screen)
    )

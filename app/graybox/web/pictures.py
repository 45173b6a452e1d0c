"""Still pictures of a game."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from graybox.envs.engine import Engine, Image, resolve_env

_MOVES = 140
_OPENING = 10  # The console's power-on picture is no part of the game.


@dataclass(frozen=True)
class Stills:
    moment: bytes
    """A frame of random play."""
    scene: bytes
    """The game without what moves in it."""


def encode_png(frame: Image) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))[1].tobytes()


@cache
def stills_of(env_id: str) -> Stills:
    engine = Engine(resolve_env(env_id))
    engine.reset(0)
    moves = np.random.default_rng(0).integers(len(engine.env.actions), size=_MOVES)
    frames = [engine.step(move).frame for move in moves.tolist()]
    scene = np.median(frames[_OPENING::10], axis=0).astype(np.uint8)
    return Stills(encode_png(frames[-1]), encode_png(scene))

"""A recorded episode. Its frames stay compressed, and are unpacked one at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from zstandard import ZstdCompressor, ZstdDecompressor

from graybox.envs.engine import Image
from graybox.envs.starts import Start
from graybox.play.policy import Floats, Ints
from graybox.play.rollout import Move


@dataclass(frozen=True)
class Recording:
    start: Start
    frame_shape: tuple[int, ...]
    packed_frames: bytes
    """One Zstandard stream of each frame XOR the one before."""
    actions: Ints
    """(steps,)"""
    rewards: Floats
    """(steps,)"""
    scores: Floats
    """(steps, actions)"""
    score: float
    finished: bool

    def frames(self) -> Iterator[Image]:
        frame = np.zeros(self.frame_shape, np.uint8)
        with ZstdDecompressor().stream_reader(self.packed_frames) as stream:
            for _ in self.actions:
                change = np.frombuffer(stream.read(frame.size), np.uint8)
                frame = frame ^ change.reshape(frame.shape)
                yield frame


class Recorder:
    """Collects the moves of one episode."""

    def __init__(self, first: Move) -> None:
        self._episode = first.episode
        self._frame = np.zeros_like(first.frame)
        self._compressor = ZstdCompressor(level=1).compressobj()
        self._packed = bytearray()
        self._actions: list[int] = []
        self._rewards: list[float] = []
        self._scores: list[Floats] = []

    def add(self, move: Move) -> None:
        self._packed += self._compressor.compress((move.frame ^ self._frame).data)
        self._frame = move.frame
        self._actions.append(move.action)
        self._rewards.append(move.episode.step.reward)
        self._scores.append(move.scores)

    def finish(self) -> Recording:
        return Recording(
            start=self._episode.start,
            frame_shape=self._frame.shape,
            packed_frames=bytes(self._packed) + self._compressor.flush(),
            actions=np.array(self._actions, np.uint8),
            rewards=np.array(self._rewards, np.float32),
            scores=np.array(self._scores, np.float32),
            score=self._episode.score,
            finished=self._episode.step.over,
        )


def record(moves: Iterator[Move]) -> Iterator[Recording]:
    """Each episode as it ends, then those that were cut short."""
    recorders: dict[object, Recorder] = {}
    for move in moves:
        if move.episode not in recorders:
            recorders[move.episode] = Recorder(move)
        recorders[move.episode].add(move)
        if move.episode.step.over:
            yield recorders.pop(move.episode).finish()
    for recorder in recorders.values():
        yield recorder.finish()

"""A recorded episode. Its frames stay compressed, and are unpacked one at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod

import numpy as np
from zstandard import ZstdCompressor, ZstdDecompressor

from graybox.envs.episode_starts import Start
from graybox.envs.spec import EnvSpec
from graybox.play.rollout import Move
from graybox.spaces.arrays import Action, Array, Floats, Legal, stack_legal
from graybox.views.view import View


@dataclass(frozen=True)
class Recording:
    start: Start
    frame_shape: tuple[int, ...]
    frame_dtype: str
    packed_frames: bytes
    """A Zstandard stream that holds each frame XORed with the one before."""
    actions: Array
    """The actions, as (steps,) or (steps, controls)."""
    rewards: Floats
    """The reward of each action, as (steps,)."""
    scores: Floats
    """The policy's scores at each step, as (steps, actions)."""
    score: float
    finished: bool
    legal: Legal = None
    """The mask at each step, as (steps, actions)."""

    def frames(self) -> Iterator[Array]:
        dtype = np.dtype(self.frame_dtype)
        content = np.zeros(prod(self.frame_shape) * dtype.itemsize, np.uint8)
        with ZstdDecompressor().stream_reader(self.packed_frames) as stream:
            for _ in self.actions:
                content = content ^ np.frombuffer(stream.read(content.size), np.uint8)
                yield content.view(dtype).reshape(self.frame_shape)

    def observations(self, view: View) -> Array:
        """Return the frames as seen through a view, as (steps, *view.shape)."""
        return np.stack(list(map(view.start(), self.frames(), [None, *self.actions])))


class FramePacker:
    def __init__(self) -> None:
        self._context = ZstdCompressor(level=1)
        self._begin()

    def _begin(self) -> None:
        self._before: Array | int = 0
        self._compressor = self._context.compressobj()
        self._packed = bytearray()

    def add(self, frame: Array) -> None:
        content = np.ascontiguousarray(frame).view(np.uint8)
        self._packed += self._compressor.compress((content ^ self._before).data)
        self._before = content

    def add_all(self, frames: Array) -> None:
        """Add frames of shape (steps, numbers) at once."""
        content = np.ascontiguousarray(frames).view(np.uint8)
        changes = content.copy()
        changes[0] ^= self._before
        changes[1:] ^= content[:-1]
        self._packed += self._compressor.compress(changes.data)
        self._before = content[-1]

    def finish(self) -> bytes:
        """Return the packed frames, and begin another episode."""
        self._packed += self._compressor.flush()
        packed = bytes(self._packed)
        self._begin()
        return packed


class Recorder:
    """A recorder collects the moves of one episode."""

    def __init__(self, env: EnvSpec, first: Move) -> None:
        self._env = env
        self._episode = first.episode
        self._frame_shape = first.frame.shape
        self._frames = FramePacker()
        self._actions: list[Action] = []
        self._rewards: list[float] = []
        self._scores: list[Floats] = []
        self._masks: list[Legal] = []

    def add(self, move: Move) -> None:
        self._frames.add(move.frame)
        self._actions.append(move.action)
        self._rewards.append(move.episode.step.reward)
        self._scores.append(move.scores)
        self._masks.append(move.legal)

    def finish(self) -> Recording:
        return Recording(
            start=self._episode.start,
            frame_shape=self._frame_shape,
            frame_dtype=self._env.observation_space.dtype,
            packed_frames=self._frames.finish(),
            actions=np.array(self._actions, self._env.action_space.dtype),
            rewards=np.array(self._rewards, np.float32),
            scores=np.array(self._scores, np.float32),
            score=self._episode.score,
            finished=self._episode.step.over,
            legal=stack_legal(self._masks),
        )


class Recorders:
    """This keeps a recorder for each of several episodes that are played at once."""

    def __init__(self, env: EnvSpec) -> None:
        self._env = env
        self._open: dict[object, Recorder] = {}

    def add(self, move: Move) -> Recording | None:
        """Add a move, and return the episode's recording if the move ends it."""
        if move.episode not in self._open:
            self._open[move.episode] = Recorder(self._env, move)
        self._open[move.episode].add(move)
        return self._open.pop(move.episode).finish() if move.episode.step.over else None

    def unfinished(self) -> Iterator[Recording]:
        return map(Recorder.finish, self._open.values())

"""A dataset on disk: a zip of one compressed chunk per episode, and a card."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import ZipFile

import msgspec
import numpy as np
from safetensors.numpy import load, save

from graybox.envs.starts import Start
from graybox.play.recording import Recording
from graybox.store.cards import DatasetCard, content_id
from graybox.store.files import reading
from graybox.store.formats import CARD_MEMBER


@dataclass
class Contents:
    """What was written, for the card."""

    chunk_ids: list[str] = field(default_factory=list)
    returns: list[float] = field(default_factory=list)

    @property
    def id(self) -> str:
        return content_id(chunk.encode() for chunk in self.chunk_ids)


def write_dataset(
    path: Path, recordings: Iterable[Recording], describe: Callable[[Contents], DatasetCard]
) -> None:
    contents = Contents()
    with ZipFile(path, "w") as archive:
        for number, recording in enumerate(recordings):
            chunk = _pack(recording)
            archive.writestr(_member(number), chunk)
            contents.chunk_ids.append(content_id([chunk]))
            if recording.finished:
                contents.returns.append(recording.score)
        archive.writestr(CARD_MEMBER, msgspec.json.encode(describe(contents)))


def read_dataset(path: Path, episodes: range) -> Iterator[Recording]:
    with reading(path), ZipFile(path) as archive:
        for number in episodes:
            yield _unpack(archive.read(_member(number)))


def _member(number: int) -> str:
    return f"episodes/{number:06}.safetensors"


def _pack(recording: Recording) -> bytes:
    return save(
        {
            "start": np.array([recording.start.seed, recording.start.scramble], np.int64),
            "frame_shape": np.array(recording.frame_shape, np.int64),
            "frames": np.frombuffer(recording.packed_frames, np.uint8),
            "actions": recording.actions,
            "rewards": recording.rewards,
            "scores": recording.scores,
            "score": np.array([recording.score]),
            "finished": np.array([recording.finished]),
        }
    )


def _unpack(chunk: bytes) -> Recording:
    arrays = load(chunk)
    return Recording(
        start=Start(*arrays["start"].tolist()),
        frame_shape=tuple(arrays["frame_shape"].tolist()),
        packed_frames=arrays["frames"].tobytes(),
        actions=arrays["actions"],
        rewards=arrays["rewards"],
        scores=arrays["scores"],
        score=arrays["score"].item(),
        finished=arrays["finished"].item(),
    )

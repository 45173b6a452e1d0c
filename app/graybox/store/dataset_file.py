"""A dataset on disk: a zip of one compressed chunk per episode, and a card."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import ZipFile

import msgspec
import numpy as np
from safetensors.numpy import load, save

from graybox.envs.episode_starts import Start
from graybox.errors import LimitError
from graybox.play.recording import Recording
from graybox.safe_zip import Archive
from graybox.store.card_reading import CARD_MEMBER
from graybox.store.cards import DatasetCard
from graybox.store.json_records import content_id
from graybox.store.safe_files import reading
from graybox.views.view import SCREEN_HEIGHT, SCREEN_WIDTH

MAX_SCREENS = 108_000
"""The frames after which the emulator ends a game."""
_SCREENS = [(height, SCREEN_WIDTH, 3) for height in range(SCREEN_HEIGHT, 257)]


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


def read_dataset(path: Path, card: DatasetCard, episodes: range) -> Iterator[Recording]:
    with reading(path), Archive(path) as archive:
        for number in episodes:
            recording = _unpack(archive.unpack(_member(number)))
            _check(recording, card)
            yield recording


def _check(recording: Recording, card: DatasetCard) -> None:
    env = card.env
    actions, steps, choices = recording.actions, len(recording.actions), len(env.actions)
    if env.is_atari and steps > MAX_SCREENS:
        raise LimitError(f"A game has at most {MAX_SCREENS:,} screens. Check where it came from.")
    shapes = _SCREENS if env.is_atari else [(len(env.features),)]
    if (
        recording.frame_shape not in shapes
        or actions.shape != ((steps, choices) if env.is_continuous else (steps,))
        or recording.scores.shape != (steps, choices)
        or not np.isfinite(recording.scores).all()
        or (card.score_kind == "probabilities" and recording.scores.min() < 0)
        or not (env.is_continuous or (actions.dtype == np.uint8 and actions.max() < choices))
    ):
        raise ValueError("the episode is not of this environment")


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

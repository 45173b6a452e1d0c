"""A dataset's file is a zip that holds a card and one compressed chunk for each episode."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import ZipFile

import msgspec
import numpy as np
from safetensors.numpy import load

from graybox.envs.episode_starts import Start
from graybox.errors import LimitError
from graybox.play.recording import Recording
from graybox.safe_zip import Archive
from graybox.store.card_reading import CARD_MEMBER
from graybox.store.cards import DatasetCard
from graybox.store.safe_files import reading
from graybox.store.small_tensors import as_safetensors
from graybox.store.versioned_json import content_id


@dataclass
class Contents:
    """The contents are the facts about the written episodes that the card needs."""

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
            archive.writestr(_member_name(number), chunk)
            contents.chunk_ids.append(content_id([chunk]))
            if recording.finished:
                contents.returns.append(recording.score)
        archive.writestr(CARD_MEMBER, msgspec.json.encode(describe(contents)))


def read_dataset(path: Path, card: DatasetCard, episodes: range) -> Iterator[Recording]:
    with reading(path), Archive(path) as archive:
        for number in episodes:
            recording = _unpack(
                archive.unpack(_member_name(number)), card.env.observation_space.dtype
            )
            _check_recording(recording, card)
            yield recording


def _check_recording(recording: Recording, card: DatasetCard) -> None:
    env, space, actions = card.env, card.env.action_space, recording.actions
    legal = recording.legal
    if (steps := len(actions)) > env.longest_episode:
        raise LimitError(
            f"A game has at most {env.longest_episode:,} screens. Check where it came from."
        )
    if (
        not env.observation_space.holds(recording.frame_shape)
        or actions.shape != (steps, *space.shape)
        or actions.dtype != np.dtype(space.dtype)
        or space.parse(actions) is None
        or recording.scores.shape != (steps, space.size)
        or not (legal is None or (legal.shape == (steps, space.size) and legal.dtype.kind == "b"))
        or not np.isfinite(recording.scores).all()
        or (card.score_kind == "probabilities" and recording.scores.min() < 0)
    ):
        raise ValueError("the episode is not of this environment")


def _member_name(number: int) -> str:
    return f"episodes/{number:06}.safetensors"


def _pack(recording: Recording) -> bytes:
    return as_safetensors(
        {
            "start": np.array([recording.start.seed, recording.start.scramble], np.int64),
            "frame_shape": np.array(recording.frame_shape, np.int64),
            "frames": np.frombuffer(recording.packed_frames, np.uint8),
            "actions": recording.actions,
            "rewards": recording.rewards,
            "scores": recording.scores,
            "score": np.array([recording.score], np.float64),
            "finished": np.array([recording.finished]),
            **({} if recording.legal is None else {"legal": recording.legal}),
        }
    )


def _unpack(chunk: bytes, frame_dtype: str) -> Recording:
    arrays = load(chunk)
    return Recording(
        start=Start(*arrays["start"].tolist()),
        frame_shape=tuple(arrays["frame_shape"].tolist()),
        frame_dtype=frame_dtype,
        packed_frames=arrays["frames"].tobytes(),
        actions=arrays["actions"],
        rewards=arrays["rewards"],
        scores=arrays["scores"],
        score=arrays["score"].item(),
        finished=arrays["finished"].item(),
        legal=arrays.get("legal"),
    )

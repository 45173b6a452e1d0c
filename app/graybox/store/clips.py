"""A clip is a saved frame or episode.

It holds its frames and its model, so it opens without a replay.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
import numpy as np
from msgspec import UNSET, Meta, Struct, UnsetType
from PIL import Image

from graybox.envs.atari.screen_size import SCREEN
from graybox.errors import GrayboxError
from graybox.play.moment import Moment, Observation
from graybox.play.policy import Policy
from graybox.safe_zip import Archive
from graybox.settings.verbs import MAX_CLIP_STEPS
from graybox.store.card_reading import CARD_MEMBER, card_in
from graybox.store.cards import Provenance
from graybox.store.entries import Entry
from graybox.store.names import free_name, is_name
from graybox.store.node_names_and_bookmarks import Bookmark, NodeName, still_stored
from graybox.store.profiles import Profile
from graybox.store.safe_files import draft_in, publish, reading
from graybox.store.storage import Storage
from graybox.store.versioned_json import FORMAT, decode_versioned
from graybox.views.peeled_screens import memory_of
from graybox.views.screen_layout import Slide
from graybox.views.view import View

_SUFFIX, _MOMENTS = ".clip", "moments.msgpack"
_Uint128 = Annotated[bytes, Meta(min_length=16, max_length=16)]


class ClipCard(Struct, frozen=True):
    saved: Bookmark
    """A bookmark of the moment at which the clip was saved."""
    first: int
    last: int
    game: str
    model_id: str
    model_file: Literal["model.safetensors", "model.zip"]
    made: Provenance
    format: int = FORMAT
    names: dict[int, NodeName] | UnsetType = UNSET
    """The names that the model's nodes had."""


class _StoredMoment(Struct, omit_defaults=True):
    step: int
    observation: bytes
    slide: Slide
    rng_state: tuple[_Uint128, _Uint128] = msgspec.field(name="luck")
    score: float
    lives: int
    over: bool
    png: bytes | None
    state: tuple[float, ...]
    label: int | None
    earlier: tuple[bytes, ...] = ()
    """The first moment holds the pictures before it. The others find theirs in the clip."""
    legal: tuple[bool, ...] = ()
    dying: bool = False


@dataclass(frozen=True)
class Clip:
    path: Path
    profile: str

    @property
    def ref(self) -> str:
        return f"{self.profile}/{self.path.stem}"

    @cached_property
    def card(self) -> ClipCard:
        with reading(self.path), Archive(self.path) as archive:
            card: ClipCard = decode_versioned(card_in(archive), ClipCard)
        return card

    def moments(self, policy: Policy) -> list[Moment]:
        view, env = policy.view, policy.env
        longest_side = max(SCREEN.tallest, *env.observation_space.shape)
        with reading(self.path), Archive(self.path) as archive:
            stored = msgspec.msgpack.decode(archive.unpack(_MOMENTS), type=list[_StoredMoment])
            if not stored or [each.step for each in stored] != [
                *range(self.card.first, self.card.last + 1)[:MAX_CLIP_STEPS]
            ]:
                raise ValueError("the steps are not those of the card")
            shape = view.shape
            pngs = [*stored[0].earlier, *(each.png or b"" for each in stored)]
            if view.is_on_screen and not all(_is_picture(png, longest_side) for png in pngs):
                raise ValueError("a picture is missing")
            if any(len(each.legal) not in (0, env.action_space.size) for each in stored):
                raise ValueError("a mask does not fit the actions")
            memory = memory_of(view)
            return [
                _from_stored(each, view, shape, tuple(pngs[max(0, at - memory) : at]))
                for at, each in enumerate(stored, start=len(stored[0].earlier))
            ]

    @contextmanager
    def own_model(self) -> Iterator[Entry]:
        """Yield the clip's own copy of the model, for use when the original has been removed."""
        with TemporaryDirectory(prefix="graybox-") as folder:
            with reading(self.path), Archive(self.path) as archive:
                path = Path(archive.extract(self.card.model_file, folder))
            yield self._model_in(Entry(path, self.profile))

    def _model_in(self, file: Entry) -> Entry:
        """A tree on the curve of a search lies within the file of another."""
        if file.card.id == self.card.model_id:
            return file
        with reading(self.path):
            for point in file.front:
                if point.id == self.card.model_id:
                    return file.at(point.names[0])
            raise ValueError("the model is not that of the card")


def clips_in(profile: Profile) -> list[Clip]:
    paths = sorted((profile.folder / "clips").glob(f"*{_SUFFIX}"))
    return [Clip(path, profile.name) for path in paths if is_name(path.stem)]


def find_clip(storage: Storage, ref: str) -> Clip:
    for profile in storage.profiles():
        for clip in clips_in(profile):
            if clip.ref.casefold() == ref.casefold():
                return clip
    raise GrayboxError(f"Nothing is saved as {ref[:200]!r}. The Gallery lists what is.")


def save_clip(
    profile: Profile,
    model: Entry,
    saved: Bookmark,
    game: str,
    moments: Sequence[Moment],
    names: Mapping[int, NodeName],
) -> Clip:
    """Save the moments as a new clip, without overwriting another.

    The file is named after the title, as far as the rules for names allow.
    """
    model = still_stored(model)
    content = model.path.read_bytes()
    model.check_in_place()
    profile.prepare()
    file: Literal["model.safetensors", "model.zip"] = (
        "model.zip" if model.path.suffix == ".zip" else "model.safetensors"
    )
    span = (moments[0].step, moments[-1].step)
    card = ClipCard(
        saved, *span, game, model.card.id, file, Provenance({}), names=dict(names) or UNSET
    )
    folder, name = profile.folder / "clips", "-".join(re.findall(r"\w+", saved.title))
    stored = [*map(_to_stored, moments)]
    stored[0].earlier = moments[0].earlier
    with draft_in(folder) as draft:
        with ZipFile(draft, "w", ZIP_DEFLATED) as archive:
            archive.writestr(CARD_MEMBER, msgspec.json.encode(card))
            archive.writestr(file, content)
            archive.writestr(_MOMENTS, msgspec.msgpack.encode(stored))
        with profile.locked():
            taken = {clip.path.stem.casefold() for clip in clips_in(profile)}
            name = free_name(name or "saved", lambda n: n.casefold() in taken or not is_name(n))
            target = folder / f"{name}{_SUFFIX}"
            publish(draft, target)
    return Clip(target, profile.name)


def _is_picture(png: bytes, longest_side: int) -> bool:
    unreadable = suppress(OSError, SyntaxError, Image.DecompressionBombError)
    with unreadable, Image.open(BytesIO(png), formats=["PNG"]) as picture:
        picture.verify()
        return max(picture.size) <= longest_side
    return False


def _to_stored(moment: Moment) -> _StoredMoment:
    state, stream = (word.to_bytes(16) for word in moment.rng_state)
    observation = moment.observation
    return _StoredMoment(
        step=moment.step,
        observation=observation.array.tobytes(),
        slide=observation.slide,
        rng_state=(state, stream),
        score=moment.score,
        lives=moment.lives,
        over=moment.over,
        png=moment.png,
        state=moment.state,
        label=moment.label,
        legal=() if moment.legal is None else tuple(moment.legal.tolist()),
        dying=moment.dying,
    )


def _from_stored(
    stored: _StoredMoment, view: View, shape: tuple[int, ...], earlier: tuple[bytes, ...]
) -> Moment:
    observation = Observation(
        np.frombuffer(stored.observation, view.dtype).reshape(shape), stored.slide
    )
    state, stream = map(int.from_bytes, stored.rng_state)
    fields = (stored.score, stored.lives, stored.over, stored.png, stored.state)
    return Moment(
        stored.step,
        observation,
        (state, stream),
        *fields,
        label=stored.label,
        earlier=earlier,
        legal=np.array(stored.legal) if stored.legal else None,
        dying=stored.dying,
    )

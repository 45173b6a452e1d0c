"""The card inside every stored file: what it is, what it plays, and how it was made."""

from collections.abc import Iterable
from datetime import UTC, datetime
from hashlib import sha256
from importlib.metadata import version
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from graybox.envs.spec import EnvSpec
from graybox.envs.views import FeatureView, View
from graybox.errors import GrayboxError
from graybox.oracles.acting import Acting
from graybox.play.policy import ScoreKind
from graybox.settings.verbs import Mode
from graybox.trees.lineage import Lineage

Stored = TypeVar("Stored", bound=Struct)

FORMAT = 1
_LIBRARIES = ("graybox-rl", "stable-baselines3", "gymnasium", "ale-py", "torch", "numpy")


def library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


class Provenance(Struct, frozen=True):
    settings: dict[str, Any]
    """Everything the verb was told, the seed included."""
    created: datetime = msgspec.field(
        default_factory=lambda: datetime.now(UTC).replace(microsecond=0)
    )
    versions: dict[str, str] = msgspec.field(default_factory=library_versions)


class _Card(Struct, frozen=True, kw_only=True, tag_field="kind"):
    id: str
    """A hash of the file's content. Links use it, so that renaming breaks nothing."""
    env: EnvSpec
    made: Provenance
    format: int = FORMAT


class OracleCard(_Card, frozen=True, tag="oracle"):
    view: View
    algo: str
    steps: int
    acting: Acting | str
    """How its network acts, or the name of a hand-written rule set."""
    mode: str = "greedy"


class DatasetCard(_Card, frozen=True, tag="dataset"):
    oracle: str | None
    """None for logged play, and for a policy that has no file."""
    score_kind: ScoreKind
    steps: int
    episodes: int
    returns: tuple[float, ...]
    """The raw scores of the episodes that were played to their end."""
    tree_view: FeatureView | None = None
    """What a tree must see of named features to act as the oracle did."""
    test_images: int = 0
    """Of labelled images, whose `steps` are the training split."""


class TreeCard(_Card, frozen=True, tag="tree"):
    view: View
    mode: Mode
    leaves: int
    depth: int
    lineage: Lineage


Card = OracleCard | DatasetCard | TreeCard


def kind_of(card: Card) -> str:
    return str(card.__struct_config__.tag)


def content_id(parts: Iterable[bytes]) -> str:
    digest = sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:16]


class _Versioned(Struct):
    format: int


def decode_card(text: bytes | str, file_name: str) -> Card:
    _check_format(text, file_name)
    card: Card = msgspec.json.decode(text, type=Card)
    return card


def decode_versioned(text: bytes | str, kind: type[Stored], file_name: str) -> Stored:
    _check_format(text, file_name)
    return msgspec.json.decode(text, type=kind)


def _check_format(text: bytes | str, file_name: str) -> None:
    stored = msgspec.json.decode(text, type=_Versioned).format
    if stored > FORMAT:
        raise GrayboxError(
            f"{file_name} has format {stored}, and this Graybox reads up to {FORMAT}. "
            "Upgrade Graybox to open it."
        )

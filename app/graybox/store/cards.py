"""Every stored file holds a card, which says what it is, what it plays and how it was made."""

from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from graybox.envs.record import EnvRecord
from graybox.envs.record_reading import env_from
from graybox.envs.spec import EnvSpec
from graybox.oracles.actor_spec import ActorSpec
from graybox.oracles.onnx.wiring import Wiring
from graybox.settings.verbs import Mode
from graybox.spaces.actions import ScoreKind
from graybox.store.versioned_json import FORMAT
from graybox.trees.lineage import Lineage
from graybox.views.feature_view import FeatureView
from graybox.views.named_views import StoredView

_LIBRARIES = ("graybox-rl", "stable-baselines3", "gymnasium", "ale-py", "torch", "numpy")


def library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


class Provenance(Struct, frozen=True):
    settings: dict[str, Any]
    """All the settings that the verb was given, including the seed."""
    created: datetime = msgspec.field(
        default_factory=lambda: datetime.now(UTC).replace(microsecond=0)
    )
    versions: dict[str, str] = msgspec.field(default_factory=library_versions)


class _Card(Struct, frozen=True, dict=True, kw_only=True, tag_field="kind"):
    id: str
    """A hash of the file's content. Links use it, so that renaming the file breaks nothing."""
    env_record: EnvRecord = msgspec.field(name="env")
    made: Provenance
    format: int = FORMAT

    def __post_init__(self) -> None:
        view = getattr(self, "view", None) or getattr(self, "tree_view", None)
        env = self.env
        if view and not view.fits(env):
            raise ValueError("the view is not of this environment")

    @cached_property
    def env(self) -> EnvSpec:
        return env_from(self.env_record)


class OracleCard(_Card, frozen=True, tag="oracle"):
    view: StoredView
    algo: str
    steps: int
    acting: ActorSpec | str
    """A description of how the network acts, or the name of a hand-written rule set.

    It is empty for an ONNX policy, which has a `wiring` instead.
    """
    mode: str = "greedy"
    wiring: Wiring | UnsetType = UNSET


class DatasetCard(_Card, frozen=True, tag="dataset"):
    oracle: str | None
    """The id of the oracle that played.

    It is None for logged play, and for a policy with no file.
    """
    score_kind: ScoreKind
    steps: Annotated[int, Meta(ge=1)]
    episodes: Annotated[int, Meta(ge=0)]
    returns: tuple[float, ...]
    """The raw scores of the episodes that were played to their end."""
    tree_view: FeatureView | None = None
    """The view of named features that a tree needs in order to act as the oracle did."""
    test_images: int = 0
    """The size of the test split of labelled images. `steps` is then that of the training split."""


class TreeCard(_Card, frozen=True, tag="tree"):
    view: StoredView
    mode: Mode
    leaves: int
    depth: int
    lineage: Lineage


Card = OracleCard | DatasetCard | TreeCard


def kind_of(card: Card) -> str:
    return str(card.__struct_config__.tag)


def identity_of(card: Card) -> tuple[str, EnvRecord, str | None]:
    """Return what makes two files one model. A tree's id covers only its numbers."""
    return card.id, card.env_record, getattr(card, "mode", None)

"""What is known of how an agent met its environment, and the match that is made from it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import msgspec

from graybox.envs.record import WrapperRecord
from graybox.envs.spec import EnvSpec
from graybox.envs.user_builders import Builder
from graybox.errors import GrayboxError
from graybox.oracles.actor_inputs import Space
from graybox.oracles.actor_spec import AgentInput
from graybox.views.named_views import StoredView

Tell = Callable[[str], None]
_Struct = TypeVar("_Struct", bound=msgspec.Struct)


@dataclass(frozen=True)
class TrainingSetup:
    observations: Space
    """The agent's own space of observations, behind all its wrappers."""
    actions: Space
    env: str | Builder | EnvSpec
    kwargs: dict[str, Any] = field(default_factory=dict)
    wrappers: tuple[WrapperRecord, ...] = ()
    frame_stack: int | None = None
    """The size of its `VecFrameStack`, or None if nothing states it."""
    frame_skip: int | None = None
    """The `frame_skip` of its `AtariWrapper`, if the user states it."""
    needs_masks: bool = False


@dataclass(frozen=True)
class Match:
    """A match says how an agent plays an environment as it did in training."""

    env: EnvSpec
    view: StoredView
    inputs: tuple[AgentInput, ...]
    other_bounds: tuple[str, ...] = ()
    """Each of these says how the bounds of an input differ from the environment's."""
    samples: bool = False
    """Whether an agent that has probabilities should draw its actions from them."""


def class_of(wrapper: WrapperRecord) -> str:
    return wrapper.name.rpartition(".")[2]


def validated(kind: type[_Struct], **options: Any) -> _Struct:
    """Build a struct, and check it against the bounds that will apply when it is read back."""
    try:
        return msgspec.convert(options, kind, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise GrayboxError(
            f"A wrapper's setting is out of range: {error}. Check the agent's config.yml."
        ) from error


def mismatch(fact: str, more: str = "") -> GrayboxError:
    return GrayboxError(f"{fact}. Was it trained on another environment? Pass --env.{more}")

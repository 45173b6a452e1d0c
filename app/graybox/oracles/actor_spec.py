"""The facts about how an agent acts that its weights do not reveal."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

_Count = Annotated[int, Meta(ge=1)]


class AgentInput(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """An input is an array that an agent takes: its whole observation, or one key of a Dict."""

    key: str
    """Its key, which is empty unless the observation is a Dict."""
    at: Annotated[int, Meta(ge=0)]
    """Where it begins in a frame."""
    shape: tuple[_Count, ...]
    """Its shape in the environment. A discrete one counts as one number for each of its values."""
    frames: _Count = 1
    stack_axis: Literal[0, -1] = -1
    transposed: bool = False
    """Whether its last axis is moved to the front, as `VecTransposeImage` does."""
    is_image: bool = False
    """Whether Stable-Baselines3 takes it for an image, and may divide it by 255."""


class ActorSpec(Struct, frozen=True, forbid_unknown_fields=True):
    activation: str = "Tanh"
    output: Literal["logits", "q-values", "choice", "clipped", "squashed"] = "logits"
    clip_mean: float = 0.0
    """The bound on the mean before squashing, in state-dependent exploration, or 0 for none."""
    scales_pixels: bool = True
    inputs: tuple[AgentInput, ...] | UnsetType = UNSET
    """What the agent takes from its view, unless that is the view's observation as it is."""
    obeys_masks: bool | UnsetType = UNSET
    modules: tuple[str, ...] | UnsetType = UNSET
    """The user's modules that define its classes. Only messages use them."""

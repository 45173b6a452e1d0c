"""The facts about how an agent acts that its weights do not reveal."""

from typing import Literal

from msgspec import Struct


class ActorSpec(Struct, frozen=True, forbid_unknown_fields=True):
    activation: str = "Tanh"
    output: Literal["logits", "q-values", "choice", "clipped", "squashed"] = "logits"
    clip_mean: float = 0.0
    """The bound on the mean before squashing, in state-dependent exploration, or 0 for none."""
    scales_pixels: bool = True

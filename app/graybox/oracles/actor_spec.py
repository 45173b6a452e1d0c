"""What an agent's weights do not say about how it acts."""

from typing import Literal

from msgspec import Struct


class ActorSpec(Struct, frozen=True, forbid_unknown_fields=True):
    activation: str = "Tanh"
    output: Literal["logits", "q-values", "choice", "clipped", "squashed"] = "logits"
    clip_mean: float = 0.0
    """State-dependent exploration bounds the mean before it is squashed."""
    scales_pixels: bool = True

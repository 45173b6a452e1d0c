"""The settings of each verb."""

from typing import Annotated, Literal

from msgspec import Meta

from graybox.settings.fields import Settings

ALGORITHMS = ("DQN", "A2C", "PPO")

ViewName = Literal[
    "gray",
    "gray-motion",
    "gray-history",
    "colour",
    "colour-motion",
    "colour-history",
    "thesis",
    "thesis-oracle",
    "nature",
]
Mode = Literal["hard", "greedy", "soft", "hard-stochastic", "soft-stochastic"]
MAX_SEED = 2**31 - 1
Seed = Annotated[int, Meta(ge=0, le=MAX_SEED, description="Seed of every random choice.")]
Device = Annotated[str, Meta(description="Where PyTorch computes: auto, cpu, cuda or cuda:N.")]


class TrainSettings(Settings, frozen=True):
    preset: Annotated[
        Literal["default", "sb3", "thesis"],
        Meta(
            description="default learns on two cores; sb3 is Stable-Baselines3's own settings; "
            "thesis is those on binary frames."
        ),
    ] = "default"
    view: Annotated[
        ViewName | None, Meta(description="What the oracle sees, if not the preset's view.")
    ] = None
    seed: Seed = 0
    device: Device = "auto"

"""The settings of each verb."""

from typing import Annotated, Literal, get_args

from msgspec import Meta

from graybox.settings.fields import Settings

Algorithm = Literal["DQN", "A2C", "PPO"]
ALGORITHMS: tuple[Algorithm, ...] = get_args(Algorithm)
TREE_TYPES = ("sdt",)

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


class GenerateSettings(Settings, frozen=True):
    mode: Annotated[
        str | None,
        Meta(description="How the model chooses. Oracles record as sampled, which visits more."),
    ] = None
    seed: Seed = 0


class DistillSettings(Settings, frozen=True):
    depth: Annotated[
        int, Meta(ge=1, le=10, description="Questions on a path: at most 2^depth leaves.")
    ] = 4
    view: Annotated[ViewName, Meta(description="What the tree sees.")] = "gray-motion"
    mode: Annotated[Mode, Meta(description="The inference mode stored with the tree.")] = "hard"
    rounds: Annotated[
        int, Meta(ge=0, le=100, description="DAgger rounds: the tree plays, the oracle labels.")
    ] = 3
    round_steps: Annotated[
        int,
        Meta(
            ge=1, le=10_000_000, description="A round starts no more games after this many steps."
        ),
    ] = 40_000
    epochs: Annotated[
        int, Meta(ge=1, le=1000, description="Passes over the data; half as many in each round.")
    ] = 8
    batch_size: Annotated[int, Meta(ge=1, le=16_384, description="Frames per update.")] = 256
    learning_rate: Annotated[
        float, Meta(ge=1e-6, le=10, description="The peak of the one-cycle schedule.")
    ] = 0.03
    smoothness: Annotated[
        float,
        Meta(ge=0, le=1000, description="Penalty on differences between neighbouring weights."),
    ] = 1.0
    balance: Annotated[
        float, Meta(ge=0, le=100, description="Penalty on nodes that nearly always go one way.")
    ] = 0.1
    temperature: Annotated[
        float,
        Meta(
            ge=0, le=100, description="Softens the oracle's scores; 0 keeps only its best action."
        ),
    ] = 1.0
    prune: Annotated[
        bool, Meta(description="In mode hard, drop unreached branches and merge leaves that agree.")
    ] = True
    seed: Seed = 0
    device: Device = "auto"


class EvaluateSettings(Settings, frozen=True):
    episodes: Annotated[int, Meta(ge=1, le=100_000, description="Whole games to play.")] = 100
    seed: Annotated[
        int, Meta(ge=0, le=MAX_SEED, description="Game i is reset with this seed + i.")
    ] = 0
    mode: Annotated[
        str | None,
        Meta(
            description="If not the model's own. Trees: hard, greedy, soft, hard-stochastic or "
            "soft-stochastic. Oracles: greedy or sampled."
        ),
    ] = None
    env: Annotated[
        str | None, Meta(description="Another id of the model's game, such as MsPacman-v0.")
    ] = None

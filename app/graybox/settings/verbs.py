"""The settings of most verbs. Those of `distill` belong to the fitters."""

from typing import Annotated, Literal, get_args

from msgspec import Meta

from graybox.settings.domain_defaults import (
    ATARI_BUDGET,
    USUAL_BUDGET,
)
from graybox.settings.fields import Settings, default_for
from graybox.settings.shape import AllowedFeatures, Digits, IgnoredFeatures, MaxTerms, Requirements
from graybox.settings.view_names import PixelViewName, ThresholdLevel, ThresholdSetting, ViewName

Algorithm = Literal["DQN", "A2C", "PPO"]
ALGORITHMS: tuple[Algorithm, ...] = get_args(Algorithm)
TEACHER = "CNN"

Mode = Literal["hard", "greedy", "soft", "hard-stochastic", "soft-stochastic"]
DEFAULT_PORT = 8421
MAX_DEPTH = 10
MAX_LEAVES = 1 << MAX_DEPTH
MAX_DEPTH_BY_LEAVES = 64
"""The greatest depth of a tree when only `--max-leaves` is given."""
MOST_OBJECT_NUMBERS = 60
MAX_SEED = 2**31 - 1
MAX_STEP = 100_000
MAX_CLIP_STEPS = 10_000
Seed = Annotated[int, Meta(ge=0, le=MAX_SEED, description="The seed of every random choice.")]
FirstSeed = Annotated[
    int, Meta(ge=0, le=MAX_SEED, description="Game i is reset with this seed + i.")
]
Device = Annotated[str, Meta(description="Where PyTorch computes: auto, cpu, cuda or cuda:N.")]


class TrainSettings(Settings, frozen=True):
    preset: Annotated[
        Literal["default", "sb3", "thesis"],
        Meta(
            description="default learns on two cores; sb3 is Stable-Baselines3's own settings; "
            "thesis is those on binary Atari frames."
        ),
    ] = "default"
    view: Annotated[
        PixelViewName | None,
        Meta(description="What the oracle sees of an Atari game, if not the preset's view."),
    ] = None
    threshold: ThresholdSetting = None
    threshold_level: ThresholdLevel = None
    start: Annotated[
        str | None,
        Meta(description="Go on training this Atari oracle of `gray train`, in its own view."),
    ] = None
    seed: Seed = 0
    device: Device = "auto"


class GenerateSettings(Settings, frozen=True):
    mode: Annotated[
        str | None,
        Meta(
            description="How the model chooses actions. Atari oracles sample theirs by default, "
            "which visits more states."
        ),
    ] = None
    seed: Seed = 0


class ExplainSettings(Settings, frozen=True):
    max_leaves: Annotated[int, Meta(ge=1, le=64, description="The largest tree to try.")] = 8
    max_numbers: Annotated[
        Annotated[int, Meta(ge=1, le=1000)] | None,
        Meta(description="The most numbers that a tree on features or objects may have."),
        default_for(atari=MOST_OBJECT_NUMBERS),
    ] = None
    features: AllowedFeatures = ()
    ignore: IgnoredFeatures = ()
    max_terms: MaxTerms = None
    digits: Digits = None
    require: Requirements = ()
    view: Annotated[
        ViewName | None,
        Meta(description="The one view of an Atari game to try, in place of objects and maps."),
    ] = None
    keep: Annotated[
        float,
        Meta(
            ge=0, le=200, description="Keep this percentage of the oracle's gain over random play."
        ),
    ] = 98.0
    refine: Annotated[
        bool, Meta(description="Search by the tree's own score too, and not only by copying.")
    ] = True
    effort: Annotated[
        float,
        Meta(ge=0.01, le=100, description="Multiply the steps that the search plays by this."),
    ] = 1.0
    episodes: Annotated[
        Annotated[int, Meta(ge=2, le=100_000)] | None,
        Meta(description="The number of fresh games for the final score. Noisy games get more."),
        default_for(usual=USUAL_BUDGET.final_episodes, atari=ATARI_BUDGET.final_episodes),
    ] = None
    seeds: Annotated[
        int, Meta(ge=1, le=100, description="Search this many times, and compare the results.")
    ] = 1
    seed: Seed = 0


class EvaluateSettings(Settings, frozen=True):
    episodes: Annotated[
        int, Meta(ge=1, le=100_000, description="The number of whole games to play.")
    ] = 100
    seed: FirstSeed = 0
    mode: Annotated[
        str | None,
        Meta(
            description="The mode to play in, if not the model's own. Trees take hard, greedy, "
            "soft, hard-stochastic or soft-stochastic. Oracles take greedy or sampled."
        ),
    ] = None
    env: Annotated[
        str | None,
        Meta(description="Another environment that the model fits, or another set of images."),
    ] = None


class AuditSettings(Settings, frozen=True):
    episodes: Annotated[
        Annotated[int, Meta(ge=2, le=1000)] | None,
        Meta(description="The number of games for each score."),
        default_for(usual=USUAL_BUDGET.audit_episodes, atari=ATARI_BUDGET.audit_episodes),
    ] = None
    part_episodes: Annotated[
        Annotated[int, Meta(ge=2, le=1000)] | None,
        Meta(description="The number of games for each question, and each feature or kind."),
        default_for(usual=USUAL_BUDGET.audit_part_episodes, atari=ATARI_BUDGET.audit_part_episodes),
    ] = None
    seed: FirstSeed = 0


class StudySettings(Settings, frozen=True):
    name: Annotated[
        str | None,
        Meta(description="The name of the study and of its profile, if not that of the file."),
    ] = None
    episodes: Annotated[
        int, Meta(ge=3, le=5_000, description="The number of fresh games for each reported score.")
    ] = 100
    choice_episodes: Annotated[
        int,
        Meta(
            ge=1, le=5_000, description="The number of other games, which choose the best models."
        ),
    ] = 100
    max_nodes: Annotated[
        int,
        Meta(ge=1, le=2047, description="The most nodes, leaves included, of the best small tree."),
    ] = 15


class ServerSettings(Settings, frozen=True):
    host: Annotated[
        str,
        Meta(
            description="The address to listen on. 0.0.0.0 serves those on your network who have "
            "the link."
        ),
    ] = "127.0.0.1"
    read_only: Annotated[
        bool, Meta(description="Visitors can watch, but change nothing. There is no Lab.")
    ] = False
    max_sessions: Annotated[
        int, Meta(ge=1, le=1000, description="The most games that tabs may have open at once.")
    ] = 64
    allow_host: Annotated[
        str, Meta(description="Other names by which the server is reached, with commas between.")
    ] = ""

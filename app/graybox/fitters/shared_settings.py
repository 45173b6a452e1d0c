"""The settings that every fitter takes: the tree's size, and how it is taught and improved."""

from typing import Annotated, Literal

from msgspec import Meta

from graybox.settings.domain_defaults import Domain
from graybox.settings.fields import STEPS, Settings, default_for
from graybox.settings.shape import AllowedFeatures, Digits, IgnoredFeatures, MaxTerms, Requirements
from graybox.settings.verbs import MAX_DEPTH, MAX_LEAVES, Mode, Seed
from graybox.settings.view_names import ThresholdLevel, ThresholdSetting, ViewName

MaxLeaves = Annotated[
    int,
    Meta(
        ge=1,
        le=MAX_LEAVES,
        description="The most leaves that the tree may have. With a depth, the default is 2^depth.",
    ),
]
Temperature = Annotated[
    float,
    Meta(
        ge=0,
        le=100,
        description="The temperature that softens the oracle's scores. "
        "0 keeps only the best action.",
    ),
]
Sparsity = Annotated[
    float,
    Meta(
        ge=0,
        le=100,
        description="The strength of the penalty that keeps rules short and maps clear.",
    ),
]


class FitterSettings(Settings, frozen=True):
    """These settings are common to all fitters, and a fitter's own settings extend them.

    A value of None always means that there is no such thing, such as no limit or no teacher.
    """

    depth: Annotated[
        Annotated[int, Meta(ge=1, le=MAX_DEPTH)] | None,
        Meta(description="The most questions that a path may have."),
    ] = None
    max_leaves: Annotated[MaxLeaves, default_for()] = 8
    features: AllowedFeatures = ()
    ignore: IgnoredFeatures = ()
    max_terms: MaxTerms = None
    digits: Digits = None
    require: Requirements = ()
    view: Annotated[
        ViewName | None,
        Meta(description="The view through which the tree sees a game's picture."),
        default_for(atari="gray-motion", pictures="colour", thesis="thesis"),
    ] = None
    threshold: ThresholdSetting = None
    threshold_level: ThresholdLevel = None
    mode: Annotated[
        Mode,
        Meta(description="The inference mode stored with the tree."),
        default_for(thesis="soft"),
    ] = "hard"
    preset: Annotated[
        Literal["default", "paper", "thesis"],
        Meta(description="A published recipe, if the tree type has one of that name."),
    ] = "default"
    teacher: Annotated[
        str | None, Meta(description="A CNN whose scores replace the labels of images.")
    ] = None
    min_return: Annotated[
        Annotated[float, Meta(ge=-1e15, le=1e15)] | None,
        Meta(description="Learn only from finished episodes that scored at least this."),
    ] = None
    rounds: Annotated[
        int,
        Meta(
            ge=0,
            le=100,
            description="The number of DAgger rounds, in which the tree plays "
            "and the oracle labels.",
        ),
        default_for(atari=3, pictures=2, images=0, paper=0, thesis=0),
    ] = 6
    round_steps: Annotated[
        int,
        Meta(
            ge=1, le=10_000_000, description="The approximate number of steps that a round plays."
        ),
        STEPS,
        default_for(atari=30_000),
    ] = 5_000
    weigh: Annotated[
        bool, Meta(description="Weigh a state by how much the action matters there.")
    ] = True
    merge: Annotated[bool, Meta(description="Teach Atari actions that do the same as one.")] = True
    refine: Annotated[
        int,
        Meta(
            ge=0,
            le=10**10,
            description="The steps of play spent on tuning the tree for its own score.",
        ),
        STEPS,
    ] = 0
    temperature: Annotated[Temperature, default_for(teacher=1.0)] = 0.0
    prune: Annotated[
        bool, Meta(description="In mode hard, drop unreached branches and merge leaves that agree.")
    ] = True
    seed: Seed = 0

    def situations(self, domain: Domain) -> tuple[str, ...]:
        """Return the keys under which defaults are looked up, with the highest priority first."""
        return (*(["teacher"] if self.teacher else []), self.preset, domain)

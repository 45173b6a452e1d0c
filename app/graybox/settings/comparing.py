"""The settings of `compare`."""

from typing import Annotated

from msgspec import Meta

from graybox.settings.domain_defaults import ATARI_BUDGET, USUAL_BUDGET
from graybox.settings.fields import Settings, default_for
from graybox.settings.verbs import FirstSeed


class CompareSettings(Settings, frozen=True):
    episodes: Annotated[
        Annotated[int, Meta(ge=3, le=5_000)] | None,
        Meta(description="The number of games that each model plays."),
        default_for(usual=USUAL_BUDGET.final_episodes, atari=ATARI_BUDGET.final_episodes),
    ] = None
    seed: FirstSeed = 0
    max_leaves: Annotated[
        int, Meta(ge=2, le=32, description="The most leaves of the tree of their disagreements.")
    ] = 6
    tolerance: Annotated[
        float,
        Meta(
            ge=0,
            le=99,
            description="Continuous controls agree within this percentage of their range.",
        ),
    ] = 10.0

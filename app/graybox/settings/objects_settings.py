"""The settings of the verb `objects`."""

from typing import Annotated

from msgspec import Meta

from graybox.settings.fields import Settings
from graybox.settings.verbs import MAX_SEED


class ObjectsSettings(Settings, frozen=True):
    seed: Annotated[
        int,
        Meta(
            ge=0,
            le=MAX_SEED,
            description="The seed of the play that is shown. The kinds do not depend on it.",
        ),
    ] = 0

"""The options of an import, and the lookup of the environment that they name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from graybox.envs.gym_ids import successor
from graybox.envs.record import WrapperRecord
from graybox.envs.resolving import resolve_env
from graybox.envs.spec import EnvSpec
from graybox.envs.user_builders import Builder
from graybox.errors import GrayboxError
from graybox.play.policy import Policy
from graybox.store.logs.column_choices import ColumnChoices

Tell = Callable[[str], None]

NO_STATISTICS = Path("none")
"""As `statistics`, this says that the observations were not normalised."""


@dataclass(frozen=True)
class ImportOptions:
    """These options are what the user says about a file. They override what the file says."""

    env: str | Builder | None = None
    env_kwargs: dict[str, Any] = field(default_factory=dict)
    statistics: Path | None = None
    frame_stack: int | None = None
    feature_names: Sequence[str] | None = None
    action_names: Sequence[str] | None = None
    wrappers: tuple[WrapperRecord, ...] = ()
    """Wrappers around the environment, innermost first."""
    frame_skip: int | None = None
    """The `frame_skip` of an Atari agent's `AtariWrapper`."""
    columns: ColumnChoices = field(default_factory=ColumnChoices)
    like: Policy | None = None
    """The model that lends its environment, its names and its view to a text of rules."""

    def check_no_columns(self, source: object) -> None:
        """Refuse to choose among the columns of something that is no log."""
        if self.columns.are_made:
            raise GrayboxError(
                f"Columns, sheets and decimal marks are chosen as a log is imported, and {source} "
                "is no file of logged play. Do without them, or give the log's own file."
            )


def current_id(env: str | Builder, tell: Tell) -> str | Builder:
    """If an id is retired, return its successor and say so."""
    if newer := isinstance(env, str) and successor(env):
        tell(f"{env} is retired, so this plays {newer}.")
    return newer or env


def resolve_current_env(
    env: str | Builder, kwargs: dict[str, Any], tell: Tell, wrappers: tuple[WrapperRecord, ...] = ()
) -> EnvSpec:
    return resolve_env(current_id(env, tell), kwargs, wrappers)

"""Logged play, which has spaces and names but nothing to step."""

from collections.abc import Sequence
from dataclasses import dataclass

from graybox.envs.engine import Engine, EnvBatch
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.spaces.name_matching import match_names


@dataclass(frozen=True, kw_only=True)
class LogSpec(EnvSpec):
    why_no_play = "came from logs without an environment. Import them again with --env."
    can_be_scored = False
    plays_in_batches = True  # This holds once the logs are given an environment.

    @property
    def title(self) -> str:
        return "Logged play"

    def adopt(self, other: EnvSpec) -> EnvSpec:
        """A model reads an environment by place, so refuse one that its names put otherwise."""
        adopted, own, theirs = super().adopt(other), self.action_space, other.action_space
        titles, names = self.observation_space.names, other.observation_space.names
        match = match_names(titles, names)
        # One title that only sounds like a feature proves nothing, unless all others match too.
        unsure = match.misplaced(surely=False) if match.order else []
        _check_places(titles, names, match.misplaced(surely=True) + unsure, other)
        match = match_names(own.names, theirs.names)
        misplaced = match.misplaced(surely=True) + match.misplaced(surely=False)
        _check_places(own.names, theirs.names, misplaced, other)
        are_alike = list(map(list, own.option_numbers)) == list(map(list, theirs.option_numbers))
        if not (own.counts_from_zero or are_alike):
            raise GrayboxError(
                f"The log's action is {own.describe_answer()}, but {other.id} takes "
                f"{theirs.describe_answer()}. Log the actions as the environment takes them."
            )
        return adopted

    def make_engine(self, *, draws: bool = False) -> Engine:
        raise _no_environment_error()

    def make_batch(self, *, exact: bool) -> EnvBatch:
        raise _no_environment_error()


def _check_places(
    titles: Sequence[str], names: Sequence[str], misplaced: list[tuple[int, int]], env: EnvSpec
) -> None:
    for name, title in misplaced:
        raise GrayboxError(
            f"The log had {titles[title]} in another place than {env.id} has {names[name]}. "
            f"Import the log again with --env {env.id}, which matches them."
        )


def _no_environment_error() -> GrayboxError:
    return GrayboxError("This comes from logged play, and has no environment. Pass --env ID.")

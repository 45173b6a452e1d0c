"""Logged play, which has spaces and names but nothing to step."""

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
        remedy = f"Import the log again with --env {other.id}, which matches them."
        for titles, names in (
            (self.observation_space.names, other.observation_space.names),
            (own.names, theirs.names),
        ):
            match = match_names(titles, names)
            unsure = match.misplaced(surely=False) if match.order or titles is own.names else []
            for name, title in match.misplaced(surely=True) + unsure:
                raise GrayboxError(
                    f"The log had {titles[title]} in another place than {other.id} has "
                    f"{names[name]}. {remedy}"
                )
        numbers = list(map(list, own.option_numbers))
        counts_from_zero = numbers == [list(range(size)) for size in own.groups]
        if not counts_from_zero and numbers != list(map(list, theirs.option_numbers)):
            raise GrayboxError(
                f"The log's action is {own.describe_answer()}, but {other.id} takes "
                f"{theirs.describe_answer()}. Log the actions as the environment takes them."
            )
        return adopted

    def make_engine(self, *, draws: bool = False) -> Engine:
        raise _no_environment_error()

    def make_batch(self, *, exact: bool) -> EnvBatch:
        raise _no_environment_error()


def _no_environment_error() -> GrayboxError:
    return GrayboxError("This comes from logged play, and has no environment. Pass --env ID.")

"""Logged play, which has spaces and names but nothing to step."""

from dataclasses import dataclass

from graybox.envs.engine import Engine, EnvBatch
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError


@dataclass(frozen=True, kw_only=True)
class LogSpec(EnvSpec):
    why_no_play = "came from logs without an environment. Import them again with --env."
    can_be_scored = False
    plays_in_batches = True  # This holds once the logs are given an environment.

    @property
    def title(self) -> str:
        return "Logged play"

    def make_engine(self, *, draws: bool = False) -> Engine:
        raise _no_environment_error()

    def make_batch(self, *, exact: bool) -> EnvBatch:
        raise _no_environment_error()


def _no_environment_error() -> GrayboxError:
    return GrayboxError("This comes from logged play, and has no environment. Pass --env ID.")

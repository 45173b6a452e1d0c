"""The spec of what a model plays. Other packages ask it what it can do, not what kind it is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
from msgspec import UNSET

from graybox.envs.engine import Engine, EnvBatch, Step
from graybox.envs.gym_ids import short_id
from graybox.envs.record import EnvRecord, PlayRules, WrapperRecord
from graybox.envs.user_builders import Builder
from graybox.errors import GrayboxError
from graybox.settings.domain_defaults import (
    USUAL_BUDGET,
    USUAL_DISPLAY,
    Display,
    Domain,
    PlayBudget,
)
from graybox.spaces.actions import ActionSpace, Bounds
from graybox.spaces.arrays import Image, legal_rows
from graybox.spaces.observations import ObservationSpace


@dataclass(frozen=True)
class Stills:
    """Two pictures stand for an environment where no game is running."""

    cover: Image
    """A frame from random play."""
    scene: Image
    """The same scene without what moves in it, as far as that can be told."""


@dataclass(frozen=True, kw_only=True)
class EnvSpec(ABC):
    """A spec is a plain value: making one neither builds an environment nor imports anything."""

    id: str | None = None
    """Logged play and labelled images have no id."""
    observation_space: ObservationSpace
    action_space: ActionSpace
    kwargs: dict[str, Any] = field(default_factory=dict)
    wrappers: tuple[WrapperRecord, ...] = ()
    """The wrappers around the environment, innermost first."""
    masked: bool = False
    """Whether each step says which actions are legal."""

    domain: ClassVar[Domain] = "features"
    budget: ClassVar[PlayBudget] = USUAL_BUDGET
    display: ClassVar[Display] = USUAL_DISPLAY
    why_no_play: ClassVar[str | None] = None
    """The reason why there is no game to play, or None if there is one.

    It finishes a sentence about the model, and names the remedy.
    """
    can_be_scored: ClassVar[bool] = True
    plays_in_batches: ClassVar[bool] = False
    """Whether `make_batch` works."""
    starts_alike: ClassVar[bool] = False
    """Whether all games begin the same way, so that learners need scrambled starts."""
    frame_is_picture: ClassVar[bool] = False
    """Whether a step's picture comes without any drawing."""
    warm_up_steps: ClassVar[int] = 0
    """The number of opening steps that show something other than the game, and are no samples."""
    longest_episode: ClassVar[float] = float("inf")

    @property
    @abstractmethod
    def title(self) -> str:
        """The name under which people know it."""

    @property
    def short_name(self) -> str:
        """The default names of its models begin with this."""
        return short_id(self.id or "log")

    @property
    def pace(self) -> float:
        """The share of the usual steps that a search plays, which is less where steps are slow."""
        return 1

    @property
    def can_play(self) -> bool:
        return self.why_no_play is None

    @property
    def identity(self) -> object:
        """Scores can be compared between two specs whose identities are equal."""
        return self.id, self.kwargs, *self.wrappers

    @property
    def test_image_size(self) -> tuple[int, int] | None:
        """The height and width of its labelled images, if it has any."""
        return None

    @abstractmethod
    def make_engine(self, *, draws: bool = False) -> Engine:
        """Return a new game, or raise GrayboxError if there is none to play here."""

    def make_batch(self, *, exact: bool) -> EnvBatch:
        """Return games to play in lockstep. Unless they must be `exact`, speed comes first."""
        raise GrayboxError(f"{self.title} cannot be played many games at a time.")

    def policy_rng(self, seed: int) -> np.random.Generator:
        """Return the generator from which a policy draws in the game with this seed."""
        return np.random.default_rng(seed)

    def declared_bounds(self) -> Bounds:
        """Return the lowest and the highest value of each number of a frame, if those are known."""
        return ()

    def frame_bounds(self) -> Bounds:
        """Return the same for any observation that has parts, as a frame lays those out."""
        return ()

    def playfield(self) -> tuple[int, int] | None:
        """Return the rows [top, bottom) that lie clear of a score bar, if one is known."""
        return None

    def stills(self) -> Stills | None:
        """Return its cover and its scene, or None if it cannot draw."""
        return None

    def source(self) -> str | Builder:
        """Return the id or the function from which it can be built with other arguments."""
        if self.id is None:
            raise GrayboxError("Logged play has no environment to take arguments. Pass --env ID.")
        return self.id

    def is_built_by(self, function: str | Builder) -> bool:
        return False

    def with_parts(self) -> Self:
        """Return a spec whose `frame_of` takes the environment's own observation.

        Models that were stored on one-hot vectors do not say how those come about.
        """
        return self

    def check_movable(self) -> None:
        """Raise GrayboxError if a model of this spec can play in no other environment."""
        return

    def adopt(self, other: "EnvSpec") -> "EnvSpec":
        """Return `other` as a model of this spec would play it, or refuse if it does not fit."""
        if other.domain != self.domain:
            raise self._other_game_error(other)
        if other.describe_spaces() != self.describe_spaces():
            raise GrayboxError(
                f"{other.id} has {other.describe_spaces()}, but this model has "
                f"{self.describe_spaces()}. "
                "Leave the environment out, or choose a model that was made for it."
            )
        actions = other.action_space.named_as(self.action_space)
        return replace(other, observation_space=self.observation_space, action_space=actions)

    def is_same_game(self, other: "EnvSpec") -> bool:
        """Tell whether a model of either can play the other, whatever their rules of play."""
        return (self.title, self.describe_spaces()) == (other.title, other.describe_spaces())

    def describe_spaces(self) -> str:
        return f"{self.observation_space.describe()} a step and {self.action_space.describe()}"

    def with_names(self, features: Sequence[str] | None, actions: Sequence[str] | None) -> Self:
        """Rename its features or its actions. None leaves the names as they are."""
        env = self
        if features is not None:
            env = replace(env, observation_space=env.observation_space.with_names(features))
        if actions is not None:
            env = replace(env, action_space=env.action_space.with_names(actions))
        return env

    def record(self) -> EnvRecord:
        """Return the form in which it is stored."""
        actions, observations = self.action_space, self.observation_space
        return EnvRecord(
            self.id,
            PlayRules(),
            actions.names,
            actions.bounds,
            kwargs=self.kwargs,
            wrappers=self.wrappers or UNSET,
            masked=self.masked or UNSET,
            **observations.stored_fields(),
            **actions.stored_fields(),
        )

    def _random_play(self, engine: Engine, moves: int) -> list[Step]:
        steps, rng = [engine.reset(0)], np.random.default_rng(0)
        while len(steps) <= moves and not steps[-1].over:
            actions = self.action_space.sample([rng], legal_rows(steps[-1].legal, None))
            steps.append(engine.step(self.action_space.unbatch(actions)[0]))
        return steps

    def _other_game_error(self, other: "EnvSpec") -> GrayboxError:
        return GrayboxError(
            f"This model plays {self.id}, and {other.id} is another game. "
            "Leave the environment out, or choose a model that was made for it."
        )

"""A Gymnasium environment that is observed as named features."""

from dataclasses import dataclass
from typing import Any

from msgspec import structs

from graybox.envs.engine import EnvBatch
from graybox.envs.gym.array_dynamics import DYNAMICS
from graybox.envs.gym.building import GymEnv, build_gym_env, spaces_of
from graybox.envs.gym.engine import GymEngine
from graybox.envs.gym.env_batch import DynamicsBatch, EngineBatch
from graybox.envs.gym.known_names import names_of
from graybox.envs.record import EnvRecord
from graybox.envs.spec import EnvSpec, Stills
from graybox.envs.user_builders import Builder, find_builder
from graybox.errors import GrayboxError
from graybox.spaces.observations import FeatureSpace

_COVER_MOVES = 25


@dataclass(frozen=True, kw_only=True)
class GymSpec(EnvSpec):
    id: str
    builder: str | None = None
    """The name of the user's function that builds it, if any, as `module:function`."""
    modules: tuple[str, ...] = ()
    """The modules that the user imported to get it.

    Only messages use them, because a file must never cause an import.
    """

    plays_in_batches = True

    @staticmethod
    def from_env(
        env_id: str,
        kwargs: dict[str, Any],
        builder: str | None = None,
        modules: tuple[str, ...] = (),
    ) -> "GymSpec":
        """Build the environment once, to learn its spaces and its declared or known names."""
        built = build_gym_env(env_id, kwargs, builder, modules)
        observations, actions = spaces_of(built, env_id)
        if known := names_of(env_id):
            if len(known.features) == len(observations.features):
                observations = FeatureSpace(known.features)
            if len(known.actions) == actions.size:
                actions = actions.with_names(known.actions)
        env = GymSpec(
            id=env_id,
            observation_space=observations,
            action_space=actions,
            kwargs=kwargs,
            builder=builder,
            modules=modules,
        )
        return env.with_names(
            getattr(built.unwrapped, "feature_names", None),
            getattr(built.unwrapped, "action_names", None),
        )

    @property
    def title(self) -> str:
        known = names_of(self.id)
        return known.title if known else self.id

    def build(self, *, draws: bool = False) -> GymEnv:
        return build_gym_env(self.id, self.kwargs, self.builder, self.modules, draws=draws)

    def make_engine(self, *, draws: bool = False) -> GymEngine:
        built = self.build(draws=draws)
        observations, actions = spaces_of(built, self.id)
        expected = self.observation_space.shape, self.action_space.describe()
        if (observations.shape, actions.describe()) != expected:
            raise GrayboxError(
                f"{self.id} gives {observations.describe()} a step and has {actions.size} actions, "
                "which are not this model's. It was made for another environment: make it again."
            )
        return GymEngine(built)

    def make_batch(self, *, exact: bool) -> EnvBatch:
        if not (exact or self.kwargs or self.builder) and self.id in DYNAMICS:
            return DynamicsBatch(self.make_engine(), DYNAMICS[self.id])
        return EngineBatch(self.make_engine, self.action_space)

    def stills(self) -> Stills | None:
        engine = self.make_engine(draws=True)
        picture = engine.picture(self._random_play(engine, _COVER_MOVES)[-1])
        return None if picture is None else Stills(picture, picture)

    def source(self) -> str | Builder:
        return find_builder(self.builder) if self.builder else self.id

    def record(self) -> EnvRecord:
        return structs.replace(super().record(), builder=self.builder, modules=self.modules)

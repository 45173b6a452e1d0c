"""A Gymnasium environment, which is observed as named features or as a picture."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from gymnasium.spaces import Box
from msgspec import structs

from graybox.envs.engine import EnvBatch
from graybox.envs.env_packages import package_of
from graybox.envs.gym.array_dynamics import DYNAMICS
from graybox.envs.gym.building import GymEnv, build_gym_env
from graybox.envs.gym.engine import GymEngine
from graybox.envs.gym.env_batch import DynamicsBatch, EngineBatch
from graybox.envs.gym.known_names import TITLES, names_of
from graybox.envs.gym.known_structures import structure_of
from graybox.envs.gym.reading_spaces import meant_parts, picture_space
from graybox.envs.gym.wrappers import standard_wrappers
from graybox.envs.gym_ids import unversioned
from graybox.envs.record import EnvRecord, PictureRecord, WrapperRecord
from graybox.envs.spec import EnvSpec, Stills
from graybox.envs.user_builders import Builder, find_builder, remember_builder
from graybox.errors import GrayboxError
from graybox.settings.domain_defaults import PICTURE_BUDGET, PICTURE_DISPLAY
from graybox.spaces.actions import Bounds
from graybox.spaces.observations import MAX_FEATURES, FeatureSpace, ImageSpace
from graybox.spaces.parts import Part, bounds_of
from graybox.spaces.quantities import quantities_of

_COVER_MOVES = 25
_POLICY_STREAM = 99
_TRAFFIC_PACE = 0.1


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
        wrappers: tuple[WrapperRecord, ...] = (),
    ) -> "GymSpec":
        """Build the environment once, to learn its spaces and its declared or known names."""
        wrappers = standard_wrappers(wrappers)
        built = build_gym_env(env_id, kwargs, builder, modules, wrappers)
        engine, picture = GymEngine(built, env_id), picture_space(built.observation_space)
        parts = () if picture else meant_parts(built, env_id)
        known, actions = names_of(env_id), engine.actions
        action_names = known.actions if known else structure_of(built, parts).actions
        if len(action_names) == actions.size:
            actions = actions.with_names(action_names)
        env = (PictureSpec if picture else GymSpec)(
            id=env_id,
            observation_space=picture or _feature_space(built, env_id, parts),
            action_space=actions,
            kwargs=kwargs,
            builder=builder,
            modules=modules,
            wrappers=wrappers,
            masked=engine.offers_masks(),
        )
        return env._with_declared_names(built)

    def _with_declared_names(self, built: GymEnv) -> Self:
        """Take the names that the environment gives itself, unless a wrapper has outdated them."""
        inner, env = built.unwrapped, self
        for features, actions, is_unchanged in (
            (getattr(inner, "feature_names", None), None, "observation_space"),
            (None, getattr(inner, "action_names", None), "action_space"),
        ):
            try:
                env = env.with_names(features, actions)
            except GrayboxError:
                if getattr(built, is_unchanged) == getattr(inner, is_unchanged):
                    raise
        return env

    @property
    def title(self) -> str:
        known = names_of(self.id)
        return known.title if known else TITLES.get(unversioned(self.id), self.id)

    @property
    def pace(self) -> float:
        # A step of traffic takes as long as a thousand steps of a classic task.
        return _TRAFFIC_PACE if package_of(self.id) == "highway_env" else 1

    def build(self, *, draws: bool = False) -> GymEnv:
        return build_gym_env(
            self.id, self.kwargs, self.builder, self.modules, self.wrappers, draws=draws
        )

    def make_engine(self, *, draws: bool = False) -> GymEngine:
        built = self.build(draws=draws and not self.frame_is_picture)
        engine = GymEngine(built, self.id, masked=self.masked)
        expected = self.observation_space.shape, self.action_space.describe()
        if (engine.shape, engine.actions.describe()) != expected:
            raise GrayboxError(
                f"{self.id} gives {' by '.join(map(str, engine.shape))} numbers a step and has "
                f"{engine.actions.describe()}, which are not this model's. "
                "It was made for another environment: make it again."
            )
        return engine

    def make_batch(self, *, exact: bool) -> EnvBatch:
        if not (exact or self.kwargs or self.builder or self.wrappers) and self.id in DYNAMICS:
            return DynamicsBatch(self.make_engine(), DYNAMICS[self.id])
        return EngineBatch(self.make_engine, self.action_space)

    def declared_bounds(self) -> Bounds:
        space = self.build().observation_space
        if not isinstance(space, Box):
            return ()
        return tuple(zip(space.low.ravel().tolist(), space.high.ravel().tolist(), strict=True))

    def frame_bounds(self) -> Bounds:
        return bounds_of(self.build().observation_space)

    def policy_rng(self, seed: int) -> np.random.Generator:
        """Give the policy a stream of its own, or its draws would be the game's cards and slips.

        The classic tasks keep the seed's own stream, on which their stored games depend.
        """
        return np.random.default_rng(seed if names_of(self.id) else [seed, _POLICY_STREAM])

    def stills(self) -> Stills | None:
        engine = self.make_engine(draws=True)
        steps = self._random_play(engine, _COVER_MOVES)
        picture = engine.picture(steps[-1])
        return None if picture is None else Stills(picture, picture)

    def source(self) -> str | Builder:
        return find_builder(self.builder) if self.builder else self.id

    def is_built_by(self, function: str | Builder) -> bool:
        return self.builder == (
            function if isinstance(function, str) else remember_builder(function)
        )

    def with_parts(self) -> Self:
        space = self.observation_space
        if not isinstance(space, FeatureSpace) or space.parts:
            return self
        parts = _unless_plain(meant_parts(self.build(), self.id))
        return replace(self, observation_space=structs.replace(space, parts=parts))

    def record(self) -> EnvRecord:
        return structs.replace(super().record(), builder=self.builder, modules=self.modules)


@dataclass(frozen=True, kw_only=True)
class PictureSpec(GymSpec):
    domain = "pictures"
    budget = PICTURE_BUDGET
    display = PICTURE_DISPLAY
    plays_in_batches = False
    frame_is_picture = True

    def record(self) -> EnvRecord:
        space = self.observation_space
        assert isinstance(space, ImageSpace)
        picture = PictureRecord(space.height, space.width, space.channels, space.channels_first)
        return structs.replace(super().record(), picture=picture)


def _feature_space(built: GymEnv, env_id: str, parts: tuple[Part, ...]) -> FeatureSpace:
    size, known = sum(part.size for part in parts), names_of(env_id)
    if known and [(len(known.features),)] == [part.shape for part in parts if not part.counts]:
        return FeatureSpace(known.features)
    quantities = structure_of(built, parts).quantities or quantities_of(parts)
    space = FeatureSpace.of(size, _unless_plain(parts), quantities)
    if space.readable_count > MAX_FEATURES:
        # Whole numbers take less room than a flag for each of their values.
        numbers = [structs.replace(own, labels=(), ordered=True) for own in quantities]
        space = FeatureSpace.of(size, space.parts, numbers)
    if space.readable_count > MAX_FEATURES:
        raise GrayboxError(
            f"{env_id} shows {space.readable_count:,} numbers a step, over the limit of "
            f"{MAX_FEATURES:,}. Wrap it so that it shows fewer. If they are a picture, give it as "
            "uint8, with its height and width."
        )
    return space


def _unless_plain(parts: tuple[Part, ...]) -> tuple[Part, ...]:
    """Return no parts for a list of numbers, which is its own frame."""
    first = parts[0]
    return () if not (first.path or first.counts) and len(first.shape) == 1 else parts

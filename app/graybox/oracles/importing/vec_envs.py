"""Reading a Stable-Baselines3 `VecEnv`, and making new environments that are just like its own."""

import pickle
from contextlib import suppress
from copy import copy, deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

import gymnasium as gym

from graybox.envs.gym.reading_spaces import GymEnv, layers_of
from graybox.envs.gym_ids import find_registration, is_atari
from graybox.envs.record import WrapperRecord
from graybox.envs.user_builders import Builder
from graybox.errors import GrayboxError
from graybox.oracles.importing.atari_matching import WRAPPER
from graybox.oracles.importing.rl_zoo import VEC_WATCHERS
from graybox.oracles.importing.statistics import Statistics, statistics_of

_WATCHERS = ("Monitor", "RecordEpisodeStatistics", "RecordVideo", "PassiveEnvChecker")
_ATARI_LAYERS = (
    *(WRAPPER, "NoopResetEnv", "MaxAndSkipEnv", "EpisodicLifeEnv", "FireResetEnv", "WarpFrame"),
    *("ClipRewardEnv", "StickyActionEnv", "OrderEnforcing", *_WATCHERS),
)
_REMEDY = "Pass its id, or a function that builds one, as `env`"


@dataclass(frozen=True)
class VecStack:
    """A stack is what lies between a model and its plain environments."""

    base: Any = None
    frames: int | None = None
    statistics: Statistics | None = None

    def rebuilt(self) -> tuple[str | Builder, dict[str, Any], tuple[WrapperRecord, ...]]:
        """Return the id or the builder, the arguments and the wrappers of its environment."""
        if self.base is None:
            raise GrayboxError("Your own agent needs `env`: an id, or a function that builds it.")
        if not (envs := getattr(self.base, "envs", None)):
            raise GrayboxError(
                f"The environments of a {type(self.base).__name__} cannot be copied. {_REMEDY}. "
                "The VecNormalize and VecFrameStack of `model.get_env()` still apply then."
            )
        if any(_makeup(own) != _makeup(envs[0]) for own in envs):
            raise GrayboxError(f"The environments of this VecEnv differ. {_REMEDY}.")
        if wrappers := self.atari_wrappers():
            spec = envs[0].unwrapped.spec
            stock = gym.registry[spec.id].kwargs
            return spec.id, {k: v for k, v in spec.kwargs.items() if v != stock.get(k)}, wrappers
        return partial(_copy_of, _copy_of(envs[0])), {}, ()

    def atari_wrappers(self) -> tuple[WrapperRecord, ...]:
        """Return its `AtariWrapper` with the options that it was given, if it has one."""
        [first, *_] = getattr(self.base, "envs", None) or [None]
        layers = {type(own).__name__: vars(own) for own in layers_of(first)} if first else {}
        entry = WRAPPER in layers and first.unwrapped.spec
        if not (entry and find_registration(entry.id) and is_atari(entry)):
            return ()
        options = {
            "noop_max": layers.get("NoopResetEnv", {}).get("noop_max", 0),
            "frame_skip": layers.get("MaxAndSkipEnv", {}).get("_skip", 1),
            "action_repeat_probability": layers.get("StickyActionEnv", {}).get(
                "action_repeat_probability", 0
            ),
        }
        others = [WrapperRecord(name) for name in list(layers)[:-1] if name not in _ATARI_LAYERS]
        return (WrapperRecord(WRAPPER, options), *others)


def is_vec_env(env: object) -> bool:
    return any(kind.__name__ == "VecEnv" for kind in type(env).__mro__)


def read_vec_env(env: Any) -> VecStack:
    """Take a `VecEnv` apart, and refuse by its name any wrapper that cannot be repeated."""
    frames = statistics = None
    while "venv" in vars(env):
        name = type(env).__name__
        if name == "VecNormalize" and statistics is None:
            statistics = statistics_of(vars(env))
        elif name == "VecFrameStack" and frames is None:
            frames = int(env.stacked_obs.n_stack)
        elif name not in VEC_WATCHERS:
            raise GrayboxError(
                f"Graybox repeats one VecNormalize and one VecFrameStack, and not this {name}. "
                "Give it a function that does the same and calls the agent."
            )
        env = env.venv
    return VecStack(env, frames, statistics)


def _makeup(env: GymEnv) -> tuple[object, ...]:
    spec = env.unwrapped.spec
    return *map(type, layers_of(env)), spec and (spec.id, repr(spec.kwargs))


def _copy_of(env: GymEnv) -> GymEnv:
    """Return an environment that shares nothing with this one, and that has no monitors."""
    *wrappers, game = layers_of(env)
    top: Any = game
    for wrapper in reversed(wrappers):
        if type(wrapper).__name__ not in _WATCHERS:
            layer: Any = copy(wrapper)
            layer.env, layer._cached_spec, top = top, None, layer
    try:
        copied: GymEnv = deepcopy(top)
    except Exception as error:
        raise GrayboxError(
            f"{type(game).__name__} cannot be copied: {error}. {_REMEDY}."
        ) from error
    if isinstance(game, gym.utils.EzPickle):
        _carry_settings_over(game, copied.unwrapped)
    for space in (copied.observation_space, copied.action_space):
        vars(space)["_np_random"] = None  # Training seeds them, which makes no other environment.
    return copied


def _carry_settings_over(game: GymEnv, fresh: GymEnv) -> None:
    """Such a game is copied by constructing it again, which forgets whatever was set later."""
    fresh.spec = game.spec
    for name, value in vars(game).items():
        if isinstance(value, bool | int | float | str):
            vars(fresh)[name] = value
    with suppress(AttributeError):
        if pickle.dumps(game.model) != pickle.dumps(fresh.model):  # type: ignore[attr-defined]
            raise GrayboxError(
                f"The physics of this {type(game).__name__} were changed. {_REMEDY}."
            )

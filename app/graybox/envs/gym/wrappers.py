"""The wrappers that a stored environment may name.

A file chooses them and their options, so none of them writes files or takes a function.
"""

import inspect
import sys
from collections.abc import Callable, Iterable
from typing import Any

import gymnasium as gym
import numpy as np

from graybox.envs.env_packages import import_env_package
from graybox.envs.gym import own_wrappers
from graybox.envs.record import WrapperRecord
from graybox.errors import GrayboxError, did_you_mean
from graybox.user_modules import is_user_module

_Env = gym.Env[Any, Any]

_GYMNASIUM = (
    *("ClipReward", "DelayObservation", "DiscretizeAction", "DiscretizeObservation"),
    *("DtypeObservation", "FilterObservation", "FlattenObservation", "FrameStackObservation"),
    *("GrayscaleObservation", "MaxAndSkipObservation", "RepeatAction", "RescaleAction"),
    *("RescaleObservation", "ReshapeObservation", "ResizeObservation", "StickyAction"),
    *("TimeAwareObservation", "TimeLimit"),
)
_MINIGRID = (
    *("DictObservationSpaceWrapper", "DirectionObsWrapper", "FlatObsWrapper", "FullyObsWrapper"),
    *("ImgObsWrapper", "MoveActionWrapper", "NoDeath", "OneHotPartialObsWrapper"),
    *("RGBImgObsWrapper", "RGBImgPartialObsWrapper", "StochasticActionWrapper"),
    *("SymbolicObsWrapper", "ViewSizeWrapper"),
)
_OWN: dict[str, Callable[..., _Env]] = {
    "graybox.UnshiftedActions": own_wrappers.UnshiftedActions,
    "gymnasium.ClipAction": own_wrappers.ClipAction,
    "rl_zoo3.ActionNoiseWrapper": own_wrappers.ActionNoise,
    "rl_zoo3.ActionRepeat": own_wrappers.ActionRepeat,
    "rl_zoo3.ActionSmoothingWrapper": own_wrappers.ActionSmoothing,
    "rl_zoo3.DelayedRewardWrapper": own_wrappers.DelayedReward,
    "rl_zoo3.FrameSkip": own_wrappers.FrameSkip,
    "rl_zoo3.HistoryWrapper": own_wrappers.PastSteps,
    "rl_zoo3.MaskVelocityWrapper": own_wrappers.MaskVelocity,
    "rl_zoo3.TimeFeatureWrapper": own_wrappers.TimeFeature,
    "rl_zoo3.TruncatedOnSuccessWrapper": own_wrappers.TruncatedOnSuccess,
}
_KNOWN = (
    *_OWN,
    *(f"gymnasium.{name}" for name in _GYMNASIUM),
    *(f"minigrid.{name}" for name in _MINIGRID),
)
# These only watch a game.
_WATCHERS = (
    *("gymnasium.OrderEnforcing", "gymnasium.PassiveEnvChecker", "rl_zoo3.Monitor"),
    "gymnasium.RecordEpisodeStatistics",
)
_OLD_PACKAGES = {
    "gym": "gymnasium",
    "gym_minigrid": "minigrid",
    "sb3_contrib": "rl_zoo3",
    "stable_baselines3": "rl_zoo3",
    "utils": "rl_zoo3",
}
_OLD_NAMES = {
    "gymnasium.FrameStack": "gymnasium.FrameStackObservation",
    "gymnasium.GrayScaleObservation": "gymnasium.GrayscaleObservation",
    "rl_zoo3.DoneOnSuccessWrapper": "rl_zoo3.TruncatedOnSuccessWrapper",
    "rl_zoo3.HistoryWrapperObsDict": "rl_zoo3.HistoryWrapper",
    "rl_zoo3.YAMLCompatResizeObservation": "gymnasium.ResizeObservation",
}
_OLD_OPTIONS = {"num_stack": "stack_size", "a": "min_action", "b": "max_action"}
_WHY_NOT = {
    "gymnasium.NormalizeObservation": "its running statistics are not saved with an agent",
    "gymnasium.NormalizeReward": "its rewards depend on all the games before",
}
_BOUNDS = ("min_action", "max_action", "min_obs", "max_obs")
# A file must not be able to ask for gigabytes.
_LARGEST = {
    **dict.fromkeys(("agent_view_size", "tile_size"), 64),
    **dict.fromkeys(("stack_size", "horizon", "skip", "amount", "num_repeats"), 256),
    **dict.fromkeys(("bins", "delay", "maxStrLen", "max_words_in_mission"), 1024),
    "shape": 2048,
}
_MOST_NUMBERS = 2**22
_MOST_WRAPPERS = 32


def apply_wrappers(env: _Env, wrappers: tuple[WrapperRecord, ...]) -> _Env:
    """Wrap an environment, innermost first, or refuse a wrapper or an option by its name."""
    for wrapper in standard_wrappers(wrappers):
        name, wrap = wrapper.name, _wrapper_class(wrapper.name)
        options = _as_arguments(wrapper) if name in _KNOWN else wrapper.options
        _check_option_names(wrapper, wrap)
        try:
            env = wrap(env, **options)
            if _size(env.observation_space) > _MOST_NUMBERS:
                raise ValueError(f"it would show over {_MOST_NUMBERS:,} numbers a step")
        except Exception as error:
            given = f" with {wrapper.options}" if options else ""
            raise GrayboxError(
                f"The wrapper {name}{given} does not fit this environment: "
                f"{str(error).rstrip('.') or type(error).__name__}. "
                "Check the environment, and the order and the options of its wrappers."
            ) from error
    return env


def standard_wrappers(wrappers: Iterable[WrapperRecord]) -> tuple[WrapperRecord, ...]:
    """Return the wrappers in one spelling, without those that leave the game as it is."""
    spelt = ((_standard_name(wrapper.name), wrapper.options) for wrapper in wrappers)
    standard = tuple(
        WrapperRecord(name, _standard_options(options) if name in _KNOWN else options)
        for name, options in spelt
        if name not in _WATCHERS
    )
    if len(standard) > _MOST_WRAPPERS:
        raise GrayboxError(f"Graybox applies up to {_MOST_WRAPPERS} wrappers, not {len(standard)}.")
    return standard


def _standard_name(name: str) -> str:
    """Return `package.Class` for a wrapper that Graybox knows, and any other name unchanged."""
    module, _, last = name.rpartition(".")
    root = module.partition(".")[0]
    # The Zoo once kept its wrappers in `utils.wrappers`, but users have a `utils` too.
    if root == "utils" and (module != "utils.wrappers" or is_user_module(module)):
        return name
    packages = [_OLD_PACKAGES.get(root, root)] if root else ["gymnasium", "minigrid", "rl_zoo3"]
    for short in (f"{package}.{last}" for package in packages):
        if (current := _OLD_NAMES.get(short, short)) in (*_KNOWN, *_WATCHERS, *_WHY_NOT):
            return current
    return name


def _standard_options(options: dict[str, Any]) -> dict[str, Any]:
    # Old Gym could compress its stack of frames, which changed none of them.
    return {_OLD_OPTIONS.get(key, key): options[key] for key in options if key != "lz4_compress"}


def _wrapper_class(name: str) -> Callable[..., _Env]:
    module, _, last = name.rpartition(".")
    found: Any
    if name in _OWN:
        return _OWN[name]
    if name in _KNOWN:
        import_env_package(module, f"The wrapper {name}")
        if found := getattr(sys.modules[f"{module}.wrappers"], last, None):
            return found  # type: ignore[no-any-return]
        raise GrayboxError(f"This version of {module} has no {last}. Run: pip install -U {module}")
    is_gymnasiums = module.partition(".")[0] in ("gym", "gymnasium", "graybox", "")
    if is_gymnasiums or (module.partition(".")[0] == "minigrid" and not is_user_module(module)):
        why = f", as {_WHY_NOT[name]}" if name in _WHY_NOT else ""
        hint = "" if why else did_you_mean(last, (known.partition(".")[2] for known in _KNOWN))
        raise GrayboxError(
            f"Graybox does not apply the wrapper {name} from a file{why}.{hint} Build the wrapped "
            "environment in a function of your own, and pass --env MODULE:FUNCTION."
        )
    if not is_user_module(module):
        raise GrayboxError(
            f"The wrapper {name} is not one that Graybox knows, and a file cannot run code. "
            f"If you trust it, pass --import {module}."
        )
    found = getattr(sys.modules[module], last, None)
    # A class that the module merely imports, such as RecordVideo, is not the user's.
    if inspect.isclass(found) and issubclass(found, gym.Env) and is_user_module(found.__module__):
        return found
    raise GrayboxError(f"{module} defines no wrapper class {last}. Check --import.")


def _check_option_names(wrapper: WrapperRecord, wrap: Callable[..., _Env]) -> None:
    _, *parameters = inspect.signature(wrap).parameters.values()
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return
    known = [parameter.name for parameter in parameters]
    if unknown := [key for key in wrapper.options if key not in known]:
        raise GrayboxError(
            f"The wrapper {wrapper.name} has no option {unknown[0]!r}. "
            f"It takes {', '.join(known) or 'none'}."
        )


def _as_arguments(wrapper: WrapperRecord) -> dict[str, Any]:
    """Return the options in the types that the wrapper takes, which JSON does not keep."""
    arguments = {}
    for key, value in wrapper.options.items():
        items = value if isinstance(value, list | tuple) else [value]
        if key in _LARGEST and not all(
            isinstance(item, int) and 0 <= item <= _LARGEST[key] for item in items
        ):
            raise GrayboxError(
                f"The wrapper {wrapper.name} cannot have {key}={value!r}. "
                f"Give a whole number up to {_LARGEST[key]}."
            )
        if wrapper.name == "gymnasium.ResizeObservation" and isinstance(value, int):
            value = [value, value]
        if isinstance(value, list):
            value = np.array(value) if key in _BOUNDS else tuple(value)
        arguments[key] = value
    return arguments


def _size(space: gym.Space[Any]) -> int:
    if isinstance(space, gym.spaces.Dict):
        return sum(map(_size, space.values()))
    if isinstance(space, gym.spaces.Tuple):
        return sum(map(_size, space))
    return int(np.prod(space.shape or ()))

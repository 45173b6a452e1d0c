"""Working out what an agent plays, and what it sees there."""

from dataclasses import replace
from typing import cast

import msgspec
from gymnasium import spaces

from graybox.envs.atari.spec import AtariSpec
from graybox.envs.env_packages import package_of
from graybox.envs.gym.building import GymEnv
from graybox.envs.gym.reading_spaces import action_space
from graybox.envs.gym.spec import GymSpec
from graybox.envs.gym.wrappers import apply_wrappers, standard_wrappers
from graybox.envs.gym_ids import find_registration, is_atari
from graybox.envs.record import WrapperRecord
from graybox.envs.resolving import resolve_env
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.oracles.actor_inputs import Space
from graybox.oracles.importing.atari_matching import match_atari
from graybox.oracles.importing.input_matching import (
    Arrangement,
    arrange,
    numbers_in,
    place_statistics,
)
from graybox.oracles.importing.statistics import Statistics
from graybox.oracles.importing.training_setup import (
    Match,
    Tell,
    TrainingSetup,
    class_of,
    mismatch,
    validated,
)
from graybox.spaces.parts import parts_of
from graybox.views.feature_steps import FeatureStep, Recent, TimeLeft, Trail
from graybox.views.feature_view import FeatureView
from graybox.views.named_views import StoredView, stacked_view
from graybox.views.pixel_steps import Stack

NORMALISED_PICTURE = (
    "This agent's picture was normalised by VecNormalize, which Graybox does only for "
    "features. Give graybox.explain a function that normalises it and calls the agent."
)
# These change only the rewards that an agent learns from.
_REWARD_SHAPERS = ("ClipRewardEnv", "NormalizeReward", "TransformReward")
_TIME, _HISTORY = "rl_zoo3.TimeFeatureWrapper", "rl_zoo3.HistoryWrapper"


def match_agent(setup: TrainingSetup, tell: Tell) -> Match:
    """Work out how the agent plays its environment, and refuse if the spaces are not the agent's.

    The match has no statistics yet.
    """
    if shapers := [class_of(own) for own in setup.wrappers if class_of(own) in _REWARD_SHAPERS]:
        tell(f"Scores are the environment's own: {' and '.join(shapers)} only shaped its training.")
    kept = tuple(own for own in setup.wrappers if class_of(own) not in _REWARD_SHAPERS)
    setup = replace(setup, wrappers=_storable(kept))
    env = _resolved(setup, () if _is_on_screen(setup) else standard_wrappers(setup.wrappers))
    if isinstance(env, AtariSpec):
        match = match_atari(setup, env, tell)
    else:
        match = _match_gym(setup, cast(GymSpec, env), tell)
    own, theirs = match.env.action_space, action_space(setup.actions, "This agent")
    if not theirs.matches(own):
        raise mismatch(
            f"{env.id} takes {own.describe_one()}, but this agent gives {theirs.describe_one()}",
            " If a wrapper changed its actions, pass --wrapper NAME.",
        )
    if setup.needs_masks and not match.env.masked:
        raise GrayboxError(
            f"This agent needs action masks, and {env.id} has neither `action_masks()` nor "
            '`info["action_mask"]`. Build it with its ActionMasker in a function, and pass '
            "--env MODULE:FUNCTION."
        )
    return match


def with_statistics(match: Match, statistics: Statistics) -> Match | None:
    """Return the match behind these statistics, or None if they are of other shapes."""
    if not statistics.moments:
        return match
    if match.env.frame_is_picture:
        raise GrayboxError(NORMALISED_PICTURE)
    view, frames = cast(FeatureView, match.view), match.inputs[0].frames
    if not (placed := place_statistics(statistics, match.inputs, view.shape[0] // frames)):
        return None
    step, comes_first = placed
    at = len(view.steps) - (comes_first and frames > 1)
    # `VecNormalize` gives an image other bounds.
    other_bounds = tuple(text for text in match.other_bounds if "uint8" not in text)
    steps = (*view.steps[:at], step, *view.steps[at:])
    return replace(match, view=FeatureView(view.inputs, steps), other_bounds=other_bounds)


def _storable(wrappers: tuple[WrapperRecord, ...]) -> tuple[WrapperRecord, ...]:
    try:
        return msgspec.json.decode(msgspec.json.encode(wrappers), type=tuple[WrapperRecord, ...])
    except (TypeError, UnicodeError, msgspec.MsgspecError) as error:
        raise GrayboxError(
            f"The options of a wrapper are stored as JSON: {error}. Build the wrapped environment "
            "in a function, and pass --env MODULE:FUNCTION."
        ) from error


def _is_on_screen(setup: TrainingSetup) -> bool:
    """Tell whether it plays an Atari game's screen, whose wrapper is a matter of play rules."""
    entry = find_registration(setup.env) if isinstance(setup.env, str) else None
    return bool(entry and is_atari(entry) and setup.kwargs.get("obs_type", "rgb") == "rgb")


def _resolved(setup: TrainingSetup, wrappers: tuple[WrapperRecord, ...]) -> EnvSpec:
    if isinstance(setup.env, EnvSpec):
        return setup.env
    return resolve_env(setup.env, setup.kwargs, wrappers)


def _match_gym(setup: TrainingSetup, env: GymSpec, tell: Tell) -> Match:
    if setup.frame_skip:
        raise GrayboxError(
            f"--frame-skip is for the screen of an Atari game, and {env.id} is none. "
            "To repeat actions there, pass --wrapper FrameSkip:skip=N."
        )
    built = env.build()
    found = arrange(built.observation_space, setup.observations, setup.frame_stack)
    if not found and _shows_only_the_image(setup, env, built):
        tell("Its space shows that it was trained through MiniGrid's ImgObsWrapper.")
        env = _rewrapped(env, (*env.wrappers, WrapperRecord("minigrid.ImgObsWrapper")))
        built = env.build()
        found = arrange(built.observation_space, setup.observations, setup.frame_stack)
    if not found:
        raise _other_observations(setup, env, built.observation_space)
    for note in found.notes:
        tell(note)
    env, steps = _last_wrappers_as_steps(setup, env)
    env = _with_its_actions(setup, env, tell)
    return Match(env, _view(env, steps, found), found.inputs, tuple(found.other_bounds))


def _view(env: GymSpec, steps: list[FeatureStep], found: Arrangement) -> StoredView:
    if env.frame_is_picture:
        return stacked_view(env, validated(Stack, frames=found.frames).frames)
    stack = [validated(Recent, frames=found.frames)] * (found.frames > 1)
    return FeatureView(env.observation_space.shape[0], (*steps, *stack))


def _rewrapped(env: GymSpec, wrappers: tuple[WrapperRecord, ...]) -> GymSpec:
    return cast(GymSpec, resolve_env(env.source(), env.kwargs, wrappers))


def _shows_only_the_image(setup: TrainingSetup, env: GymSpec, built: GymEnv) -> bool:
    space, game = built.observation_space, vars(built.unwrapped)
    if package_of(env.id) != "minigrid" or not isinstance(space, spaces.Dict):
        return False
    found = arrange(space["image"], setup.observations, setup.frame_stack)
    # FullyObsWrapper would give the same shape on a grid of the size of the agent's view.
    may_see_all = (game.get("width"), game.get("height"), 3) == space["image"].shape
    is_stated = any(class_of(own) == "FullyObsWrapper" for own in env.wrappers)
    return found is not None and not found.other_bounds and (is_stated or not may_see_all)


def _last_wrappers_as_steps(
    setup: TrainingSetup, env: GymSpec
) -> tuple[GymSpec, list[FeatureStep]]:
    """Move the Zoo's clock and history from the environment into the agent's view.

    A tree then plays the plain environment. This is exact only where they add to a frame's end.
    """
    kept = list(env.wrappers)
    while kept and kept[-1].name in (_TIME, _HISTORY) and not kept[-1].options.get("test_mode"):
        kept.pop()
    if not (moved := env.wrappers[len(kept) :]) or isinstance(setup.env, EnvSpec):
        return env, []
    plain = _rewrapped(env, tuple(kept))
    built = plain.build()
    last = parts_of(built.observation_space)[-1]
    is_goals_end = last.path == ("observation",) and all(own.name == _TIME for own in moved)
    if len(last.shape) != 1 or (last.path and not is_goals_end):
        return env, []
    declared = built.spec and built.spec.max_episode_steps
    return plain, [
        validated(TimeLeft, steps=declared or own.options.get("max_steps", 1000))
        if own.name == _TIME
        else validated(Trail, frames=own.options.get("horizon", 2), controls=env.action_space.size)
        for own in moved
    ]


def _with_its_actions(setup: TrainingSetup, env: GymSpec, tell: Tell) -> GymSpec:
    """Stable-Baselines3 passes on the index of an action, whatever the `start` of its space."""
    theirs, starts = action_space(setup.actions, "This agent"), env.action_space.starts
    if not (any(starts) and theirs.matches(env.action_space)):
        return env
    spelt = ", ".join(map(str, starts))
    if not any(theirs.starts):
        tell(
            f"It counts actions from 0, so its first is taken to be the first of {env.id}: {spelt}."
        )
        return env
    tell(
        f"Warning: The actions of {env.id} start at {spelt}, which Stable-Baselines3 ignores: it "
        "sends numbers from 0. Graybox makes the same moves, and names them by those numbers."
    )
    unshifted = (*env.wrappers, WrapperRecord("graybox.UnshiftedActions"))
    moved = _rewrapped(env, unshifted)
    # The environment's own names would belong to other actions.
    numbered = action_space(apply_wrappers(env.build(), unshifted[-1:]).action_space, env.id)
    return replace(moved, observation_space=env.observation_space, action_space=numbered)


def _other_observations(setup: TrainingSetup, env: GymSpec, shown: Space) -> GrayboxError:
    wanted, frames = setup.observations, setup.frame_stack or 1
    given, expected = numbers_in(shown) * frames, numbers_in(wanted)
    hint = " If a wrapper changed its observations, pass --wrapper NAME."
    if given == expected:
        hint = " If it was trained through a wrapper, pass it, as in --wrapper FlattenObservation."
    elif not (expected % given or setup.frame_stack):
        count = expected // given
        is_new_axis = (wanted.shape or ())[1:] == shown.shape
        flag = "--wrapper FrameStackObservation:stack_size=" if is_new_axis else "--frame-stack "
        hint = f" If it was trained on stacked observations, pass {flag}{count}."
    are_lists = all(len(space.shape or ()) == 1 for space in (shown, wanted))
    if are_lists and given != expected:
        fact = f"{env.id} gives {given} numbers per step, but this agent expects {expected}"
    else:
        stack = f" in a stack of {frames}" * (frames > 1)
        fact = f"{env.id} gives {_brief(shown)}{stack}, but this agent expects {_brief(wanted)}"
    return mismatch(fact, hint)


def _brief(space: Space) -> str:
    if isinstance(space, spaces.Dict):
        return "{" + ", ".join(f"{key}: {_brief(own)}" for key, own in space.items()) + "}"
    if isinstance(space, spaces.Box):
        return f"{space.dtype} of shape {space.shape}"
    return str(space) if space.shape is not None else f"a {type(space).__name__}"

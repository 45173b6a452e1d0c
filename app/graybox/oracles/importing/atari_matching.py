"""Playing an Atari game as Stable-Baselines3's `AtariWrapper` showed it to an agent."""

from dataclasses import replace
from typing import Any

from gymnasium import spaces

from graybox.envs.atari.spec import AtariSpec
from graybox.envs.gym.wrappers import standard_wrappers
from graybox.envs.gym_ids import registration
from graybox.envs.record import PlayRules
from graybox.errors import GrayboxError
from graybox.oracles.actor_inputs import whole_view
from graybox.oracles.importing.saved_spaces import is_image
from graybox.oracles.importing.training_setup import (
    Match,
    Tell,
    TrainingSetup,
    class_of,
    mismatch,
    validated,
)
from graybox.views.named_views import wrapper_view
from graybox.views.pixel_steps import Stack
from graybox.views.plane_views import PixelView

WRAPPER = "AtariWrapper"
_OPTIONS = (
    *("noop_max", "frame_skip", "screen_size", "action_repeat_probability"),
    *("terminal_on_life_loss", "clip_reward"),
)
_MOST_STACKED, _WIDEST, _SMALLEST = 16, 256, 17
_ALL_ACTIONS = 18
_USUAL_SKIP = 4


def match_atari(setup: TrainingSetup, env: AtariSpec, tell: Tell) -> Match:
    shape = setup.observations.shape or ()
    if len(shape) != 3 or min(shape[1:]) < _SMALLEST:
        raise mismatch(
            f"{env.id} gives {env.observation_space.describe()} per step, but this agent expects "
            f"{f'shape {shape}' if shape else setup.observations}"
        )
    if not is_image(setup.observations):
        raise GrayboxError(
            f"This agent sees {setup.observations}, so a wrapper scaled or normalised its screens. "
            "Give graybox.explain a function from the screen to an action."
        )
    stated = _wrapper_options(setup)
    if stated is None and shape[1] != shape[2] and not shape[0] % 3:
        frames, options = shape[0] // 3, {"frame_skip": setup.frame_skip or 1, "noop_max": 0}
        view = PixelView((validated(Stack, frames=frames),) * (frames > 1))
        presses_fire = False
    else:
        frames, options = shape[0], stated or {}
        side = options.get("screen_size", shape[1])
        if shape[1:] != (side, side) or side > _WIDEST or frames > _MOST_STACKED:
            raise GrayboxError(
                f"This agent sees pictures of shape {shape}, which are not those of {WRAPPER}"
                f"{f' with screen_size={side}' * ('screen_size' in options)}. "
                "Give graybox.explain a function from the screen to an action."
            )
        view, presses_fire = wrapper_view(side, frames), True
    if view.shape != shape or setup.frame_stack not in (None, frames):
        stack = f" in a stack of {setup.frame_stack}" * bool(setup.frame_stack)
        raise mismatch(f"The screens of {env.id}{stack} are not this agent's, of shape {shape}")

    env = _with_kwargs(env, setup, options, tell)
    own_skip = _setting(env, "frameskip")
    rules = validated(
        PlayRules,
        frame_skip=setup.frame_skip or options.get("frame_skip", _USUAL_SKIP),
        max_noops=options.get("noop_max", 30),
        auto_fire=presses_fire and "FIRE" in env.action_space.names,
    )
    if own_skip != 1 or rules.frame_skip == 1:
        rules = PlayRules(rules.frame_skip, rules.max_noops, rules.auto_fire, pools_steps=True)
    if stated is None and presses_fire and not setup.frame_skip:
        total = f"{_USUAL_SKIP * own_skip} frames" if isinstance(own_skip, int) else "4 steps"
        tell(
            "Warning: "
            * (own_skip != 1)
            + f"Assuming {WRAPPER}'s frame_skip=4, as in make_atari_env: on {env.id} that is "
            f"{total} a decision. If it was trained with another, pass it, as in --frame-skip 1."
        )
    if named := [key for key in _OPTIONS[-2:] if options.get(key)]:
        tell(f"Games are whole and scores raw here, as {' and '.join(named)} only shape training.")
    # The Zoo plays Atari with sampled actions: a greedy agent can get stuck in a loop.
    return Match(replace(env, rules=rules), view, (whole_view(shape),), samples=True)


def _wrapper_options(setup: TrainingSetup) -> dict[str, Any] | None:
    """Return the options of its AtariWrapper, or None if none is stated."""
    options = None
    for wrapper in standard_wrappers(setup.wrappers):
        if class_of(wrapper) != WRAPPER or options is not None:
            raise GrayboxError(
                f"On an Atari game Graybox applies one {WRAPPER}, and not the wrapper "
                f"{wrapper.name}. Build that environment in a function, and pass "
                "--env MODULE:FUNCTION."
            )
        options = wrapper.options
    if unknown := [key for key in options or () if key not in _OPTIONS]:
        raise GrayboxError(
            f"The wrapper {WRAPPER} has no option {unknown[0]!r}. It takes {', '.join(_OPTIONS)}."
        )
    return options


def _with_kwargs(
    env: AtariSpec, setup: TrainingSetup, options: dict[str, Any], tell: Tell
) -> AtariSpec:
    """Return the game with the settings that the agent's actions and its wrapper call for."""
    added: dict[str, Any] = {}
    has_all = isinstance(setup.actions, spaces.Discrete) and setup.actions.n == _ALL_ACTIONS
    if has_all and env.action_space.size < _ALL_ACTIONS and "full_action_space" not in env.kwargs:
        tell(f"It has all {_ALL_ACTIONS} actions, so it plays with full_action_space=True.")
        added["full_action_space"] = True
    if chance := options.get("action_repeat_probability"):
        if _setting(env, "repeat_action_probability") or _setting(env, "frameskip") != 1:
            raise GrayboxError(
                f"Graybox applies {WRAPPER}'s action_repeat_probability only to a game that "
                f"neither skips frames nor has sticky actions of its own, as {env.id} does. "
                "Build that environment in a function, and pass --env MODULE:FUNCTION."
            )
        added["repeat_action_probability"] = chance
    return AtariSpec.with_default_rules(env.id, env.kwargs | added) if added else env


def _setting(env: AtariSpec, name: str) -> Any:
    return (registration(env.id).kwargs | env.kwargs)[name]

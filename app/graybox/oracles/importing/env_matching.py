"""Working out what an imported agent plays, and what it sees there."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from math import prod
from pathlib import Path
from typing import Any, TypeVar, cast

import gymnasium as gym
import msgspec

from graybox.envs.atari.spec import AtariSpec
from graybox.envs.gym.known_names import KNOWN
from graybox.envs.gym.spec import GymSpec
from graybox.envs.gym_ids import short_id, unversioned
from graybox.envs.record import PlayRules
from graybox.envs.resolving import resolve_env
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.oracles.importing.agent_file import AgentFile
from graybox.oracles.importing.rl_zoo import ZooRun
from graybox.views.feature_steps import FeatureStep, Normalise, Recent, TimeLeft, Trail
from graybox.views.feature_view import FeatureView
from graybox.views.named_views import StoredView, wrapper_view

Part = TypeVar("Part", bound=msgspec.Struct)

# These wrappers change neither what an agent sees nor what its actions do.
_HARMLESS_WRAPPERS = {
    *("Monitor", "VecMonitor", "VecCheckNan", "VecTransposeImage", "RecordEpisodeStatistics"),
    *("FlattenObservation", "ClipAction", "ActionNoiseWrapper", "TruncatedOnSuccessWrapper"),
    *("ClipRewardEnv", "NormalizeReward", "TransformReward"),
}
_MOST_STACKED, _WIDEST = 16, 256


def id_in_name(agent: Path) -> str | None:
    """Find an environment id in the name of the file or its folder, as in `ppo-CartPole-v1.zip`."""
    names = {unversioned(short_id(known)) for known in gym.registry}
    for text in (agent.stem, agent.absolute().parent.name):
        found = (re.search(rf"(?<![a-z]){re.escape(name)}-v\d+", text, re.I) for name in names)
        if ids := [match[0] for match in found if match]:
            return max(ids, key=len)
    return None


def id_by_spaces(agent: AgentFile) -> str:
    """Return the id of the only well-known environment that has the agent's spaces, or refuse."""
    fitting = []
    for env_id, names in KNOWN.items():
        if (agent.shape, agent.action_space.size) == ((len(names.features),), len(names.actions)):
            with suppress(GrayboxError):
                if agent.action_space.matches(resolve_env(env_id).action_space):
                    fitting.append(env_id)
    if len(fitting) == 1:
        return fitting[0]
    hint = f"It fits {' and '.join(fitting)}. " if fitting else ""
    raise GrayboxError(
        f"This agent's file does not say which environment it plays. {hint}"
        "Pass --env ID, with --import MODULE if it is your own."
    )


@dataclass(frozen=True)
class Match:
    """A match says how an agent plays an environment as it did in training."""

    env: EnvSpec
    view: StoredView
    mode: str = "greedy"
    may_lack_statistics: bool = False


def match_agent(
    agent: AgentFile, env: EnvSpec, run: ZooRun, find_statistics: Callable[[], Normalise | None]
) -> Match:
    """Work out how the agent plays `env`, and refuse it if the spaces are not the agent's."""
    if isinstance(env, AtariSpec):
        match = _on_atari(agent, env, run)
    else:
        _check_observations(agent, env, expects_screens=False)
        statistics = find_statistics()
        view = _feature_view(agent, cast(GymSpec, env), run, statistics)
        match = Match(env, view, may_lack_statistics=agent.may_be_normalised and not statistics)
    if not agent.action_space.matches(env.action_space):
        own, theirs = env.action_space.describe_one(), agent.action_space.describe_one()
        raise _mismatch(f"{env.id} takes {own}, but this agent gives {theirs}")
    return match


def _check_observations(agent: AgentFile, env: EnvSpec, *, expects_screens: bool) -> None:
    if expects_screens != (len(agent.shape) == 3 and min(agent.shape[1:]) > 16):
        description = env.observation_space.describe()
        raise _mismatch(
            f"{env.id} gives {description} per step, but this agent expects shape {agent.shape}"
        )


def _on_atari(agent: AgentFile, env: AtariSpec, run: ZooRun) -> Match:
    _check_observations(agent, env, expects_screens=True)
    if unknown := set(run.wrappers) - _HARMLESS_WRAPPERS - {"AtariWrapper", "VecFrameStack"}:
        raise _unknown_wrapper(min(unknown))
    frames, height, width = agent.shape
    if height != width or height > _WIDEST or frames > _MOST_STACKED:
        raise GrayboxError(
            f"This agent sees pictures of shape {agent.shape}, which are not AtariWrapper's. "
            "Give graybox.explain a function from the screen to an action."
        )
    options = run.wrappers.get("AtariWrapper")
    rules = _validated(
        PlayRules,
        frame_skip=env.rules.frame_skip if options is None else options.get("frame_skip", 4),
        max_noops=(options or {}).get("noop_max", 30),
        auto_fire="FIRE" in env.action_space.names,
    )
    # The Zoo plays Atari with sampled actions: a greedy agent can get stuck in a loop.
    mode = "sampled" if agent.acting.output == "logits" else "greedy"
    return Match(replace(env, rules=rules), wrapper_view(height, frames), mode)


def _feature_view(
    agent: AgentFile, env: GymSpec, run: ZooRun, statistics: Normalise | None
) -> FeatureView:
    [inputs] = env.observation_space.shape
    steps = [
        _step_for(name, options, env)
        for name, options in run.wrappers.items()
        if name not in _HARMLESS_WRAPPERS
    ]
    if statistics:
        # The Zoo normalises before it stacks frames; a script may do either.
        stack_index = next(
            (i for i, step in enumerate(steps) if isinstance(step, Recent)), len(steps)
        )
        sizes = [
            FeatureView(inputs, tuple(steps[:end])).shape[0] for end in (stack_index, len(steps))
        ]
        if len(statistics.mean) in sizes:
            steps.insert(
                stack_index if len(statistics.mean) == sizes[0] else len(steps), statistics
            )
            statistics = None
    if run.frame_stack > 1:
        steps.append(_validated(Recent, frames=run.frame_stack))
    view = FeatureView(inputs, tuple(steps))
    if view.shape != (expected := prod(agent.shape),):
        raise _mismatch(
            f"{env.id} gives {view.shape[0]} numbers per step, but this agent expects {expected}",
            " If it was trained on stacked observations, pass --frame-stack."
            * (expected % view.shape[0] == 0),
        )
    if statistics is None:
        return view
    if len(statistics.mean) != expected:
        raise GrayboxError(
            f"The statistics are of {len(statistics.mean)} numbers, and the agent sees {expected}. "
            "Pass --stats with the file that was saved with this agent."
        )
    return view.then(statistics)


def _step_for(wrapper: str, options: dict[str, Any], env: GymSpec) -> FeatureStep:
    match wrapper:
        case "TimeFeatureWrapper":
            declared = getattr(env.build().spec, "max_episode_steps", None)
            return _validated(TimeLeft, steps=declared or options.get("max_steps", 1000))
        case "HistoryWrapper":
            return _validated(
                Trail, frames=options.get("horizon", 2), controls=env.action_space.size
            )
        case "VecFrameStack":
            return _validated(Recent, frames=options.get("n_stack"))
    raise _unknown_wrapper(wrapper)


def _validated(kind: type[Part], **options: Any) -> Part:
    """Build a struct, and check it against the bounds that will apply when it is read back."""
    try:
        return msgspec.convert(options, kind, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise GrayboxError(
            f"A wrapper's setting is out of range: {error}. Check the agent's config.yml."
        ) from error


def _unknown_wrapper(wrapper: str) -> GrayboxError:
    return GrayboxError(
        f"This agent was trained through the wrapper {wrapper}, which Graybox does not know. "
        "Build that environment in a function, and use graybox.explain(agent, env)."
    )


def _mismatch(fact: str, more: str = "") -> GrayboxError:
    return GrayboxError(f"{fact}. Was it trained on another environment? Pass --env.{more}")

"""A Stable-Baselines3 model as a training script has it, as an oracle."""

from inspect import signature
from typing import Any, Self

from graybox.errors import GrayboxError, one_of
from graybox.oracles.actor_inputs import agent_format
from graybox.oracles.importing.agent_file import RECURRENT
from graybox.oracles.importing.env_matching import match_agent, with_statistics
from graybox.oracles.importing.statistics import LastSeen, Statistics, batches_of
from graybox.oracles.importing.training_setup import Match, Tell, TrainingSetup
from graybox.oracles.importing.vec_envs import VecStack, is_vec_env, read_vec_env
from graybox.play.policy import Decisions, Policy, decisions_from
from graybox.spaces.arrays import Array, Generators, Legal


class LiveAgent(Policy):
    """A live agent asks the model's own `predict`, behind the wrappers that it was trained with."""

    mode = "greedy"
    portable = False

    def __init__(self, model: Any, env: Any, kwargs: dict[str, Any], tell: Tell) -> None:
        """`env` is an id, a builder, a spec or a `VecEnv`, or None for the model's own."""
        if hasattr(getattr(model, "policy", model), "lstm_actor"):
            raise GrayboxError(RECURRENT)
        self._model = model
        self._takes_masks = "action_masks" in signature(model.predict).parameters
        match = self._match(env, kwargs, tell)
        self.env, self.view = match.env, match.view
        self.score_kind = self.env.action_space.plain_scores
        self._to_agent = agent_format(model.observation_space, match.inputs, self.view.shape)

    def _match(self, env: Any, kwargs: dict[str, Any], tell: Tell) -> Match:
        model = self._model
        trained_on = getattr(model, "get_env", lambda: None)()
        own = read_vec_env(trained_on) if trained_on else VecStack()
        given = read_vec_env(env) if is_vec_env(env) else own
        if env is None or is_vec_env(env):
            if kwargs:
                raise GrayboxError("A VecEnv is built already. Leave `env_kwargs` out.")
            env, kwargs, wrappers = given.rebuilt()
        else:
            wrappers = own.atari_wrappers() if isinstance(env, str) else ()
        setup = TrainingSetup(
            observations=model.observation_space,
            actions=model.action_space,
            env=env,
            kwargs=kwargs,
            wrappers=wrappers,
            frame_stack=given.frames or own.frames,
            needs_masks=self._takes_masks,
        )
        match = _normalised(
            match_agent(setup, tell), model, given.statistics or own.statistics, tell
        )
        for difference in match.other_bounds[:1]:
            tell(f"Warning: This agent was trained on other bounds: {difference}. Check `env`.")
        return match

    def in_mode(self, mode: str) -> Self:
        one_of(mode, [self.mode], "mode for your own policy")
        return self

    def decide(self, observations: Array, rngs: Generators, legal: Legal = None) -> Decisions:
        masks = {"action_masks": legal} if self._takes_masks else {}
        actions, _ = self._model.predict(self._to_agent(observations), deterministic=True, **masks)
        space = self.env.action_space
        if (parsed := space.parse(actions.reshape(len(observations), *space.shape))) is None:
            raise GrayboxError(
                f"This agent's answer {actions[0]!r} is no action. Check its weights."
            )
        return decisions_from(parsed, space)


def _normalised(match: Match, model: Any, statistics: Statistics | None, tell: Tell) -> Match:
    seen, original = (
        batches_of(getattr(model, name, None)) for name in ("_last_obs", "_last_original_obs")
    )
    steps, is_off_policy = getattr(model, "num_timesteps", 0), hasattr(model, "replay_buffer")
    last = LastSeen(model.observation_space, seen, original, is_off_policy, steps)
    is_blank = statistics is None or (statistics.moments and statistics.count < 1)
    if is_blank and last.was_normalised:
        raise GrayboxError(
            "This agent was trained under VecNormalize, and its statistics are missing. Pass "
            "VecNormalize.load(FILE, vec_env) as `env`, or VecNormalize(vec_env, norm_obs=False) "
            "if its observations were not normalised."
        )
    if statistics is None:
        return match
    if (normalised := with_statistics(match, statistics)) is None:
        raise GrayboxError("This VecNormalize has other shapes than the agent. Pass its own.")
    if statistics.moments and last.was_normalised is False:
        tell("Warning: This agent was not trained under VecNormalize, and now plays under one.")
    return normalised

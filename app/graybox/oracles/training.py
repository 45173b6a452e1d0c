"""Training an agent with Stable-Baselines3, with checkpoints from which it can resume."""

import time
from collections import deque
from collections.abc import Callable
from copy import deepcopy
from io import BytesIO
from statistics import fmean
from typing import Any, cast

import numpy as np
import torch
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.running_mean_std import RunningMeanStd
from stable_baselines3.common.vec_env import VecNormalize

from graybox.envs.spec import EnvSpec
from graybox.oracles.action_prior import find_action_prior, find_background
from graybox.oracles.device import has_fast_bfloat16
from graybox.oracles.hyperparameters import SB3_CLASSES, OracleRecipe
from graybox.oracles.masked_rollouts import keep_to_masks
from graybox.oracles.networks import SmallCNN
from graybox.oracles.training_env import make_training_envs
from graybox.progress import CurveNote, Progress
from graybox.views.feature_steps import Normalise
from graybox.views.feature_view import FeatureView
from graybox.views.view import View

CHECKPOINT_SECONDS = 60
_FIRST_CHECKPOINT_SECONDS = 3
_HINT_LOGIT = 3.0
_RECENT_GAMES = 50


class Trainer:
    def __init__(
        self,
        env: EnvSpec,
        view: View,
        algo: str,
        recipe: OracleRecipe,
        seed: int,
        device: torch.device,
    ) -> None:
        envs = make_training_envs(env, view, recipe.reward_power, recipe.emulators)
        self._envs = VecNormalize(
            envs, norm_obs=recipe.normalise_features, norm_reward=recipe.normalise_returns
        )
        self._env, self._view, self._recipe = env, view, recipe
        self._agent = SB3_CLASSES[algo](
            recipe.policy,
            self._envs if recipe.normalise_returns or recipe.normalise_features else envs,
            seed=seed,
            device=device,
            **deepcopy(recipe.arguments),
        )
        self._agent.set_logger(Logger(None, []))
        self.keeps_to_masks = False
        if env.masked and isinstance(self._agent, OnPolicyAlgorithm):
            keep_to_masks(self._agent)
            self.keeps_to_masks = True
        self._networks = [
            part for part in self._agent.policy.modules() if isinstance(part, SmallCNN)
        ]
        for network in self._networks:
            network.half_precision = has_fast_bfloat16(device)
        self._seed, self._is_new = seed, True
        self._scores: deque[float] = deque(maxlen=_RECENT_GAMES)

    @property
    def steps_done(self) -> int:
        return self._agent.num_timesteps

    @property
    def recent_score(self) -> float | None:
        """The mean raw score of the latest training games."""
        return fmean(self._scores) if self._scores else None

    @property
    def view(self) -> View:
        """The agent's view, including the normalisation that it has learnt."""
        view, envs = self._view, self._envs
        if not envs.norm_obs:
            return view
        moments = self._moments()["features"]
        deviation = np.sqrt(moments.var + envs.epsilon)
        step = Normalise(tuple(moments.mean.tolist()), tuple(deviation.tolist()), envs.clip_obs)
        return cast(FeatureView, view).then(step)

    def train(self, steps: int, progress: Progress, checkpoint: Callable[[], None]) -> None:
        """Train until `steps` are done in total. Call `checkpoint` each minute and on Ctrl-C.

        The first calls come sooner, so that a short run never loses more than half of its work.
        """
        began = saved_at = time.monotonic()

        def after_step(state: dict[str, Any], _: dict[str, Any]) -> bool:
            nonlocal saved_at
            self._scores.extend(info["score"] for info in state["infos"] if "score" in info)
            score = self.recent_score
            note = "" if score is None else CurveNote("score", score)
            progress("Training", min(self.steps_done, steps), steps, note)
            pause = min(CHECKPOINT_SECONDS, max(_FIRST_CHECKPOINT_SECONDS, saved_at - began))
            if time.monotonic() - saved_at > pause:
                checkpoint()
                saved_at = time.monotonic()
            return True

        if self._is_new and self._networks:
            self._apply_action_prior()
        try:
            self._agent.learn(
                steps - self.steps_done, ConvertCallback(after_step), reset_num_timesteps=False
            )
        except KeyboardInterrupt:
            checkpoint()
            raise

    def state(self) -> dict[str, Any]:
        """Return the state that `resume` needs, as tensors and plain numbers."""
        return {
            "steps": self.steps_done,
            "parameters": self._agent.get_parameters(),
            **{
                name: [
                    np.asarray(part).tolist() for part in (moments.mean, moments.var, moments.count)
                ]
                for name, moments in self._moments().items()
            },
            "scores": list(self._scores),
        }

    def adopt(self, weights: dict[str, torch.Tensor]) -> None:
        """Start from the weights of a finished agent. The learning rate begins a new cycle."""
        self._agent.policy.load_state_dict(weights)
        self._is_new = False

    def resume(self, state: dict[str, Any]) -> None:
        agent, self._is_new = self._agent, False
        agent.set_parameters(state["parameters"], device=agent.device)
        agent.num_timesteps = state["steps"]
        for name, moments in self._moments().items():
            mean, variance, moments.count = state[name]
            moments.mean, moments.var = np.array(mean), np.array(variance)
        self._scores.extend(state["scores"])
        # A new seed keeps the resumed run from replaying the games of the first one.
        agent.set_random_seed((self._seed + self.steps_done) % 2**31)
        if isinstance(agent, OffPolicyAlgorithm):
            # The replay buffer is gigabytes and is not kept, so it fills again first.
            agent.learning_starts += self.steps_done

    def finish(self) -> bytes:
        """Return the agent as a Stable-Baselines3 zip, without what only training needs."""
        optimizer: torch.optim.Optimizer = self._agent.policy.optimizer
        optimizer.state.clear()
        saved = BytesIO()
        for_training = [
            "_last_obs",
            "_last_original_obs",
            "replay_buffer_class",
            "replay_buffer_kwargs",
        ]
        self._agent.save(saved, exclude=for_training)
        return saved.getvalue()

    def _moments(self) -> dict[str, RunningMeanStd]:
        envs = self._envs
        features = {"features": cast(RunningMeanStd, envs.obs_rms)} if envs.norm_obs else {}
        return {"returns": envs.ret_rms, **features}

    def _apply_action_prior(self) -> None:
        envs, policy = self._envs.venv, self._agent.policy
        if self._recipe.seeks_first_reward:
            prior = find_action_prior(envs, self._seed)
        else:
            prior = find_background(envs, self._env, self._seed)
        for network in self._networks:
            # Whole numbers are the same in bfloat16, in which the network may learn.
            network.background.copy_(torch.from_numpy(prior.background.round()))
        if prior.hint is not None and isinstance(policy, ActorCriticPolicy):
            policy.get_parameter("action_net.bias").data[prior.hint] += _HINT_LOGIT

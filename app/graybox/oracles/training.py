"""Training an agent with Stable-Baselines3, in a way that can stop and go on."""

import time
from collections import deque
from collections.abc import Callable
from io import BytesIO
from statistics import fmean
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecNormalize

from graybox.envs.gym_env import ViewedEnv
from graybox.envs.spec import EnvSpec
from graybox.envs.views import View
from graybox.oracles.device import has_fast_bfloat16
from graybox.oracles.networks import SmallCNN
from graybox.oracles.recipes import ALGORITHMS, Recipe, policy_arguments
from graybox.oracles.training_env import TrainingEnv
from graybox.progress import Progress

CHECKPOINT_SECONDS = 60
_BACKGROUND_FRAMES = 4_096
_RECENT_GAMES = 50


class Trainer:
    def __init__(
        self, env: EnvSpec, view: View, algo: str, recipe: Recipe, seed: int, device: torch.device
    ) -> None:
        games: VecEnv = DummyVecEnv(
            [lambda: TrainingEnv(ViewedEnv(env, view), recipe.reward_power)] * recipe.emulators
        )
        self._games = VecNormalize(games, norm_obs=False, norm_reward=recipe.normalise_returns)
        self._agent = ALGORITHMS[algo](
            "CnnPolicy",
            self._games if recipe.normalise_returns else games,
            policy_kwargs=policy_arguments(recipe.network),
            seed=seed,
            device=device,
            **recipe.arguments,
        )
        self._agent.set_logger(Logger(None, []))
        self._networks = [
            part for part in self._agent.policy.modules() if isinstance(part, SmallCNN)
        ]
        for network in self._networks:
            network.half_precision = has_fast_bfloat16(device)
        self._seed = seed
        self._scores: deque[float] = deque(maxlen=_RECENT_GAMES)

    @property
    def steps_done(self) -> int:
        return self._agent.num_timesteps

    @property
    def recent_score(self) -> float | None:
        """The mean raw score of the latest training games."""
        return fmean(self._scores) if self._scores else None

    def train(self, steps: int, progress: Progress, checkpoint: Callable[[], None]) -> None:
        """Learn until `steps` are done in all. Calls `checkpoint` each minute and on Ctrl-C."""
        saved_at = time.monotonic()

        def after_step(state: dict[str, Any], _: dict[str, Any]) -> bool:
            nonlocal saved_at
            self._scores.extend(info["score"] for info in state["infos"] if "score" in info)
            score = self.recent_score
            note = "" if score is None else f"score {score:.1f}"
            progress("Training", min(self.steps_done, steps), steps, note)
            if time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                checkpoint()
                saved_at = time.monotonic()
            return True

        if self.steps_done == 0:
            self._measure_background()
        try:
            self._agent.learn(
                steps - self.steps_done, ConvertCallback(after_step), reset_num_timesteps=False
            )
        except KeyboardInterrupt:
            checkpoint()
            raise

    def state(self) -> dict[str, Any]:
        """What `resume` needs, as tensors and plain numbers."""
        returns = self._games.ret_rms
        return {
            "steps": self.steps_done,
            "parameters": self._agent.get_parameters(),
            "returns": [float(returns.mean), float(returns.var), float(returns.count)],
            "scores": list(self._scores),
        }

    def resume(self, state: dict[str, Any]) -> None:
        agent, returns = self._agent, self._games.ret_rms
        agent.set_parameters(state["parameters"], device=agent.device)
        agent.num_timesteps = state["steps"]
        returns.mean, returns.var, returns.count = state["returns"]
        self._scores.extend(state["scores"])
        # Other games than the first time.
        agent.set_random_seed((self._seed + self.steps_done) % 2**31)
        if isinstance(agent, OffPolicyAlgorithm):
            # The replay buffer is gigabytes and is not kept, so it fills again first.
            agent.learning_starts += self.steps_done

    def finish(self) -> bytes:
        """The agent as Stable-Baselines3 saves it, less what only training needs."""
        optimizer: torch.optim.Optimizer = self._agent.policy.optimizer
        optimizer.state.clear()
        saved = BytesIO()
        self._agent.save(saved, exclude=["_last_obs", "_last_original_obs"])
        return saved.getvalue()

    def _measure_background(self) -> None:
        if not self._networks:
            return
        games, rng = self._games.venv, np.random.default_rng(self._seed)
        games.reset()
        means = []
        for _ in range(_BACKGROUND_FRAMES // games.num_envs):
            moves = rng.integers(games.get_attr("action_space", 0)[0].n, size=games.num_envs)
            means.append(np.asarray(games.step(moves)[0]).mean(axis=0))
        for network in self._networks:
            network.background.copy_(torch.from_numpy(np.mean(means, axis=0)))

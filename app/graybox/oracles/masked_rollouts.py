"""Rollouts that remember their masks, so that a plain actor learns among the legal actions."""

from typing import Any

import numpy as np
import torch
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.type_aliases import RolloutBufferSamples
from stable_baselines3.common.vec_env import VecEnv, VecNormalize
from torch import Tensor

from graybox.spaces.arrays import Array

_ILLEGAL_LOGIT = -1e8


class MaskedRollouts(RolloutBuffer):
    """This buffer knows the masks of the observations that an actor is about to see."""

    legal: Tensor
    """The masks of the games' next step while it fills, and then of the batch that it last gave."""

    def __init__(
        self, envs: VecEnv, steps: int, device: torch.device, gae: float, gamma: float
    ) -> None:
        self._envs = envs
        self._masks: list[Array] = []
        spaces = (envs.observation_space, envs.action_space)
        super().__init__(steps, *spaces, device, gae, gamma, envs.num_envs)

    def reset(self) -> None:
        super().reset()
        self._masks.clear()
        self._ask_games()

    def add(self, *step: Any, **named: Any) -> None:
        super().add(*step, **named)
        self._ask_games()

    def _ask_games(self) -> None:
        self._masks.append(np.stack(self._envs.env_method("action_masks")))
        self.legal = self.to_torch(self._masks[-1])

    def _get_samples(
        self, batch_inds: Array, env: VecNormalize | None = None
    ) -> RolloutBufferSamples:
        self.legal = self.to_torch(self.swap_and_flatten(np.stack(self._masks[:-1]))[batch_inds])
        return super()._get_samples(batch_inds, env)


def keep_to_masks(agent: OnPolicyAlgorithm) -> None:
    """Make PPO or A2C act and learn as MaskablePPO does. The agent that it saves is a plain one."""
    assert agent.env
    rollouts = MaskedRollouts(agent.env, agent.n_steps, agent.device, agent.gae_lambda, agent.gamma)
    agent.rollout_buffer = rollouts

    def mask(layer: object, inputs: object, logits: Tensor) -> Tensor:
        # A switch has one logit, where its mask has an entry for off and one for on.
        if logits.shape != rollouts.legal.shape:
            may_be_off, may_be_on = rollouts.legal[:, ::2], rollouts.legal[:, 1::2]
            return logits.masked_fill(~may_be_on, _ILLEGAL_LOGIT).masked_fill(
                ~may_be_off, -_ILLEGAL_LOGIT
            )
        return logits.masked_fill(~rollouts.legal, _ILLEGAL_LOGIT)

    agent.policy.action_net.register_forward_hook(mask)

"""A trained agent, rebuilt from its weights alone."""

from copy import copy
from typing import Self, cast

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3.common.policies import ActorCriticCnnPolicy
from stable_baselines3.common.utils import ConstantSchedule
from stable_baselines3.dqn.policies import CnnPolicy as QPolicy

from graybox.envs.engine import Image
from graybox.envs.spec import EnvSpec
from graybox.envs.views import View
from graybox.errors import one_of
from graybox.oracles.recipes import policy_arguments
from graybox.play.policy import Decisions, Generators, Policy, sample_rows

_Q_EXPLORATION = 0.05


class Oracle(Policy):
    """In mode `greedy` it takes its best action.

    In mode `sampled` it draws from its probabilities; with Q-values, one move in 20 is random.
    """

    mode = "greedy"

    def __init__(
        self, env: EnvSpec, view: View, algo: str, network: str, weights: dict[str, torch.Tensor]
    ) -> None:
        self.env, self.view = env, view
        self.score_kind = "q-values" if algo == "DQN" else "probabilities"
        arguments = policy_arguments(network)
        if algo != "DQN":
            arguments["ortho_init"] = False  # Slow, and the weights are replaced anyway.
        self._network = (QPolicy if algo == "DQN" else ActorCriticCnnPolicy)(
            gym.spaces.Box(0, 255, view.shape, np.uint8),
            gym.spaces.Discrete(len(env.actions)),
            ConstantSchedule(0.0),
            **arguments,
        )
        self._network.load_state_dict(weights)
        self._network.set_training_mode(False)

    def in_mode(self, mode: str) -> Self:
        changed = copy(self)
        changed.mode = one_of(mode, ("greedy", "sampled"), "mode for an oracle")
        return changed

    def decide(self, observations: Image, rngs: Generators) -> Decisions:
        network = self._network
        with torch.inference_mode():
            batch = torch.tensor(observations)
            if isinstance(network, QPolicy):
                scores = network.q_net(batch).numpy()
            else:
                features = cast(torch.Tensor, network.extract_features(batch))
                latent = network.mlp_extractor.forward_actor(features)
                scores = network.action_net(latent).softmax(dim=1).numpy()
        best = scores.argmax(axis=1)
        if self.mode == "greedy":
            return Decisions(best, scores)
        chances = scores
        if self.score_kind == "q-values":
            count = scores.shape[1]
            chances = (1 - _Q_EXPLORATION) * np.eye(count)[best] + _Q_EXPLORATION / count
        return Decisions(sample_rows(chances, rngs), scores)

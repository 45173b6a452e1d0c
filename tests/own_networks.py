"""A user's own parts of a network."""

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.preprocessing import get_flattened_obs_dim
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor


class Waves(BaseFeaturesExtractor):
    def __init__(self, observation_space, features_dim=8, pitch=1.0):
        super().__init__(observation_space, features_dim)
        self.layer = torch.nn.Linear(get_flattened_obs_dim(observation_space), features_dim)
        self.dropout, self.pitch = torch.nn.Dropout(0.5), pitch

    def forward(self, observations):
        return self.dropout(torch.sin(self.pitch * self.layer(observations.flatten(1))))


class Ripple(torch.nn.Module):
    def forward(self, inputs):
        return torch.cos(inputs)


class Narrow(ActorCriticPolicy):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options | {"net_arch": [5], "activation_fn": Ripple})


class NarrowMasked(MaskableActorCriticPolicy):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options | {"net_arch": [5], "activation_fn": Ripple})


class Contrary(ActorCriticPolicy):
    def _predict(self, observation, deterministic=False):
        return self.get_distribution(observation).distribution.logits.argmin(dim=1)

"""A small CNN that trains on two CPU cores. Saved agents name this module, so it must not move."""

import gymnasium as gym
import torch
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

_FEATURES = 256
_PIXEL_SCALE = 32


class SmallCNN(BaseFeaturesExtractor):
    """This CNN applies two convolutions and a normalised layer to frames less their background.

    On plain `x / 255` the background swamps the sprites, and nearly all units die.
    """

    background: Tensor
    """The mean observation of random play, as (planes, height, width).

    It is set before training.
    """
    half_precision = False
    """Whether to compute in bfloat16 on the CPU.

    Only training does so, which keeps play the same on every machine.
    """

    def __init__(self, observation_space: gym.spaces.Box) -> None:
        super().__init__(observation_space, _FEATURES)
        planes, height, width = observation_space.shape
        self.register_buffer("background", torch.zeros(planes, height, width))
        layers: list[nn.Module] = []
        for channels in (16, 32):
            padding = (_padding(height), _padding(width))
            layers += [nn.Conv2d(planes, channels, 4, 2, padding), nn.ReLU(inplace=True)]
            planes, height, width = channels, _halved(height), _halved(width)
        self.convolutions = nn.Sequential(*layers)
        self.dense = nn.Sequential(
            nn.Linear(planes * height * width, _FEATURES), nn.LayerNorm(_FEATURES), nn.ReLU()
        )

    def forward(self, observations: Tensor) -> Tensor:
        # Channels-last convolutions are a third faster on CPUs.
        precision = torch.bfloat16 if self.half_precision else torch.float32
        centred = (observations.to(precision) - self.background.to(precision)).div_(_PIXEL_SCALE)
        with torch.autocast("cpu", torch.bfloat16, enabled=self.half_precision):
            maps = self.convolutions(centred.contiguous(memory_format=torch.channels_last))
            features: Tensor = self.dense(maps.permute(0, 2, 3, 1).flatten(1))
        return features.float()


def _padding(side: int) -> int:
    """Without padding, an odd side would lose its last row, and a short one would be too short."""
    return {1: 2, 2: 1}.get(side, side % 2)


def _halved(side: int) -> int:
    return (side + 2 * _padding(side) - 4) // 2 + 1

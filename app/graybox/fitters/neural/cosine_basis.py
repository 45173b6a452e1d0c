"""Weight maps as sums of cosine waves, of which the long ones learn fastest.

A map that is learnt pixel by pixel takes very long to find that neighbouring pixels mean nearly the
same.
"""

import numpy as np
import torch
from scipy import fft
from torch import Tensor, nn


class CosineBasis(nn.Module):
    rows: Tensor
    columns: Tensor
    gains: Tensor

    def __init__(self, height: int, width: int, damping: float) -> None:
        super().__init__()
        down, across = (2 - 2 * np.cos(np.pi * np.arange(side) / side) for side in (height, width))
        gains = 1 / (1 + damping * (down[:, None] + across))
        buffers = {
            "rows": fft.idct(np.eye(height), axis=0, norm="ortho"),
            "columns": fft.dct(np.eye(width), axis=0, norm="ortho"),
            "gains": gains / np.sqrt(np.square(gains).mean()),
        }
        for name, values in buffers.items():
            self.register_buffer(name, torch.tensor(values, dtype=torch.float32))

    def forward(self, amplitudes: Tensor) -> Tensor:
        """Turn amplitudes into weight maps. Both are (nodes, planes * height * width)."""
        waves = amplitudes.reshape(-1, *self.gains.shape) * self.gains
        return (self.rows @ waves @ self.columns).view_as(amplitudes)

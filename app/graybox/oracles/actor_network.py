"""The part of a Stable-Baselines3 policy that acts, rebuilt from the names of its weights.

Relying on the weights treats old and new files alike, and needs none of the agent's classes.
"""

import re

import numpy as np
import torch
from torch import Tensor, nn

from graybox.errors import GrayboxError
from graybox.oracles.actor_inputs import places_of, whole_view
from graybox.oracles.actor_spec import ActorSpec, AgentInput
from graybox.spaces.arrays import Array

Weights = dict[str, Tensor]

ACTIVATIONS = (
    *("Tanh", "ReLU", "LeakyReLU", "ELU", "GELU", "SiLU", "SELU", "CELU", "Mish", "ReLU6"),
    *("Sigmoid", "Softplus", "Softsign", "Hardswish", "Hardtanh", "Identity"),
)
# Each entry holds the prefix of one family's weights, and then its hidden layers and its output in
# the order in which they run.
_FAMILIES = (
    ("q_net.", ("q_net",)),
    ("quantile_net.", ("quantile_net",)),
    ("actor.", ("latent_pi", "mu")),
    ("", ("mlp_extractor.shared_net", "mlp_extractor.policy_net", "action_net")),
)
_NOT_FOR_ACTING = re.compile(
    r"(log_std|value_net|mlp_extractor\.value_net|vf_features_extractor|latent_sde_net)\b"
)


class CustomNetworkError(GrayboxError):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"This agent has a custom network ({what}), and Graybox runs no code from a file. "
            "Load it yourself and use the Python API: graybox.explain(agent, env)."
        )


def build_actor(weights: Weights, spec: ActorSpec, shape: tuple[int, ...]) -> nn.Module:
    """Build the network from observations, of shape (batch, *shape), to the output layer.

    If a weight that is needed for acting has no known layer, the agent is refused.
    """
    root, stages = next((r, s) for r, s in _FAMILIES if any(k.startswith(r) for k in weights))
    own = {key.removeprefix(root): value for key, value in weights.items() if key.startswith(root)}
    own = {key: value for key, value in own.items() if not _NOT_FOR_ACTING.match(key)}
    shared, separate = (
        _pop_prefixed(own, "features_extractor."),
        _pop_prefixed(own, "pi_features_extractor."),
    )
    layers = [_features(separate or shared, spec, shape)]
    if spec.activation not in ACTIVATIONS:
        raise CustomNetworkError(f"the activation {spec.activation}")
    for stage in stages:
        numbered = (re.fullmatch(rf"{stage}(\.\d+)?\.weight", key) for key in own)
        for match in sorted(filter(None, numbered), key=lambda m: int((m[1] or ".0")[1:])):
            linear = _linear(_pop_prefixed(own, match[0].removesuffix("weight")))
            layers += [linear, getattr(nn, spec.activation)()]
    if own or len(layers) == 1:
        raise CustomNetworkError(f"it holds {next(iter(own), 'no layer that we know')}")
    return nn.Sequential(*layers[:-1]).eval()


def _pop_prefixed(weights: Weights, prefix: str) -> Weights:
    keys = [key for key in weights if key.startswith(prefix)]
    return {key.removeprefix(prefix): weights.pop(key) for key in keys}


def _linear(weights: Weights) -> nn.Module:
    if weights["weight"].dim() != 2:
        raise CustomNetworkError("a layer that is not linear")
    outputs, inputs = weights["weight"].shape
    return _loaded(nn.Linear(inputs, outputs, bias="bias" in weights), weights)


def _features(weights: Weights, spec: ActorSpec, shape: tuple[int, ...]) -> nn.Module:
    """Build what leads from a view's observations to the features of all the agent's inputs."""
    if not spec.inputs:
        return _features_extractor(weights, spec, whole_view(shape), shape)
    branches: list[nn.Module] = []
    for own in spec.inputs:
        places = places_of(own, shape)
        own_weights = _pop_prefixed(weights, f"extractors.{own.key}." if own.key else "")
        extractor = _features_extractor(own_weights, spec, own, places.shape)
        branches.append(nn.Sequential(_Gather(places), extractor))
    if weights:
        raise CustomNetworkError("its own features extractor")
    return _SideBySide(branches)


def _features_extractor(
    weights: Weights, spec: ActorSpec, own: AgentInput, shape: tuple[int, ...]
) -> nn.Module:
    scale = _Scale(255 if spec.scales_pixels and own.is_image else 1)
    if not weights:
        return nn.Sequential(scale, nn.Flatten())

    # These are imported late, so that an agent on features does not wait for Stable-Baselines3.
    from gymnasium.spaces import Box
    from stable_baselines3.common.torch_layers import NatureCNN

    from graybox.oracles.networks import SmallCNN

    space = Box(0, 255, shape, dtype=np.uint8)
    if shape[1:] and "background" in weights:
        return _loaded(SmallCNN(space), weights)
    if shape[1:] and "linear.0.weight" in weights:
        nature = _loaded(NatureCNN(space, len(weights["linear.0.weight"])), weights)
        return nn.Sequential(scale, nature)
    raise CustomNetworkError("its own features extractor")


def _loaded(module: nn.Module, weights: Weights) -> nn.Module:
    expected = {key: value.shape for key, value in module.state_dict().items()}
    if expected != {key: value.shape for key, value in weights.items()}:
        raise CustomNetworkError("layers that Stable-Baselines3's own networks lack")
    module.load_state_dict(weights)
    return module


class _Gather(nn.Module):
    def __init__(self, places: Array) -> None:
        super().__init__()
        self._places = torch.from_numpy(np.ascontiguousarray(places))

    def forward(self, observations: Tensor) -> Tensor:
        return observations.flatten(1)[:, self._places]


class _SideBySide(nn.ModuleList):
    def forward(self, observations: Tensor) -> Tensor:
        return torch.cat([branch(observations) for branch in self], dim=1)


class _Scale(nn.Module):
    def __init__(self, divisor: int) -> None:
        super().__init__()
        self._divisor = divisor

    def forward(self, observations: Tensor) -> Tensor:
        return torch.div(observations, self._divisor)

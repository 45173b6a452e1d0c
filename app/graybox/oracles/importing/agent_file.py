"""Reading an agent's weights, spaces and algorithm from a Stable-Baselines3 zip."""

import json
from base64 import b64decode
from dataclasses import dataclass
from io import BytesIO
from statistics import fmean
from typing import Any
from zipfile import is_zipfile

import torch

from graybox.errors import GrayboxError, LimitError
from graybox.oracles.actor_network import CustomNetworkError, Weights
from graybox.oracles.actor_spec import ActorSpec
from graybox.oracles.importing.safe_unpickle import array_of, attributes_of, pickled_name, unpickle
from graybox.oracles.importing.sb3_member_names import WEIGHTS
from graybox.safe_zip import Archive
from graybox.spaces.actions import MAX_ACTIONS, ActionSpace
from graybox.spaces.continuous_actions import ContinuousActions
from graybox.spaces.discrete_actions import DiscreteActions

MAX_WEIGHTS = 125_000_000
_LIBRARIES = ("stable_baselines3.", "sb3_contrib.")
_OWN_EXTRACTOR = "graybox.oracles.networks.SmallCNN"
# The first of these keys that a file has identifies its algorithm.
_ALGO_BY_KEY = {
    "n_delta": "ARS",
    "cg_max_steps": "TRPO",
    "clip_range": "PPO",
    "gae_lambda": "A2C",
    "top_quantiles_to_drop_per_net": "TQC",
    "target_entropy": "SAC",
    "policy_delay": "TD3",
    "n_quantiles": "QR-DQN",
    "exploration_fraction": "DQN",
}


@dataclass(frozen=True)
class AgentFile:
    algo: str
    steps: int
    acting: ActorSpec
    weights: Weights
    shape: tuple[int, ...]
    """The shape of an observation. A discrete one counts as one number for each of its values."""
    action_space: ActionSpace
    recorded_return: float | None
    """The mean return of the agent's last training episodes."""
    may_be_normalised: bool


def read_weights(archive: Archive) -> Weights:
    content = BytesIO(archive.unpack(WEIGHTS))
    if is_zipfile(content):
        Archive(content).close()  # PyTorch's format is a zip too, which it unpacks unchecked.
    content.seek(0)
    weights: Weights = torch.load(content, "cpu", weights_only=True)
    # A few bytes can declare a tensor of any size, whose rows all share the same memory.
    if sum(tensor.numel() for tensor in weights.values()) > MAX_WEIGHTS:
        raise LimitError(f"An agent has at most {MAX_WEIGHTS:,} weights. Train a smaller one.")
    return weights


def read_agent(content: bytes) -> AgentFile:
    with Archive(BytesIO(content)) as archive:
        data = json.loads(archive.unpack("data"))
        policy = pickled_name(_decoded(data["policy_class"]))
        _refuse_unsupported(policy, data)
        weights = read_weights(archive)
    algo = next((algo for key, algo in _ALGO_BY_KEY.items() if key in data), None)
    if algo is None:
        raise CustomNetworkError(f"an algorithm of its own, with {policy}")
    if algo == "TD3" and data["policy_delay"] == 1 and not data["target_noise_clip"]:
        algo = "DDPG"
    action_space = _action_space(_decoded(data["action_space"]))
    return AgentFile(
        algo=algo,
        steps=int(data["num_timesteps"]),
        acting=_actor_spec(algo, policy, data, continuous=action_space.kind == "continuous"),
        weights=weights,
        shape=_observation_shape(_decoded(data["observation_space"])),
        action_space=action_space,
        recorded_return=_recorded_return(_decoded(data.get("ep_info_buffer"))),
        may_be_normalised=data.get("_last_original_obs") not in (None, data.get("_last_obs"))
        or algo == "ARS",
    )


def _decoded(stored: Any) -> Any:
    is_pickled = isinstance(stored, dict) and ":serialized:" in stored
    return unpickle(b64decode(stored[":serialized:"])) if is_pickled else stored


def _refuse_unsupported(policy: str, data: dict[str, Any]) -> None:
    if "recurrent" in policy.lower():
        raise GrayboxError(
            "This agent is recurrent, and a tree has no memory to copy its state into. "
            "Train one without an LSTM, on stacked observations."
        )
    if pickled_name(_decoded(data["observation_space"])).endswith(".Dict"):
        raise GrayboxError(
            "This agent has dict observations, and a tree reads one list of numbers. Flatten them "
            "with gymnasium.wrappers.FlattenObservation, and give graybox.explain a function that "
            "calls the agent."
        )
    if "maskable" in policy.lower():
        raise GrayboxError(
            "This agent needs action masks, which a tree does not see. "
            "Give graybox.explain a function that works out the mask and calls the agent."
        )
    if not policy.startswith(_LIBRARIES):
        raise CustomNetworkError("its own policy class")


def _observation_shape(space: Any) -> tuple[int, ...]:
    fields = attributes_of(space)
    match pickled_name(space).rpartition(".")[2]:
        case "Discrete":
            return (int(array_of(fields["n"])),)
        case "MultiDiscrete":
            return (int(array_of(fields["nvec"]).sum()),)
    return tuple(int(array_of(side)) for side in fields.get("_shape") or fields["shape"])


def _action_space(space: Any) -> ActionSpace:
    kind, fields = pickled_name(space).rpartition(".")[2], attributes_of(space)
    if kind == "Discrete":
        return DiscreteActions.numbered(_within_limit(int(array_of(fields["n"]))))
    if kind != "Box":
        raise GrayboxError(
            f"This agent takes {kind} actions, and a leaf holds one choice or a list of numbers. "
            "Wrap its environment to take a Discrete space, and use graybox.explain(agent, env)."
        )
    low, high = array_of(fields["low"]), array_of(fields["high"])
    _within_limit(low.size)
    return ContinuousActions.numbered(low, high)


def _within_limit(actions: int) -> int:
    if actions > MAX_ACTIONS:
        raise LimitError(f"An agent has at most {MAX_ACTIONS} actions. Train one with fewer.")
    return actions


def _actor_spec(algo: str, policy: str, data: dict[str, Any], *, continuous: bool) -> ActorSpec:
    options = _decoded(data.get("policy_kwargs")) or {}
    if "features_extractor_class" in options:
        extractor = pickled_name(options["features_extractor_class"])
        if not extractor.startswith((*_LIBRARIES, _OWN_EXTRACTOR)):
            raise CustomNetworkError("its own features extractor")
    on_policy = algo in ("PPO", "A2C", "TRPO")
    activation = "Tanh" if on_policy else "ReLU"
    if "activation_fn" in options:
        module, _, activation = pickled_name(options["activation_fn"]).rpartition(".")
        if not module.startswith("torch.nn."):
            raise CustomNetworkError("its own activation function")
    pixels = bool(options.get("normalize_images", True))
    if not continuous:
        if on_policy:
            return ActorSpec(activation, "logits", scales_pixels=pixels)
        return ActorSpec(
            activation, "choice" if algo == "ARS" else "q-values", scales_pixels=pixels
        )
    squashes = options.get("squash_output", not on_policy and "Linear" not in policy)
    explores_by_state = data.get("use_sde") and algo in ("SAC", "TQC")
    clip_mean = float(options.get("clip_mean", 2.0)) if explores_by_state else 0.0
    return ActorSpec(activation, "squashed" if squashes else "clipped", clip_mean, pixels)


def _recorded_return(episodes: Any) -> float | None:
    if not isinstance(episodes, list):
        # A deque is pickled with its items appended; older Pythons passed them as an argument.
        episodes = getattr(episodes, "items", None) or next(
            iter(getattr(episodes, "arguments", ())), ()
        )
    returns = [float(array_of(episode["r"])) for episode in episodes]
    return fmean(returns) if returns else None

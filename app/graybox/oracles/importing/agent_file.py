"""Reading an agent's weights, spaces and algorithm from a Stable-Baselines3 zip."""

import json
import re
from base64 import b64decode
from dataclasses import dataclass
from io import BytesIO
from statistics import fmean
from typing import Any
from zipfile import is_zipfile

import torch
from gymnasium import spaces
from msgspec import UNSET

from graybox.envs.gym.reading_spaces import action_space
from graybox.errors import GrayboxError, LimitError
from graybox.oracles.actor_inputs import Space
from graybox.oracles.actor_network import CustomNetworkError, Weights
from graybox.oracles.actor_spec import ActorSpec
from graybox.oracles.importing.custom_policy import LIBRARIES, CustomPolicy
from graybox.oracles.importing.safe_unpickle import array_of, class_name, unpickle
from graybox.oracles.importing.saved_spaces import space_from
from graybox.oracles.importing.sb3_member_names import WEIGHTS
from graybox.oracles.importing.statistics import LastSeen, batches_of
from graybox.safe_zip import Archive
from graybox.spaces.actions import MAX_ACTIONS, ActionSpace

RECURRENT = (
    "This agent is recurrent, and a tree has no memory to copy its state into. "
    "Train one without an LSTM, on stacked observations."
)
MAX_WEIGHTS = 125_000_000
_ON_POLICY = ("PPO", "A2C", "TRPO")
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
    observations: Space
    actions: Space
    action_space: ActionSpace
    recorded_return: float | None
    """The mean return of the agent's last training episodes."""
    last: LastSeen
    gymnasium_version: str | None
    """The version of Gymnasium with which it was saved, if its file says."""
    custom: CustomPolicy | None
    """How to construct its policy, if that takes classes of the user's."""


def read_weights(archive: Archive) -> Weights:
    content = BytesIO(archive.unpack(WEIGHTS))
    if is_zipfile(content):
        Archive(content).close()  # PyTorch's format is a zip too, which it unpacks unchecked.
    content.seek(0)
    weights: Weights = torch.load(content, "cpu", weights_only=True)
    # A few bytes can declare a tensor of any size, whose rows all share the same memory.
    if sum(tensor.numel() for tensor in weights.values()) > MAX_WEIGHTS:
        raise LimitError(f"An agent has at most {MAX_WEIGHTS:,} weights. Train a smaller one.")
    # `torch.compile` puts this before the names in whatever part it compiled.
    return {key.replace("_orig_mod.", ""): tensor for key, tensor in weights.items()}


def read_agent(content: bytes) -> AgentFile:
    with Archive(BytesIO(content)) as archive:
        data = json.loads(archive.unpack("data"))
        policy = class_name(_decoded(data["policy_class"]))
        if "recurrent" in policy.lower():
            raise GrayboxError(RECURRENT)
        weights = read_weights(archive)
        has_versions = "system_info.txt" in archive.namelist()
        versions = archive.unpack("system_info.txt") if has_versions else b""
    if any("lstm_actor." in key for key in weights):
        raise GrayboxError(RECURRENT)
    algo = next((algo for key, algo in _ALGO_BY_KEY.items() if key in data), None)
    if algo is None:
        raise CustomNetworkError(f"an algorithm of its own, with {policy}")
    if algo == "TD3" and data["policy_delay"] == 1 and not data["target_noise_clip"]:
        algo = "DDPG"
    observations, actions = _spaces(data)
    acting = _actor_spec(algo, policy, data, continuous=isinstance(actions, spaces.Box))
    if custom := _custom_policy(data):
        acting = custom.acting(acting)
    version = re.search(rb"Gymnasium: ([\w.]+)", versions)
    return AgentFile(
        algo="MaskablePPO" if acting.obeys_masks else algo,
        steps=int(data["num_timesteps"]),
        acting=acting,
        weights=weights,
        observations=observations,
        actions=actions,
        action_space=action_space(actions, "This agent"),
        recorded_return=_recorded_return(_decoded(data.get("ep_info_buffer"))),
        last=_last_seen(algo, observations, data),
        gymnasium_version=version and version[1].decode(),
        custom=custom,
    )


def read_custom_policy(archive: Archive) -> CustomPolicy | None:
    return _custom_policy(json.loads(archive.unpack("data")))


def _decoded(stored: Any) -> Any:
    is_pickled = isinstance(stored, dict) and ":serialized:" in stored
    return unpickle(b64decode(stored[":serialized:"])) if is_pickled else stored


def _spaces(data: dict[str, Any]) -> tuple[Space, Space]:
    observations, actions = (
        space_from(_decoded(data[key])) for key in ("observation_space", "action_space")
    )
    if spaces.flatdim(actions) > MAX_ACTIONS:
        raise LimitError(f"An agent has at most {MAX_ACTIONS} actions. Train one with fewer.")
    return observations, actions


def _last_seen(algo: str, observations: Space, data: dict[str, Any]) -> LastSeen:
    seen, original = (
        batches_of(_decoded(data.get(key))) for key in ("_last_obs", "_last_original_obs")
    )
    steps = int(data["num_timesteps"])
    if algo == "ARS":
        # It plays whole games apart from these, and in other processes under other statistics.
        return LastSeen(observations, None, original, is_off_policy=False)
    is_finished = steps >= float(data.get("_total_timesteps", 0))
    return LastSeen(observations, seen, original, algo not in _ON_POLICY, steps, is_finished)


def _custom_policy(data: dict[str, Any]) -> CustomPolicy | None:
    """Return how to construct the policy, unless all its classes are well known."""
    policy, options = _decoded(data["policy_class"]), _decoded(data.get("policy_kwargs")) or {}
    homes = {"features_extractor_class": (*LIBRARIES, _OWN_EXTRACTOR), "activation_fn": "torch.nn."}
    if class_name(policy).startswith(LIBRARIES) and all(
        class_name(options[key]).startswith(home)  # type: ignore[arg-type]
        for key, home in homes.items()
        if key in options
    ):
        return None
    # An on-policy algorithm passes this on to its policy by itself.
    explores = {"use_sde": True} if data.get("use_sde") and "gae_lambda" in data else {}
    return CustomPolicy(policy, options | explores, *_spaces(data))


def _actor_spec(algo: str, policy: str, data: dict[str, Any], *, continuous: bool) -> ActorSpec:
    options = _decoded(data.get("policy_kwargs")) or {}
    on_policy = algo in _ON_POLICY
    activation = "Tanh" if on_policy else "ReLU"
    if "activation_fn" in options:
        activation = class_name(options["activation_fn"]).rpartition(".")[2]
    pixels = bool(options.get("normalize_images", True))
    if not continuous:
        if on_policy:
            masks = "maskable" in policy.lower() or UNSET
            return ActorSpec(activation, "logits", scales_pixels=pixels, obeys_masks=masks)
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

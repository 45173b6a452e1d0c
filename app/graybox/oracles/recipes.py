"""The hyperparameters behind each algorithm and preset."""

from dataclasses import dataclass, field
from typing import Any, Literal

from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.utils import LinearSchedule

from graybox.oracles.networks import SmallCNN

ALGORITHMS: dict[str, type[BaseAlgorithm]] = {"DQN": DQN, "A2C": A2C, "PPO": PPO}


@dataclass(frozen=True)
class Recipe:
    network: Literal["small", "nature"]
    view: str
    emulators: int
    reward_power: float = 0.0
    """Rewards are raised to this power, keeping their sign: 0 leaves only the sign."""
    normalise_returns: bool = False
    arguments: dict[str, Any] = field(default_factory=dict)
    """For the algorithm's constructor."""


def _falling_from(rate: float) -> LinearSchedule:
    return LinearSchedule(rate, 0.0, 1.0)


_TWO_CORE_ARGUMENTS: dict[str, dict[str, Any]] = {
    "PPO": {
        "n_steps": 64,
        "batch_size": 256,
        "n_epochs": 3,
        "learning_rate": _falling_from(8e-4),
        "clip_range": 0.15,
        "ent_coef": 0.01,
    },
    "A2C": {
        "n_steps": 8,
        "learning_rate": _falling_from(8e-4),
        "gae_lambda": 0.95,
        "ent_coef": 0.01,
        "vf_coef": 0.25,
        "use_rms_prop": False,
    },
    "DQN": {
        "buffer_size": 100_000,
        "learning_starts": 5_000,
        "learning_rate": _falling_from(4e-4),
        "batch_size": 64,
        "train_freq": 2,
        "n_steps": 3,
        "target_update_interval": 2_000,
        "exploration_fraction": 0.2,
        "exploration_final_eps": 0.02,
    },
}


def recipe_for(algo: str, preset: str) -> Recipe:
    on_policy = algo != "DQN"
    if preset == "default":
        # Square roots keep a ghost worth more than a pellet, which signs would not.
        power = 0.5 if on_policy else 0.0
        emulators = 32 if on_policy else 8
        arguments = _TWO_CORE_ARGUMENTS[algo]
        return Recipe("small", "colour-history", emulators, power, on_policy, arguments)
    if preset == "thesis":
        arguments = {} if on_policy else {"learning_starts": 50_000}
        return Recipe("nature", "thesis-oracle", 1, arguments=arguments)
    return Recipe("nature", "nature", 1)


def policy_arguments(network: str) -> dict[str, Any]:
    """SB3's `policy_kwargs` for a network, by the name that is stored with an oracle."""
    if network == "nature":
        return {}
    return {"features_extractor_class": SmallCNN, "net_arch": [], "normalize_images": False}

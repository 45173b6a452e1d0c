"""The hyperparameters behind each algorithm, preset and kind of environment."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.utils import LinearSchedule

from graybox.envs.gym_ids import unversioned
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.oracles.networks import SmallCNN
from graybox.settings.view_names import ORACLE_VIEWS
from graybox.views.named_views import offered_view
from graybox.views.view import View

SB3_CLASSES: dict[str, type[BaseAlgorithm]] = {"DQN": DQN, "A2C": A2C, "PPO": PPO}
_LEAST_SIDE_FOR_SB3 = 36


@dataclass(frozen=True)
class OracleRecipe:
    emulators: int = 1
    view: str | None = None
    """The name of the view through which the agent sees a game's picture."""
    reward_power: float = 1.0
    """Rewards are raised to this power, keeping their sign: 0 leaves only the sign."""
    normalise_returns: bool = False
    normalise_features: bool = False
    seeks_first_reward: bool = False
    """Whether to look for an action that pays when it is held, and to favour that at first."""
    policy: str = "MlpPolicy"
    arguments: dict[str, Any] = field(default_factory=dict)
    """The keyword arguments for the algorithm's constructor."""


def _linear_decay(rate: float) -> LinearSchedule:
    return LinearSchedule(rate, 0.0, 1.0)


_SMALL_CNN = {
    "features_extractor_class": SmallCNN,
    "net_arch": [],
    "normalize_images": False,
    "optimizer_kwargs": {"eps": 1e-5, "fused": True},
}

_ON_PIXELS: dict[str, dict[str, Any]] = {
    "PPO": {
        "n_steps": 64,
        "batch_size": 256,
        "n_epochs": 3,
        "learning_rate": _linear_decay(8e-4),
        "clip_range": 0.15,
        "ent_coef": 0.01,
    },
    "A2C": {
        "n_steps": 8,
        "learning_rate": _linear_decay(4e-4),
        "gae_lambda": 0.95,
        "normalize_advantage": True,
        "ent_coef": 0.02,
        "vf_coef": 0.25,
        "use_rms_prop": False,
    },
    "DQN": {
        "buffer_size": 100_000,
        "learning_starts": 5_000,
        "learning_rate": _linear_decay(4e-4),
        "batch_size": 64,
        "train_freq": 2,
        "n_steps": 3,
        "target_update_interval": 2_000,
        "exploration_fraction": 0.2,
        "exploration_final_eps": 0.02,
    },
}

_ON_FEATURES: dict[str, dict[str, Any]] = {
    "PPO": {"n_steps": 128, "batch_size": 512, "n_epochs": 8, "learning_rate": _linear_decay(2e-3)},
    "A2C": {"n_steps": 8, "learning_rate": _linear_decay(1.5e-3), "gae_lambda": 0.95},
    "DQN": {
        "buffer_size": 50_000,
        "learning_starts": 1_000,
        "learning_rate": _linear_decay(2e-3),
        "batch_size": 128,
        "train_freq": 1,
        "n_steps": 3,
        "target_update_interval": 500,
        "exploration_fraction": 0.2,
        "policy_kwargs": {"net_arch": [128, 128]},
    },
}

_PPO_BY_ENV: dict[str, dict[str, Any]] = {
    "MountainCar": {"gae_lambda": 0.98, "ent_coef": 0.01},
    # Noise that depends on the state keeps pushing one way, which finds the hilltop.
    "MountainCarContinuous": {"use_sde": True, "gamma": 0.999, "gae_lambda": 0.98},
    "Pendulum": {"gamma": 0.95, "batch_size": 256},
    "LunarLander": {"gamma": 0.997, "gae_lambda": 0.98, "ent_coef": 0.01},
    "LunarLanderContinuous": {"gamma": 0.997, "gae_lambda": 0.98},
    "Graybox/CartPoleSwingUp": {"gamma": 0.995, "gae_lambda": 0.97, "ent_coef": 0.003},
    "Graybox/Battery": {"gamma": 0.95, "gae_lambda": 0.8, "ent_coef": 0.01},
}


def oracle_recipe(env: EnvSpec, algo: str, preset: str) -> OracleRecipe:
    if algo == "DQN" and (actions := env.action_space).shape:
        raise GrayboxError(f"{env.id} has {actions.describe()}, which DQN cannot take. Use PPO.")
    return _RECIPES[env.domain](env, algo, preset)


def mask_notice(env: EnvSpec, algo: str) -> str | None:
    """Say that this training will not keep to the environment's mask, if that is so."""
    if not (env.masked and algo.upper() == "DQN"):
        return None
    return (
        f"{env.id} says which actions are legal, but DQN ignores that, in training and in play. "
        "PPO and A2C keep to the mask."
    )


def check_planes(view: View, recipe: OracleRecipe) -> None:
    """Refuse a view of a picture that the recipe's network cannot take."""
    if recipe.policy != "CnnPolicy":
        return
    planes, *sides = view.shape
    seen = f"This agent would see {sides[0]} by {sides[1]} pixels in {planes} planes"
    if planes > min(sides):
        raise GrayboxError(
            f"{seen}, and Stable-Baselines3 would take the shortest side for the planes. "
            "Pass a --view with fewer planes, or make the picture larger."
        )
    if "policy_kwargs" not in recipe.arguments and min(sides) < _LEAST_SIDE_FOR_SB3:
        raise GrayboxError(
            f"{seen}, and Stable-Baselines3's own network needs {_LEAST_SIDE_FOR_SB3} a side. "
            "Leave --preset out."
        )


def _refuse_thesis(preset: str) -> None:
    if preset == "thesis":
        raise GrayboxError("The thesis preset is for Atari games. Choose default or sb3.")


def _on_features(env: EnvSpec, algo: str, preset: str) -> OracleRecipe:
    _refuse_thesis(preset)
    if preset == "sb3":
        return OracleRecipe()
    if algo == "DQN":
        return OracleRecipe(4, normalise_features=True, arguments=_ON_FEATURES[algo])
    special = _PPO_BY_ENV.get(unversioned(env.id or ""), {}) if algo == "PPO" else {}
    arguments = _ON_FEATURES[algo] | special
    return OracleRecipe(32, normalise_returns=True, normalise_features=True, arguments=arguments)


def _on_pixels(env: EnvSpec, algo: str, preset: str) -> OracleRecipe:
    recipe = partial(
        OracleRecipe, view=ORACLE_VIEWS[preset], seeks_first_reward=True, policy="CnnPolicy"
    )
    if preset == "sb3":
        return recipe(reward_power=0)
    if preset == "thesis":
        arguments = {"learning_starts": 50_000} if algo == "DQN" else {}
        return recipe(reward_power=0, arguments=arguments)
    small = _ON_PIXELS[algo] | {"policy_kwargs": _SMALL_CNN}
    if algo == "DQN":
        return recipe(8, reward_power=0, arguments=small)
    # Square roots keep a ghost worth more than a pellet, which signs would not.
    return recipe(32, reward_power=0.5, normalise_returns=True, arguments=small)


def _on_pictures(env: EnvSpec, algo: str, preset: str) -> OracleRecipe:
    """Use the small network of the Atari games, on rewards that are left as they are."""
    _refuse_thesis(preset)
    if preset == "sb3":
        return OracleRecipe(policy="CnnPolicy")
    on_atari, view = _on_pixels(env, algo, preset), offered_view(env, ORACLE_VIEWS[preset])
    return replace(on_atari, emulators=8, view=view, reward_power=1.0, seeks_first_reward=False)


_RECIPES = {"features": _on_features, "atari": _on_pixels, "pictures": _on_pictures}

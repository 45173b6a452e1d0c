"""Fresh agents of every ordinary make play in Graybox exactly as in Stable-Baselines3."""

import json
from dataclasses import dataclass, field
from functools import partial

import gymnasium as gym
import numpy as np
import own_networks
import pytest
import torch
import training_game
from gymnasium import wrappers as gw
from helpers import gray
from sb3_contrib import ARS, QRDQN, TQC, TRPO, MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks
from sb3_contrib.common.wrappers import TimeFeatureWrapper
from stable_baselines3 import A2C, DDPG, DQN, PPO, SAC, TD3, HerReplayBuffer
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    VecFrameStack,
    VecNormalize,
    VecTransposeImage,
)

import graybox
from graybox import user_modules

pytestmark = [
    pytest.mark.filterwarnings("ignore:.*(Treating image space|precision lowered|Casting input)"),
    pytest.mark.filterwarnings("ignore:The actions of TrainingGame-v0 start at"),
]

OFF_POLICY = (DQN, QRDQN, SAC, TD3, DDPG, TQC)
PICTURES = ("picture", "planes")


@pytest.fixture(autouse=True)
def no_user_modules(monkeypatch):
    monkeypatch.setattr(user_modules, "_imported", [])


@dataclass
class Make:
    algo: type
    sees: str = "list"
    does: str = "discrete"
    vec: str = ""
    """Its vectorised wrappers, innermost first: n normalises, s stacks, t transposes."""
    wrappers: list = field(default_factory=list)
    """Each is a class with its options."""
    says_wrappers: bool = True
    policy: object = None
    options: dict = field(default_factory=dict)
    refusal: str = ""

    def __str__(self):
        named = [kind.__name__ for kind, _ in self.wrappers] + list(self.options)
        policy = getattr(self.policy, "__name__", "")
        words = [self.algo.__name__, self.sees, self.does, self.vec, *named, policy]
        return "-".join(filter(None, words))

    @property
    def kwargs(self):
        return {"sees": self.sees, "does": self.does, "masks": self.algo is MaskablePPO}

    def games(self):
        def build():
            env = gym.make("TrainingGame-v0", disable_env_checker=True, **self.kwargs)
            for kind, options in self.wrappers:
                env = kind(env, **options)
            return env

        keys = ["load"] if self.sees in ("mixed", "camera") else None
        each = {
            "n": partial(VecNormalize, norm_reward=False, clip_obs=1.5, norm_obs_keys=keys),
            "r": partial(VecNormalize, norm_obs=False),
            "s": partial(VecFrameStack, n_stack=3),
            "f": partial(VecFrameStack, n_stack=3, channels_order="first"),
            "t": VecTransposeImage,
        }
        games = DummyVecEnv([build])
        for letter in self.vec:
            games = each[letter](games)
        return games

    def trained(self):
        games = self.games()
        is_dict = isinstance(games.observation_space, gym.spaces.Dict)
        policy = "MultiInputPolicy" if is_dict else "MlpPolicy"
        network = {"net_arch": [12]}
        if self.sees in PICTURES:
            policy, network["features_extractor_kwargs"] = "CnnPolicy", {"features_dim": 8}
        options = {"n_steps": 8, "batch_size": 8}
        if self.algo in OFF_POLICY:
            options = {"buffer_size": 50, "learning_starts": 50}
        elif self.algo in (A2C, ARS):
            options = {"n_steps": 8} if self.algo is A2C else {"n_delta": 2, "zero_policy": False}
        if self.algo in (PPO, MaskablePPO):
            options["n_epochs"] = 1
        options |= self.options
        options["policy_kwargs"] = network | options.get("policy_kwargs", {})
        model = self.algo(self.policy or policy, games, seed=0, device="cpu", **options).learn(16)
        # A new policy's outputs are all near zero, where any loader would agree with it.
        rng = torch.Generator().manual_seed(0)
        for weights in model.policy.parameters():
            weights.data += torch.randn(weights.shape, generator=rng) / weights[0].numel() ** 0.5
        return model

    def flags(self):
        flags = ["--env", "TrainingGame-v0", "--env-kwargs", json.dumps(self.kwargs)]
        for kind, options in self.wrappers * self.says_wrappers:
            name = kind.__name__ if kind is not training_game.Doubled else "training_game.Doubled"
            flags += ["--wrapper", f"{name}:{json.dumps(options)}"]
        if self.sees == "small image" and self.vec == "ns":
            flags += ["--frame-stack", 3]  # Normalising has replaced the bounds that would show it.
        return [*flags, "--import", "training_game", "--import", "own_networks"]


FLAT = [(gw.FlattenObservation, {})]
WAVES = {
    "policy_kwargs": {
        "features_extractor_class": own_networks.Waves,
        "features_extractor_kwargs": {"pitch": np.float32(3)},
    }
}
DICTS = ("dict", "mixed", "goal", "camera")
MAKES = [
    *(Make(PPO, sees) for sees in training_game.OBSERVATIONS if sees != "tuple"),
    *(Make(DQN, sees) for sees in ("discrete", "mixed", "camera", "small image", "picture")),
    *(Make(SAC, sees, "box") for sees in ("multi-discrete", "dict", "camera", "planes")),
    *(Make(algo, "dict", "discrete", "n") for algo in (A2C, TRPO, DQN, QRDQN)),
    *(Make(algo, "doubles", "box", "n") for algo in (PPO, ARS, TD3, DDPG, TQC)),
    *(Make(PPO, "list", does) for does in ("shifted", "box", "multi-discrete", "multi-binary")),
    Make(A2C, "picture", "multi-discrete"),
    Make(TRPO, "mixed", "multi-binary", "n"),
    Make(DQN, "matrix", "shifted"),
    Make(ARS, "discrete"),
    *(Make(MaskablePPO, "list", does) for does in ("discrete", "multi-discrete", "multi-binary")),
    Make(MaskablePPO, "mixed", "discrete", "n"),
    Make(TQC, "goal", "box", "n", [(TimeFeatureWrapper, {})]),
    Make(SAC, "goal", "box", options={"replay_buffer_class": HerReplayBuffer}),
    Make(SAC, "list", "box", options={"use_sde": True}),
    *(Make(A2C, sees, vec=vec) for sees in ("list", "matrix", "dict") for vec in ("s", "ns", "sn")),
    *(Make(A2C, sees, vec="s") for sees in ("small image", "small planes", "gray", *PICTURES)),
    *(Make(A2C, "small image", vec=vec) for vec in ("ts", "n", "tn", "ns")),
    *(Make(A2C, "camera", vec=vec) for vec in ("s", "n", "ns")),
    Make(A2C, "matrix", vec="f"),
    Make(DQN, "list", vec="sn"),
    *(Make(algo, vec="r") for algo in (PPO, DQN)),
    *(Make(PPO, sees, wrappers=FLAT, says_wrappers=False) for sees in ("tuple", "mixed", "matrix")),
    Make(DQN, "tuple", vec="sn", wrappers=FLAT),
    Make(PPO, "list", "box", "ns", [(TimeFeatureWrapper, {})]),
    Make(PPO, wrappers=[(TimeFeatureWrapper, {"test_mode": True})]),
    Make(PPO, wrappers=[(gw.FrameStackObservation, {"stack_size": 2}), *FLAT]),
    Make(PPO, wrappers=[(gw.TimeLimit, {"max_episode_steps": 5}), (gw.TimeAwareObservation, {})]),
    Make(PPO, wrappers=[(gw.RescaleObservation, {"min_obs": 0, "max_obs": 1})]),
    Make(PPO, wrappers=[(training_game.Doubled, {"factor": 3})]),
    Make(PPO, "mixed", wrappers=[(gw.FilterObservation, {"filter_keys": ["load", "day"]})]),
    Make(SAC, "list", "box", wrappers=[(gw.RescaleAction, {"min_action": -1, "max_action": 1})]),
    Make(
        A2C,
        "picture",
        "box",
        "s",
        [(gw.GrayscaleObservation, {"keep_dim": True}), (gw.MaxAndSkipObservation, {"skip": 2})],
    ),
    *(Make(algo, "small image", options=WAVES) for algo in (PPO, DQN, QRDQN)),
    *(Make(algo, "list", "box", "n", options=WAVES) for algo in (PPO, SAC, TD3)),
    Make(PPO, "discrete", "multi-binary", options=WAVES),
    Make(A2C, "list", "multi-discrete", policy=own_networks.Narrow),
    Make(MaskablePPO, "list", "multi-discrete", policy=own_networks.NarrowMasked),
    Make(PPO, policy=own_networks.Contrary),
]
REFUSED = [
    Make(PPO, wrappers=[(gw.NormalizeObservation, {})], refusal="NormalizeObservation"),
    Make(
        PPO,
        wrappers=[(gw.FrameStackObservation, {"stack_size": 2})],
        says_wrappers=False,
        refusal="--wrapper",
    ),
    Make(
        SAC,
        "list",
        "box",
        wrappers=[(gw.RescaleAction, {"min_action": -1, "max_action": 1})],
        says_wrappers=False,
        refusal="If a wrapper changed its actions",
    ),
    Make(A2C, "gray", vec="n", refusal="picture was normalised"),
]


def saved(model, folder):
    model.save(folder / "agent.zip")
    if normaliser := model.get_vec_normalize_env():
        normaliser.save(folder / "vec_normalize.pkl")
        normaliser.training = normaliser.norm_reward = False
    return folder / "agent.zip"


def own_game(model, seed):
    """Return the move and the reward of each step, as Stable-Baselines3 alone plays."""
    games, steps, is_over = model.get_env(), [], False
    games.seed(seed)
    seen = games.reset()
    while not is_over:
        masks = {"action_masks": get_action_masks(games)} if isinstance(model, MaskablePPO) else {}
        action = model.predict(seen, deterministic=True, **masks)[0]
        seen, [reward], [is_over], _ = games.step(action)
        steps.append([*np.ravel(action), reward])
    return np.array(steps)


def graybox_game(oracle, seed):
    env, steps, ends = graybox.make_env(oracle), [], []
    seen, info = env.reset(seed=seed)
    while not any(ends):
        action = oracle.predict(seen, action_masks=info.get("action_mask"))[0]
        seen, reward, *ends, info = env.step(action)
        steps.append([*np.ravel(action), reward])
    return np.array(steps)


@pytest.mark.parametrize("make", MAKES, ids=str)
def test_an_agent_makes_its_own_moves_from_its_file_and_from_memory(make, tmp_path):
    model = make.trained()
    result = gray("import", saved(model, tmp_path), *make.flags(), "--json")
    assert result.code == 0, result.err
    assert "bounds" not in result.err
    oracle = graybox.load(result.json["ref"])
    games = [own_game(model, seed) for seed in (3, 4)]
    for seed, game in zip((3, 4), games, strict=True):
        assert graybox_game(oracle, seed) == pytest.approx(game, abs=2e-3)
    returns = [game[:, -1].sum() for game in games]
    assert graybox.evaluate(model, episodes=2, seed=3).returns == pytest.approx(returns, abs=0.01)


@pytest.mark.parametrize("make", REFUSED, ids=str)
def test_an_agent_that_cannot_be_played_exactly_is_refused_with_the_reason(make, tmp_path):
    assert make.refusal in gray("import", saved(make.trained(), tmp_path), *make.flags()).refusal

"""Refining a tree on a game's picture by policy gradient: PPO, with the tree as the actor."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import ceil

import numpy as np
import torch
from msgspec import structs
from stable_baselines3.common.type_aliases import RolloutBufferSamples
from stable_baselines3.common.utils import set_random_seed
from stable_baselines3.common.vec_env import VecNormalize
from torch import Tensor, nn

from graybox.fitters.neural.cosine_basis import CosineBasis
from graybox.fitters.neural.leaves import leaves_for
from graybox.fitters.neural.recipe import USUAL_DAMPING
from graybox.fitters.neural.soft_tree import SoftTree
from graybox.oracles.device import has_fast_bfloat16
from graybox.oracles.masked_rollouts import MaskedRollouts
from graybox.oracles.networks import SmallCNN
from graybox.oracles.training_env import make_training_envs
from graybox.settings.domain_defaults import Domain
from graybox.spaces.arrays import Array
from graybox.trees.tree import Tree

_EMULATORS, _HORIZON, _BATCH = 32, 64, 512
_EPOCHS, _CLIP, _GAE = 2, 0.2, 0.95
_TREE_RATE, _CRITIC_RATE = 3e-3, 8e-4
_CRITIC_WARM_UP = 0.1
"""The share of the updates in which only the critic learns, as its advantages are still noise."""
_REWARD_POWERS: dict[Domain, float] = {"atari": 0.5, "pictures": 1}
"""Only Atari's points are known to keep their meaning when they are compressed."""
_TINY = 1e-8


def refine_by_ppo(tree: Tree, steps: int, seed: int, report: Callable[[int, int], None]) -> Tree:
    """Tune a tree by PPO for about `steps` steps. A CNN is the critic, and is then discarded."""
    set_random_seed(seed)  # The rollout buffer shuffles with NumPy's global generator.
    reward_power = _REWARD_POWERS[tree.env.domain]
    envs = VecNormalize(
        make_training_envs(tree.env, tree.view, reward_power, _EMULATORS), norm_obs=False
    )
    envs.seed(seed)
    actor, critic = _Actor(tree), _critic(tree, envs)
    optimizers = [torch.optim.Adam(part.parameters(), fused=True) for part in (actor, critic)]
    updates = ceil(steps / (_EMULATORS * _HORIZON))
    for update, buffer in zip(range(updates), _rollouts(envs, actor, critic), strict=False):
        remaining = 1 - update / updates
        actor_learns = update >= int(_CRITIC_WARM_UP * updates)
        for epoch in range(_EPOCHS):
            for batch in buffer.get(_BATCH):
                if actor_learns:
                    loss = _surrogate_loss(actor, batch, buffer.legal)
                    _gradient_step(optimizers[0], loss, _TREE_RATE * remaining)
                if epoch == 0:
                    error = critic(batch.observations)[:, 0] - batch.returns
                    _gradient_step(optimizers[1], error.square().mean(), _CRITIC_RATE)
        report(update + 1, updates)
    return replace(actor.tree(), lineage=structs.replace(tree.lineage, refined=True))


class _Actor(nn.Module):
    """The actor is the tree's fixed weight maps, plus a smooth learnt change that starts at 0."""

    def __init__(self, tree: Tree) -> None:
        super().__init__()
        self._start, (planes, height, width) = tree, tree.view.shape
        tests = torch.tensor(tree.weights * tree.sharpness[:, None]).float()
        slopes = None if tree.slopes is None else torch.tensor(tree.slopes).float()
        self.change = SoftTree(
            tree.shape,
            CosineBasis(height, width, USUAL_DAMPING),
            leaves_for(tree.env.action_space),
            torch.zeros_like(tests),
            torch.tensor(tree.values).float(),
            None if slopes is None else torch.zeros_like(slopes),
        )
        self.change.offsets.data = torch.tensor(tree.bias * tree.sharpness).float()
        self.change.log_beta.requires_grad_(False)
        leaves = [] if slopes is None else [slopes.transpose(0, 1).flatten(0, 1)]
        self._maps, self._centre = torch.cat([tests, *leaves]), torch.tensor(tree.centre)
        spread = torch.tensor(tree.spread).view(planes, -1)
        self._scale = ((spread > 0) / spread.norm(dim=1, keepdim=True).clamp(min=1)).flatten()

    def maps(self) -> Tensor:
        return torch.addcmul(self._maps, self.change.weights(), self._scale)

    def forward(self, observations: Tensor, maps: Tensor, legal: Tensor) -> Tensor:
        """Return the probabilities of the legal actions, or the controls, as (batch, actions).

        They are the mixture over all leaves, so the gradient reaches the questions too.
        """
        sums = maps @ (observations.flatten(1) - self._centre).T
        mixture: Tensor = self.change(sums, legal if self._start.env.masked else None).mixture()
        return mixture

    def moves(self, actions: Tensor) -> Array:
        """Return drawn actions as the games take them."""
        space = self._start.env.action_space
        return space.clip(actions.numpy().reshape(-1, *space.shape))

    @torch.no_grad()
    def tree(self) -> Tree:
        start, maps = self._start, self.maps().numpy()
        inner, slopes = start.shape.inner, None
        if start.slopes is not None:
            slopes = maps[inner:].reshape(-1, start.leaves, maps.shape[1]).swapaxes(0, 1).copy()
        return replace(
            start,
            weights=maps[:inner].copy(),
            bias=self.change.offsets.numpy().copy(),
            sharpness=np.ones(inner, np.float32),
            values=self.change.logits.numpy().copy(),
            slopes=slopes,
        )


def _critic(tree: Tree, envs: VecNormalize) -> nn.Module:
    network = SmallCNN(envs.observation_space)  # type: ignore[arg-type]
    network.background.copy_(torch.tensor(tree.centre).view(tree.view.shape).round())
    network.half_precision = has_fast_bfloat16(torch.device("cpu"))
    return nn.Sequential(network, nn.Linear(network.features_dim, 1))


def _rollouts(envs: VecNormalize, actor: _Actor, critic: nn.Module) -> Iterator[MaskedRollouts]:
    buffer = MaskedRollouts(envs, _HORIZON, torch.device("cpu"), _GAE, envs.gamma)
    leaves = actor.change.leaves
    current: Array = np.asarray(envs.reset())
    episode_starts: Array = np.ones(_EMULATORS, bool)
    while True:
        buffer.reset()
        with torch.no_grad():
            maps = actor.maps()
            for _ in range(_HORIZON):
                observations = torch.from_numpy(current)
                mixture = actor(observations, maps, buffer.legal)
                actions = leaves.explore(mixture)
                following, rewards, dones, _ = envs.step(actor.moves(actions))
                log_probs = leaves.log_chance(mixture, actions)
                buffer.add(
                    current,
                    actions.numpy(),
                    rewards,
                    episode_starts,
                    critic(observations),
                    log_probs,
                )
                current, episode_starts = np.asarray(following), dones
            buffer.compute_returns_and_advantage(critic(torch.from_numpy(current)), episode_starts)
        yield buffer


def _surrogate_loss(actor: _Actor, batch: RolloutBufferSamples, legal: Tensor) -> Tensor:
    mixture = actor(batch.observations, actor.maps(), legal)
    ratio = (actor.change.leaves.log_chance(mixture, batch.actions) - batch.old_log_prob).exp()
    advantages = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + _TINY)
    return -torch.min(ratio * advantages, ratio.clamp(1 - _CLIP, 1 + _CLIP) * advantages).mean()


def _gradient_step(optimizer: torch.optim.Optimizer, loss: Tensor, rate: float) -> None:
    optimizer.param_groups[0]["lr"] = rate
    optimizer.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    optimizer.step()

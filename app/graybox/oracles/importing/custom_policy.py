"""Playing an agent whose classes are the user's own, from modules that the user imported.

The file only names its classes. None of its code is run, and it causes no import.
"""

import importlib
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from msgspec import UNSET, structs
from torch import Tensor, nn

from graybox.errors import GrayboxError
from graybox.oracles.actor_inputs import Space, agent_format, whole_view
from graybox.oracles.actor_network import CustomNetworkError, Weights
from graybox.oracles.actor_spec import ActorSpec
from graybox.oracles.importing.safe_unpickle import (
    Placeholder,
    array_of,
    class_name,
    entries_of,
    pickled_name,
)
from graybox.user_modules import imported_modules, is_user_module

LIBRARIES = ("stable_baselines3.", "sb3_contrib.")
# Only these matter to an optimiser, and they may be anything at all.
_TRAINING_OPTIONS = ("optimizer_class", "optimizer_kwargs")


@dataclass(frozen=True)
class CustomPolicy:
    """A custom policy is what a file says about how its policy was constructed."""

    policy_class: Any
    options: dict[str, Any]
    observations: Space
    actions: Space

    def acting(self, usual: ActorSpec) -> ActorSpec:
        """Return how it acts, or refuse if the module of one of its classes was not imported."""
        modules: list[str] = []
        policy_class, _ = self._revived(lambda name: _find_class(name, (), modules))
        if not modules:
            raise CustomNetworkError("classes that Stable-Baselines3 does not use together")
        output = usual.output
        masks = any(base.__name__.startswith("Maskable") for base in policy_class.__mro__)
        if isinstance(self.actions, spaces.Box):
            output = "clipped"
        elif _overrides(policy_class, "_predict"):
            output = "choice"
        if _overrides(policy_class, "predict") or (masks and output == "choice"):
            raise CustomNetworkError(f"{policy_class.__name__} has a `predict` of its own")
        return structs.replace(
            usual, output=output, clip_mean=0.0, obeys_masks=masks or UNSET, modules=tuple(modules)
        )

    def build(self, weights: Weights, spec: ActorSpec, view_shape: tuple[int, ...]) -> nn.Module:
        policy_class, options = self._revived(
            lambda name: _find_class(name, spec.modules or (), [])
        )
        is_ars = any(base.__name__ == "ARSPolicy" for base in policy_class.__mro__)
        schedule = [] if is_ars else [lambda _: 0.0]
        try:
            policy = policy_class(self.observations, self.actions, *schedule, **options)
            policy.load_state_dict(weights)
            policy.set_training_mode(False)
        except Exception as error:
            cause = " ".join(str(error).split())[:300].rstrip(".")
            raise GrayboxError(
                f"The classes in {', '.join(spec.modules or ())} do not fit this agent's file: "
                f"{type(error).__name__}: {cause}. Import them as they were when it was trained."
            ) from error
        inputs = spec.inputs or [whole_view(view_shape)]
        return _Outputs(policy, agent_format(self.observations, inputs, view_shape), spec)

    def _revived(self, find: Callable[[str], Any]) -> tuple[Any, dict[str, Any]]:
        options = {
            key: _revive(value, key, find)
            for key, value in self.options.items()
            if key not in _TRAINING_OPTIONS
        }
        return find(class_name(self.policy_class)), options


class _Outputs(nn.Module):
    """This module gives what the last layer of a policy of Stable-Baselines3's own would."""

    def __init__(self, policy: Any, to_agent: Callable[[Any], Any], spec: ActorSpec) -> None:
        super().__init__()
        self._policy, self._to_agent, self._output = policy, to_agent, spec.output

    def forward(self, observations: Tensor) -> Any:
        policy, seen = self._policy, self._to_agent(observations.numpy())
        if self._output in ("clipped", "choice"):
            actions = policy.predict(seen, deterministic=True)[0].reshape(len(observations), -1)
            flags = actions if self._output == "clipped" else _flags(policy.action_space, actions)
            return torch.from_numpy(flags)
        tensors, _ = policy.obs_to_tensor(seen)
        if self._output == "q-values":
            network = policy.q_net if hasattr(policy, "q_net") else policy.quantile_net
            return network(tensors).flatten(1)
        own = policy.get_distribution(tensors)
        each = getattr(own, "distributions", None) or own.distribution
        return torch.cat([one.logits for one in (each if isinstance(each, list) else [each])], 1)


def _flags(space: Any, actions: Any) -> Any:
    counts = getattr(space, "nvec", None)
    if counts is None:
        counts = [2] * space.shape[0] if isinstance(space, spaces.MultiBinary) else [space.n]
    chosen = zip(counts, actions.T.astype(int), strict=True)
    return np.hstack([np.eye(count, dtype=np.float32)[own] for count, own in chosen])


def _overrides(policy_class: type, method: str) -> bool:
    return not getattr(policy_class, method).__module__.startswith(LIBRARIES)


def _revive(value: Any, key: str, find: Callable[[str], Any]) -> Any:
    """Return an option as the policy takes it. It may hold only data, and classes of networks."""
    if name := class_name(value):
        return find(name)
    if isinstance(value, dict) or pickled_name(value) == "collections.OrderedDict":
        return {own: _revive(item, key, find) for own, item in entries_of(value).items()}
    if isinstance(value, list | tuple):
        return type(value)(_revive(item, key, find) for item in value)
    if not isinstance(value, Placeholder):
        return value
    if not pickled_name(value).startswith("numpy."):
        raise CustomNetworkError(f"its option {key} holds an object or a function")
    numbers = array_of(value, keep_type=True)
    return numbers if numbers.shape else numbers[()]


def _find_class(name: str, known_modules: tuple[str, ...], found_in: list[str]) -> Any:
    """Return the class of a network. If it is the user's, add its module to `found_in`."""
    module, _, last = name.rpartition(".")
    if module.startswith(LIBRARIES) and module.endswith((".policies", ".torch_layers")):
        homes = [importlib.import_module(module).__name__]
    elif module.startswith("torch.nn.modules."):
        homes = ["torch.nn"]
    else:
        # A class from a script is saved without the name of its module.
        homes = [module] if is_user_module(module) else list(imported_modules())
    for home in homes:
        found = getattr(sys.modules[home], last, None)
        if inspect.isclass(found) and issubclass(found, nn.Module):
            if is_user_module(home) and home not in found_in:
                found_in.append(home)
            return found
    wanted = " --import ".join(known_modules) or (module if module != "__main__" else "MODULE")
    raise GrayboxError(
        f"This agent's network needs your class {last}, and Graybox runs no code from a file. "
        f"If you trust the module that defines it, pass --import {wanted}. "
        "Or load the agent yourself and use the Python API: graybox.explain(agent, env)."
    )

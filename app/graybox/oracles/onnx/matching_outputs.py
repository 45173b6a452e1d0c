"""Working out which output of a graph decides, and what its numbers mean."""

from collections.abc import Mapping, Sequence
from math import prod

import numpy as np

from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.oracles.onnx.graph import Origin, Port
from graybox.oracles.onnx.wiring import Meaning
from graybox.prose import listed
from graybox.spaces.actions import ActionSpace

_NAMES = {
    "actions": ("actions", "action"),
    "unit_actions": ("unit_actions", "unit_action"),
    "logits": ("logits", "action_logits"),
    "probabilities": ("probabilities", "probs", "action_probs"),
    "q_values": ("q_values", "qvalues"),
}
"""The names that say what an output means. If a graph has several, the first one decides."""
_STRETCH = "If it is to be stretched to the bounds, export it under the name `unit_actions`."
_WORDS: dict[Meaning, str] = {
    "logits": "a logit for each action, of which the highest wins",
    "probabilities": "a probability for each action, of which the highest wins",
    "q-values": "a Q-value for each action, of which the highest wins",
    "switch-logits": "a logit for the second option of each choice",
    "switch-probabilities": "a probability for the second option of each choice",
    "index": "the action, counted from 0",
    "action": "the action, as the environment takes it",
    "controls": "the controls in the environment's units, which are clipped to its bounds",
    "unit-controls": "controls from -1 to 1, which are stretched to the environment's bounds",
}


def deciding_output(ports: Sequence[Port], origins: Mapping[str, Origin]) -> Port:
    """Return the only output, or the one whose name says that it decides."""
    arrays = [port for port in ports if port.dtype]
    named = [port for names in _NAMES.values() for port in arrays if port.key in names]
    if not named and len(arrays) != 1:
        raise GrayboxError(
            f"This policy has the outputs {listed(list(map(str, ports)))}, and Graybox cannot tell "
            f"which decides. {_rename('that one', list(_NAMES))}"
        )
    for port in named or arrays:
        if not origins[port.name].is_random:
            return port
    raise GrayboxError(
        f"The output {(named or arrays)[0]} is drawn at random, so no game could be played twice. "
        "Export the policy's logits, or the mean of its controls."
    )


def meaning_of(port: Port, origin: Origin, count: int, env: EnvSpec) -> tuple[Meaning, str]:
    """Return what the `count` numbers of an output mean, and a sentence that says so."""
    space = env.action_space
    stated = next((name for name, names in _NAMES.items() if port.key in names), None)
    if not space.groups:
        meaning = _of_controls(port, stated, origin, count, space)
    elif count == space.size and not port.is_whole:
        meaning = _of_scores(stated, origin, space)
    else:
        meaning = _of_choices(port, stated, origin, count, space)
    if meaning is None:
        scores = f", or {space.size} scores" * bool(space.groups)
        raise GrayboxError(
            f"The output {port} is no action of {env.id}, which takes {space.describe_answer()}"
            f"{scores}. Check --env, and export only the action or its scores, with no deviations."
        )
    is_sure = stated is not None and (stated != "actions" or meaning in ("action", "controls"))
    sentence = f"{'The' if is_sure else 'Assuming that the'} output {port} holds {_WORDS[meaning]}."
    if meaning == "controls" and _may_need_stretching(origin, space):
        sentence = f"Warning: {sentence} It ends in tanh. {_STRETCH}"
    return meaning, sentence


def _may_need_stretching(origin: Origin, space: ActionSpace) -> bool:
    return origin.last_operator == "Tanh" and not np.allclose(space.bounds, (-1, 1))


def _of_controls(
    port: Port, stated: str | None, origin: Origin, count: int, space: ActionSpace
) -> Meaning | None:
    if count != space.size or port.is_whole or stated not in (None, "actions", "unit_actions"):
        return None
    if stated is None and _may_need_stretching(origin, space):
        raise GrayboxError(
            f"The output {port} ends in tanh, but the environment takes {space.describe_one()}. "
            f"{_STRETCH} If it is not, name it `actions`."
        )
    return "unit-controls" if stated == "unit_actions" else "controls"


def _of_scores(stated: str | None, origin: Origin, space: ActionSpace) -> Meaning | None:
    if stated == "unit_actions":
        return None
    if stated == "q_values":
        # The Q-values of several choices only rank the options of each, as logits do.
        return "logits" if space.shape else "q-values"
    is_softmax = origin.last_operator == "Softmax"
    return "probabilities" if stated == "probabilities" or is_softmax else "logits"


def _of_choices(
    port: Port, stated: str | None, origin: Origin, count: int, space: ActionSpace
) -> Meaning | None:
    if count != prod(space.shape):
        return None
    if stated == "actions" or (stated is None and port.is_whole):
        # Stable-Baselines3 and most scripts count from 0, even where the environment does not.
        return "index" if any(space.starts) and origin.last_operator == "ArgMax" else "action"
    if port.is_whole or set(space.groups) != {2}:
        return None
    if stated == "probabilities" or origin.last_operator == "Sigmoid":
        return "switch-probabilities"
    if stated == "logits":
        return "switch-logits"
    raise GrayboxError(
        f"The output {port} has one number for each choice between two, which can be read in "
        f"several ways. {_rename('it', ['actions', 'logits', 'probabilities'])}"
    )


def _rename(which: str, names: Sequence[str]) -> str:
    quoted = listed([f"`{name}`" for name in names], "or")
    return f"Name {which} {quoted}, with output_names in torch.onnx.export."

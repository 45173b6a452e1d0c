"""Working out how a graph plays an environment, and trying that on real observations."""

import numpy as np

from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.oracles.onnx.graph import Graph
from graybox.oracles.onnx.matching_inputs import match_inputs
from graybox.oracles.onnx.matching_outputs import deciding_output, meaning_of
from graybox.oracles.onnx.wiring import Inputs, Wiring
from graybox.spaces.arrays import Array, Legal, legal_rows, stack_legal
from graybox.views.view import View

_TRIAL_STEPS = 8
_TOLERANCE = 1e-2


def match_graph(graph: Graph, env: EnvSpec, view: View) -> tuple[Wiring, list[str]]:
    """Return the wiring, and sentences that say all that it takes for granted. Or refuse."""
    origins = graph.origins()
    output = deciding_output(list(graph.outputs.values()), origins)
    origin = origins[output.name]
    inputs, sentences = match_inputs(list(graph.inputs.values()), origin.inputs, env, view)
    count = _tried(graph, inputs, output.name, *_some_play(env, view))
    meaning, sentence = meaning_of(output, origin, count, env)
    sentences.append(sentence)
    takes_bytes = all(graph.inputs[name].is_whole for name in origin.inputs)
    if view.is_on_screen and not (takes_bytes or graph.scales_pixels()):
        sentences.append(
            "Warning: The graph does not divide its pixels by 255. If they went from 0 to 1 in "
            "training, export it again with that division inside."
        )
    if env.masked and meaning in ("action", "index"):
        if not any(feed.source == "mask" for feed in inputs.feeds):
            sentences.append(
                "Warning: The graph chooses without the environment's mask. If it was trained "
                "with one, export its logits instead."
            )
    elif env.masked:
        sentences.append("It chooses among the actions that the environment's mask allows.")
    return Wiring(inputs, output.name, meaning), sentences


def _some_play(env: EnvSpec, view: View) -> tuple[Array, Legal]:
    engine, observe, rngs = env.make_engine(), view.start(), [np.random.default_rng(0)]
    space, steps = env.action_space, [engine.reset(0)]
    while len(steps) < _TRIAL_STEPS and not steps[-1].over:
        [action] = space.unbatch(space.sample(rngs, legal_rows(steps[-1].legal, None)))
        steps.append(engine.step(action))
    observations = np.stack([observe(step.frame) for step in steps])
    return observations, stack_legal([step.legal for step in steps])


def _tried(graph: Graph, inputs: Inputs, output: str, observations: Array, legal: Legal) -> int:
    """Return how many numbers the output has for one observation, if they depend on it alone."""
    for feed in inputs.feeds:
        port = graph.inputs[feed.name]
        values = feed.values(observations.reshape(len(observations), -1), legal)
        if port.is_whole and not np.array_equal(values, values.astype(port.dtype)):
            raise GrayboxError(
                f"The input {port} takes {port.dtype}, which cannot hold this environment's "
                "observations. Check --env, and pass --wrapper if it was trained with one."
            )
    [together] = inputs.run(graph, [output], observations, legal)
    [alone] = inputs.run(graph, [output], observations[-1:], legal_rows(legal, [-1]))
    is_alike = alone.shape[1] == together.shape[1] and np.allclose(
        alone.astype(float), together[-1:].astype(float), _TOLERANCE, _TOLERANCE, equal_nan=True
    )
    if not is_alike:
        raise GrayboxError(
            "This policy's answer to an observation changes with the others in its batch, or from "
            "one time to the next. Call policy.eval() before you export it. If its first axis "
            "holds stacked frames, pass --frame-stack."
        )
    return int(together.shape[1])

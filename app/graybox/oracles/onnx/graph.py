"""An ONNX graph that anyone may have made: its checks, what it is made of, and running it."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from graybox.errors import GrayboxError, LimitError
from graybox.spaces.arrays import Array

_STANDARD_DOMAINS = ("", "ai.onnx", "ai.onnx.ml")
_RANDOM = {
    *("RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike"),
    *("Bernoulli", "Multinomial"),
}
_RESHAPING = {"Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Cast"}
_TYPES = {"float": "float32", "double": "float64"}
_NUMBERS = re.compile(r"tensor\((float|double|float16|u?int(?:8|16|32|64)|bool)\)")
_FATAL = 4


@dataclass(frozen=True)
class Port:
    """A port is one input or output of a graph."""

    name: str
    shape: tuple[int | None, ...]
    """The length of each axis, or None for an axis of any length."""
    dtype: str | None
    """The NumPy type of its numbers, or None if it is no array of numbers."""

    @property
    def key(self) -> str:
        """Its name in one spelling, whatever its case and its separators."""
        return re.sub(r"[\W_]+", "_", self.name.lower())

    @property
    def is_whole(self) -> bool:
        return self.dtype is not None and np.dtype(self.dtype).kind in "biu"

    def __str__(self) -> str:
        return f"`{self.name}` ({', '.join(str(length or 'any') for length in self.shape)})"


@dataclass(frozen=True)
class Origin:
    """An origin says how an output is computed."""

    inputs: frozenset[str]
    last_operator: str
    """The last operator that does more than reshape the numbers."""
    is_random: bool


class Graph:
    """A graph is whole in itself: it reads no file, and has only ONNX's standard operators."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        _check_whole(_parsed(content))
        runtime = _extra("onnxruntime")
        options = runtime.SessionOptions()
        # Games already run in a process for each core.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = _FATAL
        try:
            self._session = runtime.InferenceSession(content, options, ["CPUExecutionProvider"])
        except Exception as error:  # The errors of ONNX Runtime share no other base.
            raise GrayboxError(
                f"ONNX Runtime cannot load this policy: {_reason(error)} "
                "Export it again, or upgrade onnxruntime."
            ) from error
        self.inputs = {node.name: _port(node) for node in self._session.get_inputs()}
        self.outputs = {node.name: _port(node) for node in self._session.get_outputs()}

    def __reduce__(self) -> tuple[type["Graph"], tuple[bytes]]:
        return Graph, (self.content,)

    def run(self, outputs: Sequence[str], inputs: Mapping[str, Array]) -> list[Array]:
        try:
            return list(self._session.run(list(outputs), inputs))
        except Exception as error:
            raise GrayboxError(
                f"The ONNX policy failed on an observation: {_reason(error)} "
                "Check that it was exported for this environment."
            ) from error

    def origins(self) -> dict[str, Origin]:
        """Trace each output back to the inputs."""
        model = _parsed(self.content)
        makers = {name: node for node in model.graph.node for name in node.output}
        functions = {(each.domain, each.name): each for each in model.functions}
        return {name: _origin(name, makers, functions, set(self.inputs)) for name in self.outputs}

    def scales_pixels(self) -> bool:
        """Tell whether it holds the number 255 or its inverse, as one that scales pixels does."""
        to_array = _extra("onnx.numpy_helper").to_array
        return any(
            np.isclose(to_array(tensor).astype(float), [255, 1 / 255], rtol=1e-3).any()
            for tensor in _inside(_parsed(self.content), "TensorProto")
            if np.prod(tensor.dims) == 1 and not tensor.string_data
        )


def with_weights(content: bytes, read_sibling: Callable[[str], bytes], limit: int) -> bytes:
    """Return a graph with the weights that it keeps in other files written into it."""
    model, size = _parsed(content), len(content)
    files: dict[str, bytes] = {}
    for tensor in filter(_is_external, list(_inside(model, "TensorProto"))):
        place = {entry.key: entry.value for entry in tensor.external_data}
        name = place.get("location", "")
        if name not in files:
            files[name] = read_sibling(name)
        start = int(place.get("offset", 0))
        end = start + int(place["length"]) if "length" in place else len(files[name])
        if not 0 <= start <= end <= len(files[name]):
            raise GrayboxError(
                f"Its weights in {name} are cut off, or are another policy's. Export it again."
            )
        if (size := size + end - start) > limit:
            raise LimitError(f"Its weights are over the limit of {limit:,} bytes.")
        tensor.raw_data = files[name][start:end]
        tensor.ClearField("external_data")
        tensor.ClearField("data_location")
    return bytes(model.SerializeToString()) if files else content


def _extra(module: str) -> ModuleType:
    # Without this, ONNX Runtime reports its use to its makers.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        return import_module(module)
    except ImportError:
        raise GrayboxError(
            "An ONNX policy needs ONNX Runtime. "
            "Where Graybox is installed, run: pip install onnx onnxruntime"
        ) from None


def _parsed(content: bytes) -> Any:
    model = _extra("onnx").ModelProto()
    try:
        model.ParseFromString(content)
    except _extra("google.protobuf.message").DecodeError as error:
        raise ValueError("it is no ONNX model") from error
    if not model.graph.output:
        raise ValueError("it has no outputs")
    return model


def _inside(message: Any, kind: str) -> Iterator[Any]:
    """Yield each message of a kind within another, however deep in branches or functions."""
    if kind == message.DESCRIPTOR.name:
        yield message
    for field, value in message.ListFields():
        if field.message_type:
            for child in [value] if hasattr(value, "ListFields") else value:
                yield from _inside(child, kind)


def _is_external(tensor: Any) -> bool:
    return bool(tensor.data_location or tensor.external_data)


def _check_whole(model: Any) -> None:
    # ONNX Runtime would look for such weights in the working folder.
    if any(map(_is_external, _inside(model, "TensorProto"))):
        raise ValueError("its weights are in another file")
    functions = {(each.domain, each.name) for each in model.functions}
    for node in _inside(model, "NodeProto"):
        if not (node.domain in _STANDARD_DOMAINS or (node.domain, node.op_type) in functions):
            raise GrayboxError(
                f"This policy uses the operator {node.domain}.{node.op_type}, and Graybox loads no "
                "operator libraries. Export it with ONNX's standard operators only."
            )
        if node.op_type == "Loop":
            raise GrayboxError(
                "This policy has a Loop, which might never end. Export it with the loop unrolled."
            )


def _origin(
    output: str, makers: Mapping[str, Any], functions: Mapping[Any, Any], inputs: set[str]
) -> Origin:
    reached, operators, waiting = {output}, set(), [makers.get(output)]
    while waiting:
        if (part := waiting.pop()) is None:
            continue
        for node in _inside(part, "NodeProto"):
            key = node.domain, node.op_type
            if key not in operators:
                operators.add(key)
                waiting.append(functions.get(key))
            waiting += map(makers.get, set(node.input) - reached)
            reached.update(node.input)
    last = makers.get(output)
    while last is not None and last.op_type in _RESHAPING:
        last = makers.get(last.input[0])
    return Origin(
        frozenset(reached & inputs),
        "" if last is None else last.op_type,
        any(name in _RANDOM for _, name in operators),
    )


def _port(node: Any) -> Port:
    shape = tuple(
        length if isinstance(length, int) and length > 0 else None for length in node.shape
    )
    numbers = _NUMBERS.fullmatch(node.type)
    return Port(node.name, shape, _TYPES.get(numbers[1], numbers[1]) if numbers else None)


def _reason(error: Exception) -> str:
    """Return the gist of an error, which ONNX Runtime begins with a code."""
    return " ".join(str(error).split(" : ", 3)[-1].split())[:300].rstrip(".") + "."

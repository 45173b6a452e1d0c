"""This module writes the hard path of a tree on features as an ONNX model.

ONNX's own tree operators cannot ask about sums, so the graph walks the tree by tables, one level
at a time. It uses only the standard operators.
"""

from typing import Any

import msgspec
import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from graybox.exports.interface_notes import (
    action_names,
    check_shippable,
    interface_notes,
    no_action,
)
from graybox.spaces.arrays import Array, Floats
from graybox.trees.tree import Tree

_OPSET, _IR_VERSION = 17, 8
"""Runtimes have read these since 2022."""
_MASK = "action_masks"
_LOWEST = np.finfo(np.float64).min


def as_onnx(tree: Tree) -> bytes:
    check_shippable(tree, "ONNX")
    graph, space = _Graph(), tree.env.action_space
    action = _action(graph, tree, _leaf(graph, tree))
    graph.nodes.append(helper.make_node("Identity", [action], ["action"]))
    inputs = [_batch("features", TensorProto.DOUBLE, len(tree.features))]
    inputs += [_batch(_MASK, TensorProto.BOOL, space.size)] * tree.env.masked
    kind = TensorProto.INT64 if space.groups else TensorProto.DOUBLE
    model = helper.make_model(
        helper.make_graph(
            graph.nodes, "tree", inputs, [_batch("action", kind, *space.shape)], graph.constants
        ),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="Graybox",
        doc_string="\n".join(interface_notes(tree, _MASK)),
    )
    facts = {"features": tree.features, "actions": action_names(tree), "env": tree.env.id}
    helper.set_model_props(model, {k: msgspec.json.encode(v).decode() for k, v in facts.items()})
    return bytes(model.SerializeToString())


def _batch(name: str, kind: int, *shape: int) -> ValueInfoProto:
    return helper.make_tensor_value_info(name, kind, ["batch", *shape])


class _Graph:
    """Values are known by their names. An input that is no name becomes a constant."""

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._known: dict[tuple[object, ...], str] = {}

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        result = f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        if (key := (array.dtype, array.shape, array.tobytes())) not in self._known:
            self._known[key] = f"constant_{len(self.constants)}"
            self.constants.append(numpy_helper.from_array(array, self._known[key]))
        return self._known[key]


def _leaf(graph: _Graph, tree: Tree) -> str:
    """Return the leaf that each row reaches, as (batch,). A row that is there early stays there."""
    shape, places = tree.shape, tree.view.sum_places
    stays = np.arange(shape.inner, shape.nodes).repeat(2)
    children = np.concatenate([shape.children.ravel(), stays], dtype=np.int64)
    weights = np.pad(tree.weights, [(0, shape.leaves), (0, 0)])
    terms = _terms(weights)
    thresholds = np.pad(-tree.bias.astype(np.float64), (0, shape.leaves))
    node = graph.add("Expand", 0, graph.add("Shape", "features", end=1))
    for _ in range(shape.depths.max()):
        total, threshold = _sums(graph, terms, node), graph.add("Gather", thresholds, node)
        if places:
            # This is what is left of rounding the gap, and asking whether it is above zero.
            gap = graph.add("Sub", total, threshold)
            is_yes = graph.add("Greater", graph.add("Mul", gap, 10.0**places), 0.5)
        else:
            is_yes = graph.add("Greater", total, threshold)
        turn = graph.add("Cast", is_yes, to=TensorProto.INT64)
        node = graph.add("Gather", children, graph.add("Add", graph.add("Mul", node, 2), turn))
    return graph.add("Sub", node, shape.inner)


def _terms(weights: Floats) -> tuple[Array, Floats]:
    """Return the features that each row weighs, in order, and their weights, filled up with 0."""
    most = max(1, np.count_nonzero(weights, axis=1).max())
    features = np.argsort(weights == 0, axis=1, kind="stable")[:, :most]
    return features, np.take_along_axis(weights.astype(np.float64), features, axis=1)


def _sums(graph: _Graph, terms: tuple[Array, Floats], rows: str) -> str:
    """Return each state's sum by its own row of terms, as (batch,)."""
    features, weights = (graph.add("Gather", table, rows) for table in terms)
    products = graph.add("Mul", graph.add("GatherElements", "features", features, axis=1), weights)
    # ReduceSum and MatMul add in any order, which could tip a close call.
    return graph.add("Gather", graph.add("CumSum", products, 1), -1, axis=1)


def _action(graph: _Graph, tree: Tree, leaf: str) -> str:
    space, values = tree.env.action_space, tree.values.astype(np.float64)
    scores = graph.add("Gather", space.activate(values) if tree.slopes is None else values, leaf)
    if tree.slopes is not None:
        sums = (_sums(graph, _terms(slopes), leaf) for slopes in tree.slopes.swapaxes(0, 1))
        scores = graph.add("Add", _side_by_side(graph, *sums), scores)
    if not space.groups:
        low, high = np.array(space.bounds, np.float64).T
        return graph.add("Min", graph.add("Max", scores, low), high)
    if tree.env.masked:
        scores = graph.add("Where", _MASK, scores, _LOWEST)
    choices = []
    for span, numbers in zip(space.spans, space.option_numbers, strict=True):
        own = graph.add("Slice", scores, [span.start], [span.stop], [1])
        choice = graph.add("Gather", list(numbers), graph.add("ArgMax", own, axis=1, keepdims=0))
        if tree.env.masked:
            is_legal = graph.add(
                "Greater", graph.add("ReduceMax", own, axes=[1], keepdims=0), _LOWEST
            )
            choice = graph.add("Where", is_legal, choice, no_action(tree))
        choices.append(choice)
    return _side_by_side(graph, *choices) if space.shape else choices[0]


def _side_by_side(graph: _Graph, *columns: str) -> str:
    return graph.add("Concat", *(graph.add("Unsqueeze", own, [1]) for own in columns), axis=1)

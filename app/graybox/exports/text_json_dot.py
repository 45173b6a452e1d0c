"""This module writes a tree as indented rules, as JSON and as a Graphviz graph."""

from collections.abc import Callable, Iterator
from typing import Any

import msgspec
import numpy as np

from graybox.exports.readable_lines import ReadableLines
from graybox.trees.tree import Tree
from graybox.trees.wording import wording_of

_INDENT = "    "


def branches(
    tree: Tree,
    question: Callable[[int], str],
    leaf: Callable[[int], list[str]],
    node: int = 0,
    *,
    numbered: bool = False,
) -> Iterator[str]:
    """Yield the lines of the tree's hard decisions, as `if`, `elif` and `else` branches.

    If they are `numbered`, a comment gives each question and leaf the number that the viewer does.
    """

    def indented(child: int) -> Iterator[str]:
        lines = branches(tree, question, leaf, child, numbered=numbered)
        return (_INDENT + line for line in lines)

    keyword = "if"
    if (place := node - tree.shape.inner) >= 0:
        first, *rest = leaf(place)
        yield from [first + f"  # leaf {place + 1}" * numbered, *rest]
        return
    while node < tree.shape.inner:
        yield f"{keyword} {question(node)}:" + f"  # question {node + 1}" * numbered
        node, right = tree.shape.children[node].tolist()
        yield from indented(right)
        keyword = "elif"
    yield "else:"
    yield from indented(node)


def as_text(tree: Tree) -> str:
    readable = ReadableLines(tree)
    lines = list(branches(tree, readable.question, readable.leaf, numbered=True))
    if tree.slopes is not None:
        lines += [f"({note})" for note in tree.env.action_space.clipping_notes()]
    if tree.mode != "hard":
        lines.append(f"(This is the hard path. The tree is stored in mode {tree.mode}.)")
    return "\n".join(lines) + "\n"


def tree_as_json(tree: Tree) -> str:
    wording = wording_of(tree)

    def described(node: int) -> dict[str, Any]:
        if (leaf := node - tree.shape.inner) < 0:
            left, right = tree.shape.children[node].tolist()
            return {
                "rule": wording.question(node),
                "weights": tree.weights[node].tolist(),
                "bias": tree.bias[node].item(),
                "sharpness": tree.sharpness[node].item(),
                "left": left,
                "right": right,
            }
        values = tree.values[leaf]
        if tree.has_fixed_choices:
            space = tree.env.action_space
            [best] = space.best(values[None])
            action, name = np.asarray(space.to_env(best)).tolist(), space.spell(best)
            return {"action": action, "name": name, "logits": values.tolist()}
        slopes = None if tree.slopes is None else tree.slopes[leaf].tolist()
        return {"values": values.tolist(), "slopes": slopes}

    document = {
        "format": 1,
        "env": tree.env.record(),
        "view": tree.view,
        "features": tree.features,
        "mode": tree.mode,
        "type": tree.lineage.type,
        "refined": tree.lineage.refined,
        "centre": tree.centre.tolist(),
        "nodes": list(map(described, range(tree.shape.nodes))),
    }
    compact = msgspec.json.encode(document).decode()
    return (msgspec.json.format(compact) if wording.reads_as_text else compact) + "\n"


def as_dot(tree: Tree) -> str:
    lines = ["digraph tree {", '  node [shape=box, style=rounded, fontname="Helvetica"];']
    for node in range(tree.shape.nodes):
        label = "\\n".join(map(_dot_escaped, wording_of(tree).node(node)))
        fill = ', style="rounded,filled", fillcolor="#f0f2f6"' * (node >= tree.shape.inner)
        lines.append(f'  n{node} [label="{label}"{fill}];')
    for node, (left, right) in enumerate(tree.shape.children.tolist()):
        lines.append(f'  n{node} -> n{left} [label=" no", color="#1668c7"];')
        lines.append(f'  n{node} -> n{right} [label=" yes", color="#a85f00"];')
    return "\n".join([*lines, "}\n"])


def _dot_escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")

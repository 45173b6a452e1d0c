"""Telling which nodes of a changed tree are still those of its parent."""

from collections.abc import Hashable, Iterator

from graybox.trees.tree import Tree


def kept_nodes(parent: Tree, tree: Tree) -> dict[int, int]:
    """Map each node that means what it did to its number in the parent.

    A question means the same wherever it stands. A leaf must also be reached by the same answers.
    """
    own = dict(_meanings(parent))
    known = {meaning: node for node, meaning in own.items()}
    # Two questions can be alike, so a node that has kept its number is matched with itself.
    return {
        node: node if own.get(node) == meaning else known[meaning]
        for node, meaning in _meanings(tree)
        if meaning in known
    }


def changed_nodes(parent: Tree, tree: Tree) -> list[int]:
    """List the nodes whose own numbers are new, whatever has changed above them."""
    before, now = (
        [_content(each, node) for node in range(each.shape.nodes)] for each in (parent, tree)
    )
    if parent.shape.children.tolist() == tree.shape.children.tolist():
        return [node for node, content in enumerate(now) if content != before[node]]
    known = set(before)
    return [node for node, content in enumerate(now) if content not in known]


def _meanings(
    tree: Tree, node: int = 0, answers: tuple[Hashable, ...] = ()
) -> Iterator[tuple[int, Hashable]]:
    content = _content(tree, node)
    if node >= tree.shape.inner:
        yield node, (content, answers)
        return
    yield node, content
    for side, child in enumerate(tree.shape.children[node].tolist()):
        yield from _meanings(tree, child, (*answers, content, side))


def _content(tree: Tree, node: int) -> Hashable:
    if (leaf := node - tree.shape.inner) < 0:
        return "question", (tree.weights[node] + 0.0).tobytes(), float(tree.bias[node])
    has_slopes = tree.slopes is not None and tree.slopes[leaf].any()
    slopes = tree.slopes[leaf].tobytes() if tree.slopes is not None and has_slopes else b""
    return "leaf", tree.values[leaf].tobytes(), slopes

"""Making a Tree of rules that were read."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from graybox.envs.spec import EnvSpec
from graybox.spaces.arrays import Floats, Ints
from graybox.trees.nested import LeafNode, Node, QuestionNode, with_root
from graybox.trees.node_forms import leaf_form, leaf_from, question_from
from graybox.trees.reading.rules import WrittenLeaf, WrittenNode, WrittenQuestion
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape
from graybox.views.view import View


def blank_tree(env: EnvSpec, view: View) -> Tree:
    """Return a lone leaf that knows nothing of play."""
    [size] = view.shape
    return Tree(
        env,
        view,
        TreeShape.full(0),
        weights=np.zeros((0, size)),
        bias=np.zeros(0),
        sharpness=np.zeros(0),
        values=np.zeros((1, env.action_space.size)),
        centre=np.zeros(size),
        spread=np.ones(size),
    )


def assembled(root: WrittenNode, base: Tree) -> tuple[Tree, bool]:
    """Return `base` with these rules, and whether any number in their comments no longer holds.

    The text gives the hard path only. A question or a leaf that `base` has under the same number
    keeps its sharpness or its logits.
    """

    def built(node: WrittenNode) -> Node:
        old = (node.number or 0) - 1
        if isinstance(node, WrittenLeaf):
            has_logits = 0 <= old < base.leaves and base.values[old].any()
            if has_logits and node.form.ranking and leaf_form(base, old) == node.form:
                return LeafNode(base.values[old])
            return leaf_from(base, node.form)
        weights: Floats = np.zeros(len(base.centre))
        bias, sharpness = 0.0 - node.form.threshold, 1.0
        if node.form.terms:
            weights, bias, sharpness = question_from(base, node.form)
        if 0 <= old < base.shape.inner and np.array_equal(weights, base.weights[old]):
            weights, sharpness = base.weights[old], base.sharpness[old]
        return QuestionNode(weights, bias, sharpness, built(node.no), built(node.yes))

    tree = with_root(base, built(root))
    written = dict(_numbers(root, tree.shape))
    inner, wished = tree.shape.inner, [written[node] or 0 for node in range(tree.shape.nodes)]
    questions, leaves = np.array(wished[:inner], int) - 1, np.array(wished[inner:]) - 1
    is_complete = [sorted(own) == list(range(len(own))) for own in (questions, leaves)]
    places = np.append(
        questions if is_complete[0] else np.arange(inner),
        inner + (leaves if is_complete[1] else np.arange(tree.leaves)),
    )
    if (places[tree.shape.children] < places[:inner, None]).any():
        places[:inner] = np.arange(inner)
    final = np.append(places[:inner], places[inner:] - inner) + 1
    is_stale = any(own and own != now for own, now in zip(wished, final, strict=True))
    return _reordered(tree, places), is_stale


def _numbers(
    node: WrittenNode, shape: TreeShape, place: int = 0
) -> Iterator[tuple[int, int | None]]:
    """Yield each node of the tree with the number that the text gives it."""
    yield place, node.number
    if isinstance(node, WrittenQuestion):
        for side, child in zip((node.no, node.yes), shape.children[place].tolist(), strict=True):
            yield from _numbers(side, shape, child)


def _reordered(tree: Tree, places: Ints) -> Tree:
    """Move each node to its new place."""
    order = np.argsort(places)
    questions, leaves = order[: tree.shape.inner], order[tree.shape.inner :] - tree.shape.inner
    return replace(
        tree,
        shape=TreeShape(places[tree.shape.children[questions]]),
        weights=tree.weights[questions],
        bias=tree.bias[questions],
        sharpness=tree.sharpness[questions],
        values=tree.values[leaves],
        slopes=None if tree.slopes is None else tree.slopes[leaves],
    )

"""A figure of a whole tree, with each leaf's share of play, as SVG, PNG, PDF or TikZ."""

from collections.abc import Callable, Collection, Sequence
from functools import cache

from graybox.exports.figure_files import FROM_SVG, PNG_ZOOM, as_png
from graybox.exports.node_text import node_text_of
from graybox.exports.play_shares import PlayShares
from graybox.exports.tikz_picture import MAX_LINES, as_tikz
from graybox.exports.tree_diagram import diagram_of, svg_document
from graybox.exports.tree_layout import MAX_SIDE, TreeLayout, busiest_questions
from graybox.trees.explanations import NodeNames
from graybox.trees.map_reading import Caption
from graybox.trees.tree import Tree

MAX_PIXELS = 24_000_000
_LEAST_LEGIBLE_ZOOM = 0.9
_MAX_LEAVES_BESIDE_A_PATH = 32
_FOLDED = "The least played branches are folded. SVG and PDF show every leaf."


class TreeFigure:
    def __init__(
        self,
        tree: Tree,
        shares: PlayShares | None,
        names: NodeNames | None = None,
        captions: Sequence[Caption] = (),
        plane: int | None = None,
    ) -> None:
        self._tree, self._shares = tree, shares
        text, named = node_text_of(tree, captions), names or {}
        self._contents = cache(lambda node: text.box(node, named.get(node, ""), plane))

    def file(self, file_format: str) -> bytes:
        if file_format == "tikz":
            return as_tikz(self._folded_until(lambda own: own.line_count <= MAX_LINES)).encode()
        if file_format == "png":
            # Nobody can zoom into pixels, so the text must be legible as it is.
            layout = self._folded_until(lambda own: _zoom(own) >= _LEAST_LEGIBLE_ZOOM)
            return as_png(_svg(layout, _zoom(layout)), zoom=1)
        layout = self._layout(range(self._tree.shape.inner))
        return FROM_SVG[file_format](_svg(layout, layout.scale))

    def layout_for(self, path: Sequence[int]) -> TreeLayout:
        """A large tree shows only the path, and a box for each branch beside it."""
        is_large = self._tree.leaves > _MAX_LEAVES_BESIDE_A_PATH
        opened = path[:-1] if is_large else range(self._tree.shape.inner)
        return TreeLayout(self._tree.shape, self._contents, self._shares, opened)

    def _folded_until(self, fits: Callable[[TreeLayout], bool]) -> TreeLayout:
        opened = busiest_questions(self._tree.shape, self._shares)
        layout = self._layout(opened)
        while not fits(layout) and len(opened) > 1:
            opened = opened[: len(opened) * 3 // 4]
            layout = self._layout(opened, _FOLDED)
        return layout

    def _layout(self, opened: Collection[int], *notes: str) -> TreeLayout:
        tree = self._tree
        clipping = [] if tree.slopes is None else tree.env.action_space.clipping_notes()
        return TreeLayout(tree.shape, self._contents, self._shares, opened, [*clipping, *notes])


def _svg(layout: TreeLayout, scale: float) -> str:
    return svg_document(layout.width, layout.height, diagram_of(layout), scale)


def _zoom(layout: TreeLayout) -> float:
    # Each side is rounded to whole pixels, which may add a row and a column.
    by_area: float = ((MAX_PIXELS - MAX_SIDE) / (layout.width * layout.height)) ** 0.5
    return min(PNG_ZOOM, MAX_SIDE / max(layout.width, layout.height), by_area)

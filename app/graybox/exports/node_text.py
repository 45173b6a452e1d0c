"""A figure shows each node as its rule on named features, or as its weight maps."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from math import ceil

import numpy as np

from graybox.exports.map_overlay import mapped_action
from graybox.exports.text_widths import cut, wrapped
from graybox.replay.messages import Overlay
from graybox.spaces.arrays import Array, Floats, Image
from graybox.trees.formulas import (
    category_test,
    least_whole,
    question_as_read,
    spell_number,
)
from graybox.trees.map_reading import Caption
from graybox.trees.plane_wording import words_for
from graybox.trees.tree import Tree
from graybox.trees.weight_maps import colour_cells, shown_plane, weight_map
from graybox.trees.wording import wording_of

NOTE_COLUMNS = 48
_COLUMNS, _MAP_COLUMNS, _CAPTION_COLUMNS = 40, 16, 24
_MAX_TERMS, _LONGEST_TERM = 8, 100
_FALLBACK = "(?<=,) (?=else )"


class NodeText(ABC):
    def __init__(self, tree: Tree, captions: Sequence[Caption]) -> None:
        self._tree, self._wording, self._captions = tree, wording_of(tree), captions

    @abstractmethod
    def box(self, node: int, name: str, plane: int | None) -> tuple[list[str], Image | None]:
        """Return the lines of the node's box in a diagram, and any RGBA picture below them.

        `plane` is the plane that a user has chosen for all maps, if there is one.
        """

    @abstractmethod
    def note(self, node: int, seen: Array, overlay: Overlay) -> list[str]:
        """Return the lines that stand under the game while this node is chosen."""


class _RuleText(NodeText):
    def box(self, node: int, name: str, plane: int | None) -> tuple[list[str], Image | None]:
        # Each move that a leaf falls back on has a line of its own, which keeps the leaf narrow.
        rules = (rule for line in self._wording.node(node) for rule in re.split(_FALLBACK, line))
        lines = [line for rule in rules for line in _formula_lines(rule)]
        leaf = node - self._tree.shape.inner
        title = _question_title(node, name) if leaf < 0 else _leaf_title(leaf, name)
        return [*wrapped(title, _COLUMNS), *lines], None

    def note(self, node: int, seen: Array, overlay: Overlay) -> list[str]:
        """Return a question's arithmetic on this step. A leaf has no note."""
        tree = self._tree
        if node >= tree.shape.inner:
            return []
        (question, _), lines = question_as_read(tree, node), []
        first = question.terms[0].feature if question.terms else 0
        if least_whole(tree, node) is not None:
            return [f"Now {tree.features[first].name} is {seen[first]:g}"]
        if category_test(tree, node):
            flags = zip(tree.features, seen, strict=True)
            group = tree.features[first].group
            return [f"Now {own.name}" for own, is_on in flags if is_on and own.group == group]
        for term in question.terms[:_MAX_TERMS]:
            name = cut(tree.features[term.feature].name, 20)
            value = seen[term.feature]
            product = f"{spell_number(term.weight)} · {name} ({value:.3g})"
            lines.append(f"{product} = {term.weight * value:z.3g}")
        total = sum(term.weight * seen[term.feature] for term in question.terms)
        return [*lines, f"In all {total:.3g}, against {spell_number(question.number)}"]


class _ObjectText(_RuleText):
    def box(self, node: int, name: str, plane: int | None) -> tuple[list[str], Image | None]:
        """A question is asked in plain words, above its rule."""
        lines, _ = super().box(node, name, plane)
        if node >= self._tree.shape.inner:
            return lines, None
        title = len(wrapped(_question_title(node, name), _COLUMNS))
        plain, allowance = self._wording.plain_question(node)
        words = wrapped(f"{plain} ({allowance})" if allowance else plain, _COLUMNS)
        return [*lines[:title], *words, "", *lines[title:]], None


class _MapText(NodeText):
    def box(self, node: int, name: str, plane: int | None) -> tuple[list[str], Image | None]:
        tree, inner = self._tree, self._tree.shape.inner
        plane = shown_plane(tree, node, plane)
        # Nodes differ in their plane, so each names its own where there are several.
        label = wrapped(f"({self._title(plane)})", _MAP_COLUMNS) * (len(tree.view.planes) > 1)
        if node < inner:
            title = wrapped(_question_title(node, name), _MAP_COLUMNS)
            words = self._caption(node, _CAPTION_COLUMNS)
            return [*title, *words, *label], self._maps(tree.weights[[node]], plane, 1)
        if tree.slopes is None:
            # Many such leaves stand side by side, so they grow tall and not wide.
            [action] = self._wording.node(node)
            return [*wrapped(name, 10), *re.split(r"(?<=-)| (?=\+)", action)], None
        glyphs = [label.glyph for label in tree.env.action_space.labels()]
        across = ceil(len(glyphs) ** 0.5)
        key = [" ".join(glyphs[at : at + across]) for at in range(0, len(glyphs), across)]
        lines = [*wrapped(name, _MAP_COLUMNS), tree.env.action_space.maps_title, *key, *label]
        return lines, self._maps(tree.slopes[node - inner], plane, across)

    def note(self, node: int, seen: Array, overlay: Overlay) -> list[str]:
        """Return a key to the map that lies over the game."""
        tree = self._tree
        is_question = node < tree.shape.inner
        if not is_question and tree.slopes is None:
            return []
        shown = "What tipped it on this frame."
        if overlay.overlay == "weights":
            shown = f"Where it looks for {self._title(shown_plane(tree, node, overlay.plane))}."
        key, space = "Blue speaks for no, and amber for yes.", tree.env.action_space
        if not is_question:
            mapped = mapped_action(tree, node - tree.shape.inner, seen, overlay)
            key = space.map_key.format(name=space.names[mapped])
        return [*self._caption(node, NOTE_COLUMNS), shown, key]

    def _caption(self, node: int, columns: int) -> list[str]:
        if node >= len(self._captions):
            return []
        caption = self._captions[node]
        return [*wrapped(caption.title, columns), *filter(None, [caption.figures])]

    def _title(self, plane: int) -> str:
        return words_for(self._tree.view.planes[plane]).title

    def _maps(self, rows: Floats, plane: int, across: int) -> Image:
        """Paint a grid of each row's weights on one plane."""
        maps = np.array([weight_map(self._tree, row, plane) for row in rows])
        maps = np.pad(maps, [(0, -len(maps) % across), (1, 1), (1, 1)])
        return colour_cells(
            np.vstack([np.hstack(list(row)) for row in np.split(maps, len(maps) // across)])
        )


_NODE_TEXTS: dict[str, type[NodeText]] = {
    "features": _RuleText,
    "objects": _ObjectText,
    "planes": _MapText,
}


def node_text_of(tree: Tree, captions: Sequence[Caption] = ()) -> NodeText:
    return _NODE_TEXTS[tree.view.form](tree, captions)


def _formula_lines(formula: str) -> list[str]:
    """A line breaks only before a sign or after a comma, unless one term is very long."""
    glued = re.sub(r"(?<!,) (?![-+<>≤≥] )", "\xa0", formula)
    whole_words = {"break_long_words": False, "break_on_hyphens": False}
    lines = wrapped(glued, _COLUMNS, subsequent_indent="\xa0\xa0", **whole_words)
    spaced = (line.replace("\xa0", " ") for line in lines)
    return [
        part for line in spaced for part in wrapped(line, _LONGEST_TERM, break_on_hyphens=False)
    ]


def _question_title(node: int, name: str) -> str:
    return f"{node + 1}. {name}" if name else f"Question {node + 1}"


def _leaf_title(leaf: int, name: str) -> str:
    return f"Leaf {leaf + 1}. {name}" if name else f"Leaf {leaf + 1}"

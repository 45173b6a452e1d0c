"""This module writes a tree as a Python file.

Names from users enter the file only as literals, or reduced to identifiers.
"""

import keyword
import re
import unicodedata
import zlib
from base64 import b85encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import starmap
from pprint import pformat
from textwrap import indent
from typing import Any

import numpy as np

from graybox.exports.embedded_source import embedded_source
from graybox.exports.text_json_dot import branches
from graybox.spaces.arrays import softmax
from graybox.trees.formulas import controls_of, question_of, spell_number, spell_sum
from graybox.trees.tree import Tree

_RESERVED_NAMES = (
    *("observation", "float", "map", "margins", "leaves", "features"),
    *("clip", "combine", "best", "softmax", "round"),
)
_OBJECT_MODULES = ("locating", "tracking", "floor", "measuring")

_CLIP = """
def clip(*action):
    return [min(max(value, low), high) for value, (low, high) in zip(action, BOUNDS)]
"""
_BEST = """
def best(*logits):
    return logits.index(max(logits))
"""


@dataclass(frozen=True)
class _Output:
    """The exported file turns a leaf's sums into an action with the functions named here."""

    on_hard_path: str
    in_mixture: str
    preamble: tuple[str, ...]
    """These lines come before the tree, whatever its mode."""
    plays_scores: bool
    """This is true if a leaf's scores are played as they are, as continuous controls."""


def as_python(tree: Tree) -> str:
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(_BODIES[tree.view.form](tree))).rstrip() + "\n"


def _output_of(tree: Tree) -> _Output:
    if tree.has_discrete_actions:
        return _Output("best", "softmax", (), plays_scores=False)
    bounds = _constant("BOUNDS", list(tree.env.action_space.bounds))
    return _Output("clip", "clip", (bounds, "\n" + _CLIP), plays_scores=True)


def _header(tree: Tree, *, is_mixed: bool, imports: Sequence[str] = ()) -> list[str]:
    imports = ["import math", "import random"] * is_mixed + list(imports)
    return [
        '"""A decision tree, exported by Graybox. `act(observation)` gives its action."""',
        "",
        *imports,
        *[""] * bool(imports),
        _constant("ENV", tree.env.id),
        _constant("ACTIONS", [label.name for label in tree.env.action_space.labels()]),
    ]


def _feature_tree_lines(tree: Tree) -> Iterator[str]:
    memory = tree.view.exported_constants()
    yield from _header(tree, is_mixed=_is_mixed(tree))
    yield _constant("FEATURES", [feature.name for feature in tree.features])
    yield from _leaf_helper_lines(tree)
    if memory:
        yield from starmap(_constant, memory.items())
        yield _template("step_memory")
    names = _identifiers([feature.name for feature in tree.features])
    yield f"\n\ndef {'choose' if memory else 'act'}(observation):"
    body = [
        f"({', '.join(names)}{',' * (len(names) == 1)}) = map(float, observation)",
        *_decision_lines(tree, names),
    ]
    yield indent("\n".join(body), "    ")


def _object_tree_lines(tree: Tree) -> Iterator[str]:
    """The rule comes first, for readers. The code that finds objects is Graybox's own."""
    imports, finding = embedded_source("graybox.objects", _OBJECT_MODULES)
    yield from _header(tree, is_mixed=_is_mixed(tree), imports=["import base64", *imports])
    features = [feature.name for feature in tree.features]
    names = _identifiers(features)
    rows = [tree.weights, *([] if tree.slopes is None else tree.slopes)]
    used = np.flatnonzero(np.vstack(rows).any(axis=0)).tolist()
    body = [*(f"{names[n]} = features[{n}]" for n in used), *_decision_lines(tree, names)]
    yield "\n\ndef choose(features):"
    yield indent("\n".join(body), "    ") + "\n\n"
    yield _constant("FEATURES", features)
    constants = tree.view.exported_constants()
    yield _long_text("SCENE", constants["FINDER"].pop("scene"))
    yield from starmap(_constant, constants.items())
    yield from _leaf_helper_lines(tree)
    yield from ["", _template("object_patches"), "", finding, "", _template("object_view")]


def _leaf_helper_lines(tree: Tree) -> Iterator[str]:
    yield from _output_of(tree).preamble
    if _is_mixed(tree):
        yield from _mixture_lines(tree)
    elif tree.has_scored_choices:
        yield "\n" + _BEST


def _decision_lines(tree: Tree, names: Sequence[str]) -> Iterator[str]:
    def total(node: int) -> str:
        spelt = spell_sum(question_of(tree, node).terms, names, times="*")
        # Sums with weights in sixteenths are exact as they are, and read better without rounding.
        is_rounded = tree.view.sum_places and (tree.weights[node] * 16 % 1).any()
        return f"round({spelt}, {tree.view.sum_places})" if is_rounded else spelt

    def threshold(node: int) -> str:
        return spell_number(question_of(tree, node).number)

    def leaf_output(leaf: int) -> str:
        if tree.has_fixed_choices:
            return repr(softmax(tree.values[leaf]).tolist())
        sums = (spell_sum(c.terms, names, c.number, "*") for c in controls_of(tree, leaf))
        output = _output_of(tree)
        function = output.in_mixture if _is_mixed(tree) else output.on_hard_path
        return f"{function}({', '.join(sums)})"

    def leaf_lines(leaf: int) -> list[str]:
        if not tree.has_fixed_choices:
            return [f"return {leaf_output(leaf)}"]
        action = int(tree.values[leaf].argmax())
        return [f"return {action}  # {tree.env.action_space.spell(action)!r}"]

    if not _is_mixed(tree):
        yield from branches(tree, lambda node: f"{total(node)} > {threshold(node)}", leaf_lines)
        return
    yield "margins = ["
    for node, sharpness in enumerate(tree.sharpness.tolist()):
        yield f"    {sharpness!r} * ({total(node)} - {threshold(node)}),"
    yield "]"
    yield from ["leaves = [", *(f"    {leaf_output(leaf)}," for leaf in range(tree.leaves)), "]"]
    yield "return combine(margins, leaves)"


def _pixel_tree_lines(tree: Tree) -> Iterator[str]:
    arrays = [tree.centre, tree.weights, tree.bias, tree.sharpness, tree.values]
    numbers = np.concatenate(arrays if tree.slopes is None else [*arrays, tree.slopes], axis=None)
    packed = b85encode(zlib.compress(numbers.astype("<f4").tobytes())).decode()
    yield from _header(tree, is_mixed=True)
    yield from starmap(_constant, tree.view.exported_constants().items())
    yield _long_text("PACKED", packed)
    yield from _mixture_lines(tree)
    yield _template("pixel_view")


_BODIES = {
    "features": _feature_tree_lines,
    "objects": _object_tree_lines,
    "planes": _pixel_tree_lines,
}


def _mixture_lines(tree: Tree) -> Iterator[str]:
    yield _constant("MODE", tree.mode)
    yield _constant("CONTINUOUS", _output_of(tree).plays_scores)
    yield _constant("CHILDREN", tree.shape.children.tolist())
    yield _template("inference_modes")


def _is_mixed(tree: Tree) -> bool:
    """Tell whether it takes more than `if` and `else` to play a tree on features."""
    return tree.mode != "hard"


def _template(name: str) -> str:
    return "\n" + (files(__package__) / "python_parts" / f"{name}.py.txt").read_text("utf-8")


def _constant(name: str, value: Any) -> str:
    return f"{name} = {pformat(value, width=96, compact=True, sort_dicts=False)}"


def _long_text(name: str, text: str) -> str:
    pieces = (f"\n    {text[i : i + 88]!r}" for i in range(0, len(text), 88))
    return f"{name} = ({''.join(pieces)}\n)"


def _identifiers(names: Sequence[str]) -> list[str]:
    chosen: list[str] = []
    for name in names:
        letters = unicodedata.normalize("NFKD", name).lower()
        word = "_".join(re.findall("[a-z0-9]+", letters))
        word = word if word[:1].isalpha() else f"x{word}"
        while keyword.iskeyword(word) or word in _RESERVED_NAMES or word in chosen:
            word += "_"
        chosen.append(word)
    return chosen

"""A tree as a Python file. Users' names enter it only as literals, or cut down to identifiers."""

import keyword
import re
import unicodedata
import zlib
from base64 import b85encode
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pprint import pformat
from textwrap import indent
from typing import Any

import msgspec
import numpy as np

from graybox.errors import GrayboxError
from graybox.exports.text_json_dot import branches
from graybox.play.policy import softmax
from graybox.spaces.action_labels import action_labels
from graybox.trees.formulas import controls_of, question_of, spell_number, spell_sum
from graybox.trees.tree import Tree
from graybox.views.feature_steps import PreviousAction, Recent
from graybox.views.view import SCREEN_HEIGHT, FeatureView, PixelView

_TAKEN = (
    *("observation", "float", "map", "margins", "leaves", "features"),
    *("clip", "combine", "best", "softmax"),
)

_CLIP = """
def clip(*action):
    return [min(max(value, low), high) for value, (low, high) in zip(action, BOUNDS)]
"""
_BEST = """
def best(*logits):
    return logits.index(max(logits))
"""


def as_python(tree: Tree) -> str:
    head = [
        '"""A decision tree, exported by Graybox. `act(observation)` gives its action."""',
        "",
        *(["import math", "import random", ""] if _is_mixed(tree) else []),
        _constant("ENV", tree.env.id),
        _constant("ACTIONS", [label.name for label in action_labels(tree.env)]),
    ]
    parts = (
        _on_features(tree, tree.view) if isinstance(tree.view, FeatureView) else _on_pixels(tree)
    )
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join([*head, *parts])).rstrip() + "\n"


def _on_features(tree: Tree, view: FeatureView) -> Iterator[str]:
    if not all(isinstance(step, PreviousAction | Recent) for step in view.steps):
        raise GrayboxError("This tree's view cannot be written as Python. Export it as json.")
    yield _constant("FEATURES", [feature.name for feature in tree.features])
    if tree.env.is_continuous:
        yield _constant("BOUNDS", list(tree.env.bounds))
        yield "\n" + _CLIP
    if _is_mixed(tree):
        yield from _mixing(tree)
    elif tree.slopes is not None and not tree.env.is_continuous:
        yield "\n" + _BEST
    if view.steps:
        yield _constant("INPUTS", view.inputs)
        yield _constant("VIEW", msgspec.to_builtins(view.steps))
        yield _part("step_memory")
    names = _identifiers([feature.name for feature in tree.features])
    yield f"\n\ndef {'choose' if view.steps else 'act'}(observation):"
    body = [
        f"({', '.join(names)}{',' * (len(names) == 1)}) = map(float, observation)",
        *_decision(tree, names),
    ]
    yield indent("\n".join(body), "    ")


def _decision(tree: Tree, names: Sequence[str]) -> Iterator[str]:
    def total(node: int) -> str:
        return spell_sum(question_of(tree, node).terms, names, times="*")

    def threshold(node: int) -> str:
        return spell_number(question_of(tree, node).number)

    def opinion(leaf: int) -> str:
        if not tree.env.is_continuous and tree.slopes is None:
            return repr(softmax(tree.values[leaf]).tolist())
        sums = (spell_sum(c.terms, names, c.number, "*") for c in controls_of(tree, leaf))
        joining = "clip" if tree.env.is_continuous else "softmax" if _is_mixed(tree) else "best"
        return f"{joining}({', '.join(sums)})"

    def answer(leaf: int) -> list[str]:
        if tree.env.is_continuous or tree.slopes is not None:
            return [f"return {opinion(leaf)}"]
        action = int(tree.values[leaf].argmax())
        return [f"return {action}  # {tree.env.actions[action]!r}"]

    if not _is_mixed(tree):
        yield from branches(tree, lambda node: f"{total(node)} > {threshold(node)}", answer)
        return
    yield "margins = ["
    for node, sharpness in enumerate(tree.sharpness.tolist()):
        yield f"    {sharpness!r} * ({total(node)} - {threshold(node)}),"
    yield "]"
    yield from ["leaves = [", *(f"    {opinion(leaf)}," for leaf in range(tree.leaves)), "]"]
    yield "return combine(margins, leaves)"


def _on_pixels(tree: Tree) -> Iterator[str]:
    arrays = [tree.centre, tree.weights, tree.bias, tree.sharpness, tree.values]
    numbers = np.concatenate(arrays if tree.slopes is None else [*arrays, tree.slopes], axis=None)
    packed = b85encode(zlib.compress(numbers.astype("<f4").tobytes())).decode()
    yield _constant("VIEW", msgspec.to_builtins(tree.view.steps))
    yield _constant("SHAPE", tree.view.shape)
    if isinstance(tree.view, PixelView):
        yield _constant("ROWS", tree.view.screen_rows(SCREEN_HEIGHT))
    yield (
        "PACKED = ("
        + "".join(f"\n    {packed[i : i + 88]!r}" for i in range(0, len(packed), 88))
        + "\n)"
    )
    yield from _mixing(tree)
    yield _part("pixel_view")


def _mixing(tree: Tree) -> Iterator[str]:
    yield _constant("MODE", tree.mode)
    yield _constant("CONTINUOUS", tree.env.is_continuous)
    yield _constant("CHILDREN", tree.shape.children.tolist())
    yield _part("inference_modes")


def _is_mixed(tree: Tree) -> bool:
    """Whether it takes more than `if` and `else` to play it."""
    return tree.mode != "hard" or not tree.features


def _part(name: str) -> str:
    return "\n" + (files(__package__) / "python_parts" / f"{name}.py.txt").read_text("utf-8")


def _constant(name: str, value: Any) -> str:
    return f"{name} = {pformat(value, width=96, compact=True, sort_dicts=False)}"


def _identifiers(names: Sequence[str]) -> list[str]:
    chosen: list[str] = []
    for name in names:
        letters = unicodedata.normalize("NFKD", name).lower()
        word = "_".join(re.findall("[a-z0-9]+", letters))
        word = word if word[:1].isalpha() else f"x{word}"
        while keyword.iskeyword(word) or word in _TAKEN or word in chosen:
            word += "_"
        chosen.append(word)
    return chosen
